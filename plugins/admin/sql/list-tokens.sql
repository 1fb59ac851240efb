-- The role and the status are those in effect, under the token's member and its maker.
SELECT token.id, token.name, least_role.role, member.name AS member, scopes, project_id, read_only,
       token.created_at, token.service, token.made_by AS maker_id,
       CASE token.made_by WHEN 'local' THEN 'local user' ELSE maker.name END AS made_by,
       CASE WHEN coalesce(revoked_at, member.removed_at, bound.removed_at) IS NULL THEN 'active'
            ELSE 'revoked' END AS status
FROM howdah.tokens AS token
LEFT JOIN howdah.members AS member ON member.id = token.member_id
LEFT JOIN howdah.members AS maker ON maker.id = token.made_by
LEFT JOIN howdah.members AS bound ON bound.id = token.made_by AND NOT token.service,
LATERAL (SELECT role
         FROM unnest('{viewer,developer,admin,owner}'::text[]) WITH ORDINALITY AS roles (role, rank)
         WHERE role IN (token.role, member.role, bound.role)
         ORDER BY rank
         LIMIT 1) AS least_role
ORDER BY token.created_at
