-- $9 is the operation that this one retries, or NULL. For $11 seconds only its starter may claim it.
-- $12 is the process that it is bound to, for $13 seconds at first.
WITH expired AS (
  DELETE FROM howdah.operations
  WHERE id IN (
    SELECT id FROM howdah.operations
    WHERE cleaned AND finished_at < now() - interval '30 days'
    LIMIT 100 FOR UPDATE SKIP LOCKED)
)
INSERT INTO howdah.operations (
  project_id, plugin, family, kind, subject, home, parameters, first_details, details, retry_of,
  attempts, attempt_limit, retries, retry_until, lease_until,
  starter, starter_until, runs_left, contained)
SELECT $1, $2, $3, $4, $5, coalesce(earlier.home, $6), $7, $8, $8, earlier.id,
       coalesce(earlier.attempts, 0), coalesce(earlier.attempts, 0) + $10::integer,
       coalesce(earlier.retries + 1, 0), coalesce(earlier.retry_until, now() + interval '7 days'),
       now() + make_interval(secs => $11),
       $12, now() + make_interval(secs => $13), $14, $15
FROM (SELECT) AS one
LEFT JOIN howdah.operations AS earlier ON earlier.id = $9
ON CONFLICT (retry_of) DO NOTHING
RETURNING id
