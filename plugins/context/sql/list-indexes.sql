-- The HNSW indexes over all rows: of the table $1, or of the name $2, or else all.
SELECT jsonb_build_object(
  'index_schema', n.nspname, 'index_name', index.relname,
  'table_schema', n.nspname, 'table_name', indexed.relname, 'access_method', amname,
  'column_name', attname, 'operator_class', opcname,
  'is_valid', indisvalid, 'is_ready', indisready, 'is_live', indislive,
  'status', CASE WHEN indisvalid THEN 'Ready'
                 WHEN EXISTS (SELECT FROM pg_catalog.pg_stat_progress_create_index
                              WHERE index_relid = indexrelid) THEN 'Building'
                 ELSE 'Invalid' END)::text
FROM pg_catalog.pg_index
JOIN pg_catalog.pg_class AS index ON index.oid = indexrelid
JOIN pg_catalog.pg_class AS indexed ON indexed.oid = indrelid
JOIN pg_catalog.pg_namespace AS n ON n.oid = index.relnamespace
JOIN pg_catalog.pg_am AS method ON method.oid = index.relam AND amname = 'hnsw'
JOIN pg_catalog.pg_opclass AS class ON class.oid = indclass[0]
LEFT JOIN pg_catalog.pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
WHERE indpred IS NULL
  AND ($1::text IS NULL OR indrelid = pg_catalog.to_regclass($1))
  AND ($2::text IS NULL OR $2 IN (index.relname, n.nspname || '.' || index.relname))
ORDER BY n.nspname, index.relname
LIMIT 200
