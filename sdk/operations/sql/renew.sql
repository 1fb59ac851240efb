-- The heartbeat: $3 more seconds, and what the function has reported.
UPDATE howdah.operations
SET lease_until = now() + make_interval(secs => $3),
    stage = $4, processed_units = $5, total_units = $6, details = $7,
    checkpoint = coalesce($8, checkpoint),
    updated_at = CASE WHEN (stage, processed_units, details) = ($4, $5, $7) THEN updated_at
                      ELSE now() END
WHERE id = $1 AND claim = $2 AND held AND finished_at IS NULL
RETURNING status, (SELECT status FROM howdah.projects WHERE id = project_id) AS project_status
