-- The databases in which something still names the role $1 or its group $2. One that is no sandbox
-- is `kept` if they own it or things in it, as when an operator has renamed or copied a sandbox.
-- Only large objects and default privileges, which any visitor can leave behind, do not count.
WITH dependency AS (
  SELECT CASE WHEN dbid <> 0 THEN dbid ELSE objid END AS database_oid, deptype = 'o' AS owned,
    classid IN ('pg_catalog.pg_largeobject'::regclass, 'pg_catalog.pg_default_acl'::regclass) AS litter
  FROM pg_catalog.pg_shdepend JOIN pg_catalog.pg_roles AS r ON r.oid = refobjid
  WHERE refclassid = 'pg_catalog.pg_authid'::regclass AND rolname IN ($1, $2)
    AND (dbid <> 0 OR classid = 'pg_catalog.pg_database'::regclass AND deptype = 'o')
)
SELECT datname,
  tracked AND (NOT datallowconn OR datconnlimit >= 0) AS barred,
  NOT tracked AND bool_or(
    owned AND NOT (litter AND pg_catalog.has_database_privilege('public', d.oid, 'CONNECT'))) AS kept
FROM dependency JOIN pg_catalog.pg_database AS d ON d.oid = database_oid,
LATERAL (SELECT EXISTS (SELECT FROM howdah.holdings AS h WHERE h.database_oid = d.oid)) AS holding (tracked)
GROUP BY d.oid, datname, datallowconn, datconnlimit, tracked
