-- A member whom the sign-in plugin has identified, in the form of find-caller.sql. $1 is their id,
-- a space, and for a bearer token its expiry in microseconds. That stands in for a token's hash, so
-- their rights are cached and checked again as a token's are.
SELECT id, name, role, id AS member_id, email, projects,
       CASE WHEN proof.expires_at IS NOT NULL THEN $1 END AS hash, proof.expires_at,
       false AS is_installation, removed_at IS NOT NULL AS revoked,
       coalesce(proof.expires_at <= extract(epoch FROM now()) * 1000000, false) AS expired
FROM howdah.members, (SELECT nullif(split_part($1, ' ', 2), '')::bigint) AS proof (expires_at)
WHERE id = split_part($1, ' ', 1)
