-- What a change needs to know of table $1, beyond the SDK's description. Events are HwWriteEvents.
WITH RECURSIVE member AS (
  SELECT $1::text::regclass::oid AS oid
  UNION
  SELECT inhrelid FROM member JOIN pg_catalog.pg_inherits ON inhparent = member.oid
), fired AS (
  SELECT (tgtype >> 2) & 7 AS events, tgtype & 3 = 3 AS before_row
  FROM member
  JOIN pg_catalog.pg_trigger ON tgrelid = member.oid
  JOIN pg_catalog.pg_proc AS p ON p.oid = tgfoid
  WHERE NOT tgisinternal AND tgenabled IN ('O', 'A')
    AND p.pronamespace NOT IN (SELECT oid FROM pg_catalog.pg_namespace WHERE nspname = 'howdah')
), rewritten AS (
  SELECT CASE ev_type WHEN '3' THEN 1 WHEN '4' THEN 2 WHEN '2' THEN 4 END AS events, is_instead
  FROM pg_catalog.pg_rewrite
  WHERE ev_class = $1::text::regclass AND ev_enabled IN ('O', 'A')
)
SELECT c.oid,
       ARRAY(SELECT oid FROM member)::int8[] AS members,
       ARRAY(SELECT oid FROM member)::text AS member_array,
       -- As in sum-shape.sql, but from the very snapshot of this description.
       (
         SELECT sum((SELECT relnatts FROM pg_catalog.pg_class WHERE oid = member.oid)
           + (SELECT coalesce(sum(oid::int8 * pg_catalog.ascii(tgenabled::text)), 0)
              FROM pg_catalog.pg_trigger WHERE tgrelid = member.oid)
           + (SELECT coalesce(sum(oid::int8 * pg_catalog.ascii(ev_enabled::text)), 0)
              FROM pg_catalog.pg_rewrite WHERE ev_class = member.oid))
         FROM member
       ) AS shape,
       EXISTS (
         SELECT FROM member JOIN pg_catalog.pg_foreign_table ON ftrelid = member.oid
       ) AS has_foreign_member,
       pg_catalog.row_security_active(c.oid) AS has_policies,
       -- Without a policy that is plainly `true`, nobody can tell that it sees every row.
       pg_catalog.row_security_active(c.oid) AND (
         SELECT pg_catalog.bool_or(polpermissive AND is_true) AND pg_catalog.bool_and(polpermissive OR is_true)
         FROM pg_catalog.pg_policy,
              LATERAL (SELECT pg_catalog.pg_get_expr(polqual, polrelid) = 'true' AS is_true) AS condition
         WHERE polrelid = c.oid AND polcmd IN ('*', 'r') AND polqual IS NOT NULL
           AND EXISTS (
             SELECT FROM pg_catalog.unnest(polroles) AS role
             WHERE CASE WHEN role = 0 THEN true ELSE pg_catalog.pg_has_role(role, 'USAGE') END)
       ) IS NOT TRUE AS may_hide_rows,
       -- The constraints of domains have no table.
       EXISTS (
         SELECT FROM pg_catalog.pg_constraint
         WHERE conrelid = ANY (ARRAY(SELECT oid FROM member) || 0::oid) AND NOT convalidated
       ) AS has_unvalidated,
       pg_catalog.has_table_privilege(c.oid, 'DELETE') AS may_delete,
       pg_catalog.has_any_column_privilege(c.oid, 'UPDATE') AS may_lock,
       (SELECT pg_catalog.bit_or(events) FROM fired) AS triggers,
       (SELECT pg_catalog.bit_or(events) FROM fired WHERE before_row) AS early_triggers,
       (SELECT pg_catalog.bit_or(events) FROM rewritten) AS rules,
       (SELECT pg_catalog.bit_or(events) FROM rewritten WHERE is_instead) AS replacing_rules,
       (
         SELECT pg_catalog.json_agg(pg_catalog.json_build_object(
                  'number', attnum,
                  'type', atttypid || ' ' || atttypmod,
                  'nameable', pg_catalog.has_schema_privilege(typnamespace, 'USAGE'),
                  'computed', attgenerated <> '',
                  'partitions', attname IN (
                    SELECT key.attname
                    FROM member
                    JOIN pg_catalog.pg_partitioned_table ON partrelid = member.oid
                    JOIN pg_catalog.pg_attribute AS key ON key.attrelid = partrelid
                    WHERE key.attnum = ANY (partattrs) OR partexprs IS NOT NULL),
                  'expression', CASE WHEN attidentity = '' AND tree::text !~ ':varattno -' AND NOT EXISTS (
                      SELECT FROM pg_catalog.regexp_matches(tree::text, 'funcid (\d+)', 'g') AS call
                      WHERE (SELECT provolatile FROM pg_catalog.pg_proc WHERE oid = call[1]::oid) = 'v')
                    THEN pg_catalog.pg_get_expr(tree, attrelid) END,
                  'initial', pg_catalog.array_to_string(attmissingval, ''),
                  'inputs', CASE WHEN attgenerated <> '' THEN ARRAY(
                    SELECT input[1]::int
                    FROM pg_catalog.regexp_matches(tree::text, ':varattno (\d+)', 'g') AS input) END)
                ORDER BY attnum)
         FROM pg_catalog.pg_attribute
         JOIN pg_catalog.pg_type AS t ON t.oid = atttypid
         LEFT JOIN pg_catalog.pg_attrdef ON adrelid = attrelid AND adnum = attnum,
         coalesce(adbin, typdefaultbin) AS tree
         WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped
       )::text AS columns
FROM pg_catalog.pg_class AS c
WHERE c.oid = $1::text::regclass
