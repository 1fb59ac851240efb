-- The defaults of table $1 that can be worked out without changing anything.
SELECT a.attname AS name, pg_get_expr(d.adbin, d.adrelid) AS expression
FROM pg_catalog.pg_attrdef AS d
JOIN pg_catalog.pg_attribute AS a ON a.attrelid = d.adrelid AND a.attnum = d.adnum
WHERE d.adrelid = $1::regclass AND a.attgenerated = ''
  AND NOT EXISTS (
    SELECT FROM regexp_matches(d.adbin::text, 'funcid (\d+)', 'g') AS called
    JOIN pg_catalog.pg_proc AS p ON p.oid = called[1]::oid
    WHERE p.provolatile = 'v')
