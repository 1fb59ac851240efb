INSERT INTO howdah.tokens (id, hash, name, role, scopes, project_id, read_only, derived, member_id,
                           made_by, service)
VALUES ($1, $2, $3, $4, string_to_array($5, ','), $6, $7, $8, $9, $10, $11)
RETURNING id, name, role, scopes, project_id, read_only, member_id, service
