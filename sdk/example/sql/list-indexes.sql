-- args: schema
SELECT tablename AS table_name, indexname AS name, indexdef AS definition
FROM pg_catalog.pg_indexes
WHERE schemaname = $1
ORDER BY tablename, indexname
