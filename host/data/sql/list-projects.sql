SELECT *
FROM howdah.live_projects
WHERE position > coalesce((SELECT position FROM howdah.projects WHERE id = $1), 0)
ORDER BY position
LIMIT $2
