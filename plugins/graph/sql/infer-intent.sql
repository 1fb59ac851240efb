-- The intent (see setup/intent.c) of the configuration $1, which release 1.1 saved without one.
-- Its discovery marked every foreign key bidirectional, under the key's name, and listed each
-- table's columns in order. What looks like that was not a person's choice.
WITH tables AS (
  SELECT entry, place, c.oid
  FROM jsonb_array_elements($1::jsonb -> 'registered_tables') WITH ORDINALITY AS listed (entry, place)
  LEFT JOIN pg_catalog.pg_namespace AS n ON n.nspname = (entry ->> 'schema')::name
  LEFT JOIN pg_catalog.pg_class AS c ON relnamespace = n.oid AND relname = (entry ->> 'table')::name
), directed AS (
  SELECT listed.place - 1 AS number
  FROM jsonb_array_elements($1::jsonb -> 'registered_relationships') WITH ORDINALITY AS listed (link, place)
  JOIN tables ON (entry -> 'schema', entry -> 'table') = (link -> 'from_schema', link -> 'from_table')
  WHERE link -> 'bidirectional' = 'true'
    AND (link ->> 'label' ~ '_fkey[0-9]*$'
         OR EXISTS (SELECT FROM pg_catalog.pg_constraint
                    WHERE conrelid = tables.oid AND contype = 'f' AND conname = link ->> 'label')
         -- A synced table's foreign keys are on its source.
         OR (entry -> 'columns') @> (entry -> 'id_columns')
            AND EXISTS (SELECT FROM pg_catalog.pg_subscription_rel WHERE srrelid = tables.oid))
), compared AS (
  SELECT entry, place, listed, offered, filters, EXISTS (SELECT FROM directed) AS linked
  FROM tables, LATERAL (
    SELECT ARRAY(SELECT jsonb_array_elements_text(entry -> 'columns')) AS listed,
           ARRAY(SELECT attname::text COLLATE "default"
                 FROM pg_catalog.pg_attribute JOIN pg_catalog.pg_type AS t ON t.oid = atttypid
                 WHERE attrelid = tables.oid AND attnum > 0 AND NOT attisdropped
                   AND (entry -> 'columns' ? attname
                        OR typname !~ '^_?(vector|halfvec|sparsevec)$' AND typbasetype = 0
                           AND pg_catalog.has_column_privilege(attrelid, attnum, 'SELECT'))
                 ORDER BY attnum) AS offered,
           ARRAY(SELECT filter ->> 'column' FROM jsonb_array_elements($1::jsonb -> 'filter_columns') AS filter
                 WHERE (filter -> 'schema', filter -> 'table') = (entry -> 'schema', entry -> 'table')) AS filters
  ) AS lists
)
SELECT jsonb_build_object(
  'directed', ARRAY(SELECT number FROM directed),
  'named', (SELECT coalesce(jsonb_agg(CASE
              -- The table may have gained or lost columns since.
              WHEN (entry -> 'columns') @> (entry -> 'id_columns')
                   AND (listed = offered OR NOT listed <@ offered
                        OR listed = offered[:cardinality(listed)] AND (linked OR filters <> '{}'))
                THEN '{}'
              WHEN linked THEN listed
              ELSE listed || filters END ORDER BY place), '[]')
            FROM compared))::text
