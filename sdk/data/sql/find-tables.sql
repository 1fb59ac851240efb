-- The users' tables and views in $1, an array of {schema_name, table_name}, or all if it is NULL.
SELECT c.oid
FROM pg_catalog.pg_class AS c
JOIN pg_catalog.pg_namespace AS n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^(pg_|information_schema$|howdah$)'
  AND NOT (n.nspname = 'polygres_embeddings' AND c.relname ~ '^embeddings_[0-9]+$')
  AND ($1::json IS NULL OR (n.nspname::text, c.relname::text) IN (
    SELECT * FROM pg_catalog.json_to_recordset($1) AS wanted (schema_name text, table_name text)))
