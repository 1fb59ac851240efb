-- Gives the lease up for another try in $3 seconds. $4 is 1 if this attempt is not to count, and $5
-- says that a commit is still in doubt.
UPDATE howdah.operations
SET held = false, lease_until = now() + make_interval(secs => $3), attempts = attempts - $4,
    status = CASE WHEN status = 'running' AND NOT $5 THEN 'queued' ELSE status END,
    stage = CASE WHEN status = 'running' AND NOT $5 THEN 'queued' ELSE stage END,
    commit_id = CASE WHEN $5 THEN commit_id END,
    updated_at = now()
WHERE id = $1 AND claim = $2 AND held AND finished_at IS NULL
RETURNING id
