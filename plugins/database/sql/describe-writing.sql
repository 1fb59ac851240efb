-- What may come between a statement on table $1 and its rows.
WITH RECURSIVE family AS (
  SELECT $1::text::regclass::oid AS oid
  UNION
  SELECT inhrelid FROM family JOIN pg_catalog.pg_inherits ON inhparent = family.oid
)
SELECT $1::text::regclass::oid AS oid,
       row_security_active($1::text) AS has_policies,
       has_any_column_privilege($1::text, 'INSERT') AND (NOT row_security_active($1::text) OR EXISTS (
         SELECT FROM pg_catalog.pg_policy, unnest(polroles) AS role
         WHERE polrelid = $1::text::regclass AND polpermissive AND polcmd IN ('a', '*')
           AND CASE WHEN role = 0 THEN true ELSE pg_has_role(role, 'USAGE') END
       )) AS may_insert,
       EXISTS (
         SELECT FROM pg_catalog.pg_rewrite
         WHERE ev_class = $1::text::regclass AND ev_type IN ('2', '3')
       ) AS has_rules,
       -- The bits are ROW and BEFORE, with INSERT or UPDATE.
       coalesce(bool_or(tgtype & 7 = 7), false) AS before_insert,
       coalesce(bool_or(tgtype & 19 = 19), false) AS before_update
FROM family
JOIN pg_catalog.pg_trigger ON tgrelid = family.oid AND tgenabled <> 'D'
