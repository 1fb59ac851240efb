-- The users' tables, of the schemas in the JSON array $1 if it is given.
SELECT nspname AS schema_name, relname AS table_name
FROM pg_catalog.pg_class AS c
JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p') AND NOT relispartition
  AND nspname !~ '^(pg_|polygres_|information_schema$|howdah$)'
  AND ($1::jsonb IS NULL OR $1 ? nspname)
  AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
ORDER BY 1, 2
LIMIT 1000
