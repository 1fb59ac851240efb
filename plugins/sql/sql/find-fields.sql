-- Which of the names $3 mean something after the alias of the relation $1.$2 and a dot: a column, or
-- else a function or a domain, to which PostgreSQL would give the whole row.
SELECT name, attname IS NOT NULL AS is_column
FROM unnest($3::name[]) AS name
LEFT JOIN pg_catalog.pg_attribute ON attname = name AND attnum > 0 AND attrelid = (
  SELECT c.oid FROM pg_catalog.pg_class AS c JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace
  WHERE nspname = $1 AND relname = $2)
WHERE attname IS NOT NULL
   OR EXISTS (SELECT FROM pg_catalog.pg_proc WHERE proname = name)
   OR EXISTS (SELECT FROM pg_catalog.pg_type WHERE typname = name AND typrelid = 0)
