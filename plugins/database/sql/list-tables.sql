-- The relations whose oids are $1, in that order and each as JSON. Without $2, it leaves out their
-- keys and columns.
WITH page AS MATERIALIZED (
  SELECT wanted.place, c.oid, n.nspname, c.relname, c.relkind, c.reltuples, c.relispartition,
         c.relrowsecurity
  FROM unnest($1::oid[]) WITH ORDINALITY AS wanted (oid, place)
  JOIN pg_catalog.pg_class AS c ON c.oid = wanted.oid
  JOIN pg_catalog.pg_namespace AS n ON n.oid = c.relnamespace
)
SELECT json_strip_nulls(json_build_object(
  'schema_name', page.nspname,
  'table_name', page.relname,
  'kind', CASE page.relkind WHEN 'r' THEN 'table' WHEN 'p' THEN 'partitioned_table'
                            WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized_view'
                            ELSE 'foreign_table' END,
  'comment', left(obj_description(page.oid, 'pg_class'), 2000),
  'estimated_rows', storage.estimated_rows,
  'partition_count', CASE WHEN page.relkind = 'p' THEN storage.leaves END,
  'partition_of', (SELECT inhparent::regclass::text FROM pg_catalog.pg_inherits
                   WHERE inhrelid = page.oid AND page.relispartition),
  'row_level_security', nullif(page.relrowsecurity, false),
  'primary_key', coalesce(keys.primary_key, '[]'),
  'unique_keys', keys.unique_keys,
  'foreign_keys', foreign_keys.list,
  'columns', coalesce(columns.list, '[]')
))::text AS description, page.place
FROM page,

-- The catalog is walked by hand, since pg_partition_tree() would lock every partition.
LATERAL (
  WITH RECURSIVE tree AS (
    SELECT page.oid, page.relkind, page.reltuples
    UNION ALL
    SELECT child.oid, child.relkind, child.reltuples
    FROM tree
    JOIN pg_catalog.pg_inherits AS i ON i.inhparent = tree.oid
    JOIN pg_catalog.pg_class AS child ON child.oid = i.inhrelid
    WHERE tree.relkind = 'p'
  )
  SELECT count(*) AS leaves,
         coalesce(sum(CASE WHEN reltuples > 0 THEN reltuples::bigint
                           ELSE pg_stat_get_live_tuples(oid) END), 0) AS estimated_rows
  FROM tree
  WHERE relkind <> 'p'
) AS storage,

LATERAL (
  SELECT json_agg(key.columns) FILTER (WHERE i.indisprimary) -> 0 AS primary_key,
         json_agg(json_build_object('name', index.relname, 'columns', key.columns)
                  ORDER BY index.relname) FILTER (WHERE NOT i.indisprimary) AS unique_keys
  FROM pg_catalog.pg_index AS i
  JOIN pg_catalog.pg_class AS index ON index.oid = i.indexrelid,
  LATERAL (
    SELECT json_agg(a.attname ORDER BY k.place) AS columns
    FROM unnest(i.indkey::int2[]) WITH ORDINALITY AS k (number, place)
    JOIN pg_catalog.pg_attribute AS a ON a.attrelid = i.indrelid AND a.attnum = k.number
    WHERE k.place <= i.indnkeyatts
  ) AS key
  WHERE $2::boolean AND i.indrelid = page.oid AND i.indisunique AND i.indisvalid
    AND i.indpred IS NULL AND i.indexprs IS NULL
) AS keys,

LATERAL (
  SELECT json_agg(json_build_object(
           'name', f.conname,
           'columns', pairs.own,
           'referenced_schema', n.nspname,
           'referenced_table', target.relname,
           'referenced_columns', pairs.referenced) ORDER BY f.conname) AS list
  FROM pg_catalog.pg_constraint AS f
  JOIN pg_catalog.pg_class AS target ON target.oid = f.confrelid
  JOIN pg_catalog.pg_namespace AS n ON n.oid = target.relnamespace,
  LATERAL (
    SELECT json_agg(own.attname ORDER BY k.place) AS own,
           json_agg(referenced.attname ORDER BY k.place) AS referenced
    FROM unnest(f.conkey, f.confkey) WITH ORDINALITY AS k (own, referenced, place)
    JOIN pg_catalog.pg_attribute AS own ON own.attrelid = f.conrelid AND own.attnum = k.own
    JOIN pg_catalog.pg_attribute AS referenced
      ON referenced.attrelid = f.confrelid AND referenced.attnum = k.referenced
  ) AS pairs
  -- A key that points at a partitioned table has a hidden copy for each partition.
  WHERE $2 AND f.conrelid = page.oid AND f.contype = 'f'
    AND (f.conparentid = 0 OR NOT target.relispartition)
) AS foreign_keys,

LATERAL (
  SELECT json_agg(json_build_object(
           'name', a.attname,
           'data_type', format_type(a.atttypid, a.atttypmod),
           'nullable', NOT (a.attnotnull OR t.typnotnull) OR EXISTS (
             SELECT FROM pg_catalog.pg_constraint
             WHERE conrelid = a.attrelid AND contype = 'n' AND NOT convalidated
               AND conkey[1] = a.attnum),
           'default', left(pg_get_expr(d.adbin, d.adrelid), 500),
           'generated', nullif(a.attgenerated <> '' OR a.attidentity = 'a', false),
           'sequence', CASE WHEN a.atthasdef OR a.attidentity <> ''
                            THEN pg_get_serial_sequence(page.oid::regclass::text, a.attname) END,
           'comment', left(col_description(page.oid, a.attnum), 500),
           'enum_values', (
             SELECT to_json((array_agg(enumlabel ORDER BY enumsortorder))[1:200])
             FROM pg_catalog.pg_enum
             WHERE enumtypid IN (t.oid, t.typelem, t.typbasetype)),
           'domain', CASE WHEN t.typtype = 'd' THEN json_build_object(
             'name', t.typname,
             'base_type', format_type(t.typbasetype, t.typtypmod),
             'checks', (
               SELECT json_agg(json_build_object(
                        'name', conname,
                        'definition', left(pg_get_constraintdef(oid), 500)) ORDER BY conname)
               FROM pg_catalog.pg_constraint
               WHERE contypid = t.oid AND contype = 'c')) END
         ) ORDER BY a.attnum) AS list
  FROM pg_catalog.pg_attribute AS a
  JOIN pg_catalog.pg_type AS t ON t.oid = a.atttypid
  LEFT JOIN pg_catalog.pg_attrdef AS d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
  WHERE $2 AND a.attrelid = page.oid AND a.attnum > 0 AND NOT a.attisdropped
    AND has_column_privilege(page.oid, a.attnum, 'SELECT, INSERT, UPDATE')
) AS columns

ORDER BY page.place
