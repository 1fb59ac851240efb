SELECT installation.id, client_name AS client, client_id, member.name AS member, member_id,
       CASE WHEN coalesce(revoked_at, removed_at) IS NOT NULL THEN 'revoked'
            WHEN expires_at <= now() THEN 'expired'
            WHEN refresh_hash IS NULL THEN 'pending'
            ELSE 'active' END AS status,
       parameters AS url_parameters, installation.projects IS NULL AS all_projects,
       installation.projects, features, scopes, read_only, installation.created_at, refreshed_at
FROM howdah.installations AS installation
JOIN howdah.members AS member ON member.id = member_id
ORDER BY installation.created_at
