-- The NOT VALID constraints that a row of table $1 may break, other than foreign keys. `condition`
-- is false or fails for such a row. One is either of the table or partition `part`, or of a domain
-- within the type of `column`.
WITH RECURSIVE doubted AS (
  SELECT conname, contypid AS type FROM pg_catalog.pg_constraint WHERE conrelid = 0 AND NOT convalidated
  UNION
  SELECT conname, coalesce(nullif(reltype, 0), t.oid)
  FROM doubted
  JOIN pg_catalog.pg_depend ON refclassid = 'pg_catalog.pg_type'::regclass AND refobjid = type
  LEFT JOIN pg_catalog.pg_type AS t ON classid = 'pg_catalog.pg_type'::regclass AND t.oid = objid
  LEFT JOIN pg_catalog.pg_class AS c ON classid = 'pg_catalog.pg_class'::regclass AND c.oid = objid
)
SELECT conname AS name, conrelid AS part, NULL AS column,
       coalesce(pg_catalog.pg_get_expr(conbin, conrelid),
                'pg_catalog.num_nulls(' || pg_catalog.quote_ident(attname) || ') = 0') AS condition
FROM pg_catalog.pg_constraint AS k
LEFT JOIN pg_catalog.pg_attribute ON attrelid = conrelid AND attnum = conkey[1]
WHERE conrelid IN (SELECT $1::oid UNION SELECT relid FROM pg_catalog.pg_partition_tree($1::oid))
  AND contype IN ('c', 'n') AND NOT convalidated
  AND (pg_catalog.to_json(k) ->> 'conenforced')::boolean IS NOT FALSE
UNION ALL
SELECT conname, NULL, attname,
       pg_catalog.format('pg_catalog.num_nulls(%I::pg_catalog.text::%s) >= 0', attname,
                         pg_catalog.format_type(atttypid, atttypmod))
FROM doubted
JOIN pg_catalog.pg_attribute ON attrelid = $1::oid AND atttypid = type
ORDER BY name
