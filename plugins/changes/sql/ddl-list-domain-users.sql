WITH RECURSIVE domain (oid) AS (
  SELECT $1::oid WHERE $1 <> 0
  UNION
  SELECT t.oid FROM pg_catalog.pg_type AS t JOIN domain ON typbasetype = domain.oid
)
SELECT DISTINCT c.oid
FROM pg_catalog.pg_attribute JOIN pg_catalog.pg_class AS c ON c.oid = attrelid
WHERE atttypid IN (TABLE domain) AND relkind IN ('r', 'm')
