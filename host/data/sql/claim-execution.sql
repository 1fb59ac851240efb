-- Returns a row only to the one caller that may run it. $3 is the lease, in seconds.
WITH expired AS (
  DELETE FROM howdah.executions
  WHERE id IN (
    SELECT id FROM howdah.executions
    WHERE expires_at < now() AND id <> $1
    LIMIT 100 FOR UPDATE SKIP LOCKED)
)
INSERT INTO howdah.executions AS execution (id, binding, lease_until, expires_at)
VALUES ($1, $2, now() + make_interval(secs => $3), now() + interval '24 hours')
ON CONFLICT (id) DO UPDATE
  SET binding = excluded.binding, result = NULL, grounds = NULL,
      lease_until = excluded.lease_until, expires_at = excluded.expires_at
  WHERE execution.expires_at < now()
RETURNING id
