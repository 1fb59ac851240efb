-- The tables and views with one of the names $1, as far as they could show this login other rows than
-- they show the role $2. `wider` is for one of which this login may read more.
WITH viewer AS (
  SELECT oid, rolname = current_user AS is_login, rolname = $2 AS is_project,
         rolsuper OR rolbypassrls AS bypasses
  FROM pg_catalog.pg_roles WHERE rolname IN (current_user, $2)
)
SELECT c.oid::regclass::text AS name,
  CASE WHEN relkind = 'v' AND c.oid >= 16384 THEN pg_catalog.pg_get_viewdef(c.oid) END AS definition,
  relrowsecurity AS has_row_security,
  (SELECT string_agg(pg_catalog.pg_get_expr(polqual, polrelid), ' ') FROM pg_catalog.pg_policy
   WHERE relrowsecurity AND polrelid = c.oid AND polcmd IN ('r', '*')) AS policies,
  -- Through a view, it is the view's owner that policies are chosen for, whoever reads it.
  relrowsecurity AND pg_catalog.has_any_column_privilege(c.oid, 'SELECT') AND (
    SELECT count(DISTINCT applied) > 1 OR NOT bool_or(is_project)
    FROM viewer, LATERAL (
      SELECT CASE WHEN bypasses OR NOT relforcerowsecurity AND pg_catalog.pg_has_role(viewer.oid, relowner, 'USAGE')
        THEN 'exempt' ELSE ARRAY(
          SELECT p.oid FROM pg_catalog.pg_policy AS p
          WHERE polrelid = c.oid AND polcmd IN ('r', '*') AND EXISTS (
            SELECT FROM unnest(polroles) AS role
            WHERE CASE role WHEN 0 THEN true ELSE pg_catalog.pg_has_role(viewer.oid, role, 'USAGE') END)
          ORDER BY 1)::text END) AS security (applied)) AS other_policies,
  c.oid >= 16384 AND pg_catalog.has_schema_privilege(relnamespace, 'USAGE') AND EXISTS (
    SELECT FROM viewer, pg_catalog.pg_attribute
    WHERE is_project AND attrelid = c.oid AND attnum > 0 AND NOT attisdropped
      AND pg_catalog.has_column_privilege(c.oid, attnum, 'SELECT')
      AND (NOT pg_catalog.has_schema_privilege(viewer.oid, relnamespace, 'USAGE')
           OR NOT pg_catalog.has_column_privilege(viewer.oid, c.oid, attnum, 'SELECT')
           OR relrowsecurity AND NOT pg_catalog.row_security_active(c.oid) AND NOT bypasses
              AND (relforcerowsecurity OR NOT pg_catalog.pg_has_role(viewer.oid, relowner, 'USAGE')))) AS wider
FROM pg_catalog.pg_class AS c
WHERE relname = ANY ($1::name[]) AND relkind IN ('r', 'p', 'v', 'm', 'f')
