SELECT token.id, token.name, lesser.role, member.name AS member, scopes, project_id, read_only,
       token.created_at,
       CASE WHEN coalesce(revoked_at, removed_at) IS NULL THEN 'active' ELSE 'revoked' END AS status
FROM howdah.tokens AS token
LEFT JOIN howdah.members AS member ON member.id = token.member_id,
LATERAL (SELECT role
         FROM unnest('{viewer,developer,admin,owner}'::text[]) WITH ORDINALITY AS roles (role, rank)
         WHERE role IN (token.role, member.role)
         ORDER BY rank
         LIMIT 1) AS lesser
ORDER BY token.created_at
