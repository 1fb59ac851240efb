-- The relations and functions that SQL may mean by the names in $1, which is an array of
-- {schema, name, call}. A name without a schema is looked for on the search path, or if $2, in all
-- schemas.
WITH word AS MATERIALIZED (
  SELECT * FROM pg_catalog.json_to_recordset($1) AS word (schema name, name name, call boolean)
)
SELECT c.oid, false AS function
FROM word, LATERAL (SELECT * FROM pg_catalog.pg_class WHERE relname = word.name OFFSET 0) AS c
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f')
  -- Of PostgreSQL's own, only the statistics hold users' values.
  AND (c.oid >= 16384 OR c.relname ~ '^pg_stat')
  AND CASE WHEN word.schema IS NULL THEN $2 OR pg_catalog.pg_table_is_visible(c.oid)
           ELSE c.relnamespace = (SELECT oid FROM pg_catalog.pg_namespace WHERE nspname = word.schema)
      END
UNION ALL
SELECT p.oid, true
FROM word, LATERAL (SELECT * FROM pg_catalog.pg_proc WHERE proname = word.name OFFSET 0) AS p
WHERE word.call
  AND CASE WHEN word.schema IS NULL THEN $2 OR pg_catalog.pg_function_is_visible(p.oid)
           ELSE p.pronamespace = (SELECT oid FROM pg_catalog.pg_namespace WHERE nspname = word.schema)
      END
