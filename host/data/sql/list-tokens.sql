SELECT id, name, role, scopes, project_id, read_only, created_at,
       CASE WHEN revoked_at IS NULL THEN 'active' ELSE 'revoked' END AS status
FROM howdah.tokens
ORDER BY created_at
