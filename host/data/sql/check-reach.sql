-- A row if $1, which is a member or a token without one, may reach the project $2. A token has no
-- more than its maker.
SELECT FROM howdah.members
WHERE id = $1 AND removed_at IS NULL AND (projects IS NULL OR $2 = ANY (projects))
UNION ALL
SELECT FROM howdah.tokens AS token
LEFT JOIN howdah.members AS maker ON maker.id = token.made_by AND NOT token.service
WHERE token.id = $1 AND revoked_at IS NULL AND coalesce(project_id, $2) = $2
  AND removed_at IS NULL AND (projects IS NULL OR $2 = ANY (projects))
