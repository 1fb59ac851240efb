-- Returns a row to the one process that gets the lease, of $2 seconds. $3 overrides a reservation,
-- and $4 is the process's id.
WITH target AS (
  SELECT id, held AS abandoned, attempts >= attempt_limit AS exhausted
  FROM howdah.operations
  WHERE id = $1 AND NOT cleaned AND (lease_until <= now() OR ($3 AND claim = 0))
    AND (starter IS NULL OR starter = $4 OR starter_until <= now()
         OR status NOT IN ('queued', 'running'))
  FOR UPDATE SKIP LOCKED
)
UPDATE howdah.operations AS operation
SET claim = claim + 1, held = true, lease_until = now() + make_interval(secs => $2),
    status = CASE WHEN status = 'queued' THEN 'running' ELSE status END,
    attempts = attempts + (status IN ('queued', 'running') AND NOT exhausted)::integer,
    runs_left = runs_left - 1,
    -- Those who have joined get a whole run, whatever an earlier one has done.
    checkpoint = CASE WHEN NOT joined THEN checkpoint END,
    commit_id = CASE WHEN NOT joined THEN commit_id END,
    joined = false,
    started_at = CASE WHEN status = 'queued' THEN coalesce(started_at, now()) ELSE started_at END,
    updated_at = CASE WHEN finished_at IS NULL THEN now() ELSE updated_at END
FROM target
WHERE operation.id = target.id
RETURNING operation.*, abandoned, exhausted,
          (SELECT status FROM howdah.projects WHERE id = project_id) AS project_status
