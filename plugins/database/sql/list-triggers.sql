-- The triggers and rules of table $1 and of the tables below it. `columns` are those that one may
-- change before the constraints see the row of an update, if $2, or else of an insert. One that is
-- `unbounded` may do anything, such as store the row elsewhere or remove the row that it clashes
-- with. That is assumed of all but PL/pgSQL that writes no table, and uses NEW only by its fields
-- and to return it.
WITH RECURSIVE family AS (
  SELECT $1::regclass::oid AS oid
  UNION
  SELECT inhrelid FROM family JOIN pg_catalog.pg_inherits ON inhparent = family.oid
)
SELECT 'trigger' AS kind, tgname AS name,
       bool_or(early AND (
         lanname <> 'plpgsql'
         OR prosrc ~* '\mreturn\M(?!\s+new\s*;)|(?<!return\s+)\mnew\M(?!\s*[.]\s*[^*])'
         OR prosrc ~* '\m(insert\s+into|delete\s+from|set|merge|execute|perform|call)\M'
       )) AS unbounded,
       array_remove(array_agg(DISTINCT attname), NULL) AS columns
FROM family
JOIN pg_catalog.pg_trigger ON tgrelid = family.oid
JOIN pg_catalog.pg_proc AS p ON p.oid = tgfoid
JOIN pg_catalog.pg_language AS l ON l.oid = prolang
-- The bits are BEFORE, and UPDATE or INSERT.
CROSS JOIN LATERAL (
  SELECT tgtype & 2 <> 0 AND tgtype & CASE WHEN $2::boolean THEN 16 ELSE 4 END <> 0
) AS timing (early)
LEFT JOIN pg_catalog.pg_attribute
  ON early AND attrelid = $1::regclass AND attnum > 0
 AND CASE WHEN attname ~ '^\w+$' THEN prosrc ~* ('\m' || attname || '\M') ELSE prosrc ~ '"' END
WHERE NOT tgisinternal AND tgenabled <> 'D'
GROUP BY tgname

UNION ALL
SELECT 'rule', rulename, is_instead, NULL
FROM pg_catalog.pg_rewrite
WHERE ev_class = $1::regclass AND ev_enabled <> 'D'
  AND ev_type::text = CASE WHEN $2::boolean THEN '2' ELSE '3' END
