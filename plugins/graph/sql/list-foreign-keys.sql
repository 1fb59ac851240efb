-- Each foreign key once. One that only partitions have counts as their root's.
SELECT DISTINCT ON (from_schema, from_table, from_columns, to_schema, to_table, to_columns) *
FROM (
  SELECT own_schema.nspname AS from_schema, own.relname AS from_table, from_columns,
         other_schema.nspname AS to_schema, other.relname AS to_table, to_columns,
         CASE WHEN own.oid = conrelid THEN conname::text
              ELSE concat_ws('_', own.relname, array_to_string(from_columns, '_'), 'fkey') END AS label,
         own.oid = conrelid AND convalidated AS certain
  FROM pg_catalog.pg_constraint AS key
  JOIN pg_catalog.pg_class AS own ON own.oid = coalesce(pg_catalog.pg_partition_root(conrelid), conrelid)
  JOIN pg_catalog.pg_class AS other ON other.oid = coalesce(pg_catalog.pg_partition_root(confrelid), confrelid)
  JOIN pg_catalog.pg_namespace AS own_schema ON own_schema.oid = own.relnamespace
  JOIN pg_catalog.pg_namespace AS other_schema ON other_schema.oid = other.relnamespace,
  LATERAL (SELECT array_agg(mine.attname::text ORDER BY place) AS from_columns,
                  array_agg(theirs.attname::text ORDER BY place) AS to_columns
           FROM unnest(conkey, confkey) WITH ORDINALITY AS pair (own_number, other_number, place)
           JOIN pg_catalog.pg_attribute AS mine ON (mine.attrelid, mine.attnum) = (conrelid, own_number)
           JOIN pg_catalog.pg_attribute AS theirs ON (theirs.attrelid, theirs.attnum) = (confrelid, other_number)) AS pairs
  WHERE contype = 'f' AND conparentid = 0
    -- A temporal key, of PostgreSQL 18, joins periods that overlap and not values that are equal.
    AND to_jsonb(key) -> 'conperiod' IS DISTINCT FROM 'true'
) AS keys
ORDER BY from_schema, from_table, from_columns, to_schema, to_table, to_columns, certain DESC, label
