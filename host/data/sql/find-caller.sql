-- The holder of a token or of an installation's access token, with what their member and the
-- token's maker allow now.
SELECT token.id, token.hash, token.name, token.role, token.scopes, token.project_id,
       token.read_only,
       CASE WHEN maker.projects IS NULL OR member.projects IS NULL
            THEN coalesce(maker.projects, member.projects)
            ELSE ARRAY(SELECT unnest(maker.projects)
                       INTERSECT SELECT unnest(member.projects) ORDER BY 1) END AS projects,
       member.id AS member_id, member.email, member.role AS member_role,
       maker.id AS maker_id, maker.role AS maker_role,
       false AS is_installation, NULL::text[] AS features,
       NULL AS parameters, NULL::bigint AS expires_at,
       coalesce(token.revoked_at, member.removed_at, maker.removed_at) IS NOT NULL AS revoked,
       false AS expired
FROM howdah.tokens AS token
LEFT JOIN howdah.members AS member ON member.id = token.member_id
LEFT JOIN howdah.members AS maker ON maker.id = token.made_by AND NOT token.service
WHERE token.hash = $1
UNION ALL
SELECT installation.id, token.hash, member.name, NULL, installation.scopes, NULL,
       installation.read_only,
       CASE WHEN installation.projects IS NULL OR member.projects IS NULL
            THEN coalesce(installation.projects, member.projects)
            ELSE ARRAY(SELECT unnest(installation.projects)
                       INTERSECT SELECT unnest(member.projects) ORDER BY 1) END,
       member.id, member.email, member.role, NULL, NULL,
       true, installation.features, installation.parameters,
       (extract(epoch FROM token.expires_at) * 1000000)::bigint,
       installation.revoked_at IS NOT NULL OR member.removed_at IS NOT NULL,
       token.expires_at <= now()
FROM howdah.access_tokens AS token
JOIN howdah.installations AS installation ON installation.id = token.installation_id
JOIN howdah.members AS member ON member.id = installation.member_id
WHERE token.hash = $1
