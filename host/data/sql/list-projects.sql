-- $3 has the ids of those within reach, or is NULL for all.
SELECT *
FROM howdah.live_projects
WHERE position > coalesce((SELECT position FROM howdah.projects WHERE id = $1), 0)
  AND ($3::text IS NULL OR id = ANY (string_to_array($3, ' ')))
ORDER BY position
LIMIT $2
