-- The databases in which something still names the role $1 or its group $2. One that the role could
-- not have entered, and where it owns things all the same, is a sandbox that an operator has kept.
SELECT d.datname,
  tracked AND (NOT d.datallowconn OR d.datconnlimit >= 0) AS barred,
  NOT tracked AND bool_or(s.deptype = 'o')
    AND NOT pg_catalog.has_database_privilege('public', d.oid, 'CONNECT') AS kept
FROM pg_catalog.pg_shdepend AS s
JOIN pg_catalog.pg_database AS d ON d.oid = s.dbid
JOIN pg_catalog.pg_roles AS r ON r.oid = s.refobjid,
LATERAL (SELECT d.datname IN (SELECT database_name FROM howdah.sandboxes) AS tracked) AS ledger
WHERE s.refclassid = 'pg_catalog.pg_authid'::regclass AND r.rolname IN ($1, $2)
GROUP BY d.oid, d.datname, d.datallowconn, d.datconnlimit, tracked
