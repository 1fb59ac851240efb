-- The columns of the constraint or unique index $2, on the table $1 or one of its partitions.
WITH tables AS (
  SELECT $1::text::regclass AS id UNION SELECT relid FROM pg_catalog.pg_partition_tree($1::text::regclass)
), rules AS (
  SELECT conrelid AS id, conkey AS columns FROM pg_catalog.pg_constraint WHERE conname = $2
  UNION ALL
  SELECT indrelid, indkey::int2[]
  FROM pg_catalog.pg_index JOIN pg_catalog.pg_class ON oid = indexrelid
  WHERE relname = $2
)
SELECT pg_catalog.string_agg(attname, ', ' ORDER BY attnum) AS columns
FROM (SELECT * FROM rules JOIN tables USING (id) LIMIT 1) AS rule
JOIN pg_catalog.pg_attribute ON attrelid = id AND attnum = ANY (columns)
