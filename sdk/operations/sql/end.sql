-- The lease is kept, for $6 seconds, so that the clean-up is its holder's. One that was joined
-- during this run does not end with it, unless it is cancelled.
UPDATE howdah.operations
SET status = $3, stage = CASE WHEN $3 <> 'succeeded' OR stage = 'queued' THEN $3 ELSE stage END,
    result = $4, error = $5, checkpoint = NULL, commit_id = NULL,
    lease_until = now() + make_interval(secs => $6),
    finished_at = coalesce(finished_at, now()), updated_at = now()
WHERE id = $1 AND claim = $2 AND (NOT joined OR $3 = 'cancelled')
RETURNING id
