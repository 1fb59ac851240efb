-- What this role may read of the users' relations; it begins plan-clone.sql and find-withheld.sql.
-- `filter` is NULL unless row security may hide rows, and then has the policies that decide, as
-- hashes of their trees: printing one would wait for a lock on its table.
WITH RECURSIVE policy AS (
  SELECT polrelid, polpermissive,
    pg_catalog.encode(pg_catalog.sha256(pg_catalog.textsend(polqual::text)), 'base64') AS hash,
    CASE WHEN polqual::text LIKE '{CONST %' THEN pg_catalog.pg_get_expr(polqual, 0) = 'true'
      ELSE false END AS admits_all
  FROM pg_catalog.pg_policy
  WHERE polcmd IN ('r', '*') AND polqual IS NOT NULL AND EXISTS (
    SELECT FROM pg_catalog.unnest(polroles) AS role
    WHERE CASE WHEN role = 0 THEN true ELSE pg_catalog.pg_has_role(role, 'USAGE') END)
), policies AS (
  SELECT polrelid,
    pg_catalog.bool_or(polpermissive AND admits_all)
      AND pg_catalog.bool_and(polpermissive OR admits_all) AS admits_all,
    pg_catalog.jsonb_agg(hash) FILTER (WHERE polpermissive) AS permissive,
    pg_catalog.jsonb_agg(hash) FILTER (WHERE NOT polpermissive) AS restrictive
  FROM policy GROUP BY polrelid
), relation AS (
  SELECT c.oid, nspname, relname, relkind, relpersistence,
    pg_catalog.format('%I.%I', nspname, relname) AS shown,
    pg_catalog.has_schema_privilege(n.oid, 'USAGE')
      AND pg_catalog.has_table_privilege(c.oid, 'SELECT') AS readable,
    relrowsecurity AND relforcerowsecurity AND NOT pg_catalog.row_security_active(c.oid) AS bypassed,
    CASE WHEN relrowsecurity AND pg_catalog.row_security_active(c.oid) AND admits_all IS NOT TRUE
      THEN pg_catalog.jsonb_build_object('permissive', coalesce(permissive, '[]'),
                                         'restrictive', coalesce(restrictive, '[]')) END AS filter
  FROM pg_catalog.pg_class AS c JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace
  LEFT JOIN policies ON polrelid = c.oid
  WHERE relkind IN ('r', 'p', 'S', 'v', 'm') AND nspname !~ '^(pg_|information_schema$)'
)
