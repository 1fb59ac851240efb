-- The source has moved on since the backup, and may still feed the home that was backed up.
WITH expired AS (
  UPDATE howdah.sync_attempts SET secret = NULL, expires_at = least(expires_at, now())
)
UPDATE howdah.syncs SET restored = true, generation = generation + 1
