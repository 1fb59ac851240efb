-- The lease is kept, for $6 seconds, so that the clean-up is its holder's.
UPDATE howdah.operations
SET status = $3, stage = CASE WHEN $3 <> 'succeeded' OR stage = 'queued' THEN $3 ELSE stage END,
    result = $4, error = $5, checkpoint = NULL, commit_id = NULL,
    lease_until = now() + make_interval(secs => $6),
    finished_at = coalesce(finished_at, now()), updated_at = now()
WHERE id = $1 AND claim = $2
RETURNING id
