SELECT count(*), min(id::text) FILTER (WHERE subject IS NOT DISTINCT FROM $3) AS rival
FROM howdah.operations
WHERE project_id = $1 AND family = $2 AND NOT cleaned AND finished_at IS NULL
