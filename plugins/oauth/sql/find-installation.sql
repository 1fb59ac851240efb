-- By its code ($1), the family of its refresh tokens ($2) or an access token ($3).
SELECT installation.id, client_id, parameters, array_to_string(scopes, ' ') AS scope,
       code_challenge, redirect_uri,
       coalesce(revoked_at, removed_at) IS NOT NULL AS revoked, expires_at <= now() AS expired
FROM howdah.installations AS installation
JOIN howdah.members AS member ON member.id = member_id
WHERE code_hash = $1 OR family_hash = $2
   OR installation.id = (SELECT installation_id FROM howdah.access_tokens WHERE hash = $3)
