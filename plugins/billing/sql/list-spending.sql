SELECT project_id, name, limit_microcredits, spent_microcredits
FROM howdah.spending
JOIN howdah.live_projects ON id = project_id
WHERE project_id = coalesce($1, project_id)
ORDER BY position
