-- The process $1 is leaving. What only it could have run fails with the error $2, and awaits clean-up.
UPDATE howdah.operations
SET status = 'failed', stage = 'failed', error = $2, claim = claim + 1,
    lease_until = now(), starter_until = now(), finished_at = now(), updated_at = now()
WHERE starter = $1 AND NOT cleaned AND status = 'queued' AND commit_id IS NULL
