-- For each column of table $1, its collation, and the default or the generating expression if that
-- can be worked out without changing anything. `inputs` are the columns that the expression reads.
SELECT a.attname AS name,
       a.attgenerated <> '' AS computed,
       nullif(a.attcollation, t.typcollation)::regcollation::text AS collation,
       CASE WHEN a.attidentity = '' AND NOT EXISTS (
         SELECT FROM regexp_matches(tree::text, 'funcid (\d+)', 'g') AS called
         JOIN pg_catalog.pg_proc AS p ON p.oid = called[1]::oid
         WHERE p.provolatile = 'v')
       THEN pg_get_expr(tree, a.attrelid) END AS expression,
       ARRAY(
         SELECT attname FROM pg_catalog.pg_attribute
         WHERE attrelid = a.attrelid AND attnum IN (
           SELECT used[1]::int FROM regexp_matches(tree::text, ':varattno (-?\d+)', 'g') AS used)
       ) AS inputs
FROM pg_catalog.pg_attribute AS a
JOIN pg_catalog.pg_type AS t ON t.oid = a.atttypid
LEFT JOIN pg_catalog.pg_attrdef AS d ON d.adrelid = a.attrelid AND d.adnum = a.attnum,
coalesce(d.adbin, t.typdefaultbin) AS tree
WHERE a.attrelid = $1::regclass AND a.attnum > 0 AND NOT a.attisdropped
