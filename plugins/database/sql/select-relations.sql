-- The first $6 relations after ($4, $5) that the caller may use, or with NULL all of them. Every
-- form of list_tables begins here, so that all hide the same.
SELECT oid, nspname AS schema_name, relname AS table_name,
       format('%I.%I', nspname, relname) AS sql
FROM (
  SELECT c.oid, n.nspname, c.relname
  FROM pg_catalog.pg_class AS c
  JOIN pg_catalog.pg_namespace AS n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f')
    AND n.nspname !~ '^(pg_|information_schema$|howdah(_migrations)?$)'
    AND ($1::text IS NULL
         OR strpos(lower((n.nspname || '.' || c.relname) COLLATE "default"), lower($1)) > 0)
    AND ($2::text IS NULL OR n.nspname = $2)
    AND ($7::text IS NULL OR c.relname = $7)
    AND ($3::boolean OR NOT c.relispartition)
    AND ($4::name IS NULL OR (n.nspname, c.relname) > ($4::name, $5::name))
    AND has_schema_privilege(n.oid, 'USAGE')
  ORDER BY n.nspname, c.relname
  -- This keeps the costly tests below out of the scan, so they stop when the page is full.
  OFFSET 0
) AS candidate
WHERE NOT (nspname = 'polygres_embeddings' AND relname ~ '^embeddings_[0-9]+$')
  AND has_any_column_privilege(oid, 'SELECT, INSERT, UPDATE')
  AND NOT EXISTS (
    SELECT FROM pg_catalog.pg_depend
    WHERE classid = 'pg_catalog.pg_class'::regclass AND objid = candidate.oid AND deptype = 'e'
    OFFSET 0)
ORDER BY nspname, relname
LIMIT $6
