SELECT nullif(project_id, '') AS project_id, name, limit_microcredits, spent_microcredits
FROM howdah.spending
LEFT JOIN howdah.live_projects ON id = project_id
WHERE (project_id = '' OR id IS NOT NULL) AND project_id = coalesce($1, project_id)
ORDER BY position
