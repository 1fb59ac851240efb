-- The sandboxes of profile $1 that pass every filter which is not NULL: caller $2, id $3, name $4,
-- owner $5, labels $6, expired $7, diverted $8. The newest come first, or else the longest expired.
-- A listing has no use for the long part of an origin.
SELECT id AS "databaseId", s.database_name AS "databaseName", profile, s.role_name AS "roleName",
  owner, purpose, labels, created_at AS "createdAt", expires_at AS "expiresAt",
  expires_at <= now() AS expired,
  CASE WHEN expires_at <= now() THEN 'expired' ELSE 'active' END AS "ttlStatus",
  least(greatest(extract(epoch FROM expires_at - now()), -2e9), 2e9)::int AS "expiresInSeconds",
  extract(epoch FROM created_at)::float8 AS age_key, sealed_password, caller,
  CASE WHEN coalesce($3::text, $4::text) IS NULL THEN origin - 'contents' ELSE origin END AS origin,
  h.database_oid IS NOT NULL AS has_database, h.role_oid IS NOT NULL AS has_role
FROM howdah.sandboxes AS s JOIN howdah.holdings AS h USING (id)
WHERE profile = $1 AND state = 'ready' AND dump_path IS NULL
  AND ($2::text IS NULL OR caller = $2)
  AND ($3::text IS NULL OR id = $3)
  AND ($4::text IS NULL OR s.database_name = $4)
  AND ($5::text IS NULL OR owner = $5)
  AND ($6::jsonb IS NULL OR labels @> $6)
  AND ($7::boolean IS NULL OR (expires_at <= now()) = $7)
  AND ($8::boolean IS NULL OR (origin @> '{"diverted": true}') = $8)
ORDER BY CASE WHEN $7 THEN expires_at END, created_at DESC
LIMIT $9
