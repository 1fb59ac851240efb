-- Records what is about to be made, unless that would exceed the quota $12. Over HTTP the quota is
-- the caller's, since the owner is whatever a caller says. The roles are of this transaction.
INSERT INTO howdah.sandboxes (id, profile, database_name, role_name, sealed_password, caller, owner,
  purpose, labels, dump_path, expires_at, handed_out, group_oid, role_oid)
SELECT $1, $2, $3::text, $4::text, $5, $6, $7, $8, coalesce($9::jsonb, '{}'), $10,
  now() + make_interval(mins => $11), false,
  (SELECT oid FROM pg_catalog.pg_roles WHERE rolname = $3::text),
  (SELECT oid FROM pg_catalog.pg_roles WHERE rolname = $4::text)
WHERE $12::bigint IS NULL OR coalesce($6::text, $7::text) IS NULL OR $12 > (
  SELECT count(*) FROM howdah.sandboxes
  WHERE profile = $2 AND dump_path IS NULL AND state <> 'dropping' AND expires_at > now()
    AND CASE WHEN $6 IS NULL THEN owner = $7 ELSE caller = $6 END)
RETURNING id AS "databaseId", database_name AS "databaseName", profile, role_name AS "roleName",
  expires_at AS "expiresAt", sealed_password
