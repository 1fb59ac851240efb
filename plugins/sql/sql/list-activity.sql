-- Follows a definition of `sessions`. $2 of them after the first $1; idle ones only with $3.
, waits AS MATERIALIZED (
  SELECT pid, pg_catalog.pg_blocking_pids(pid) AS blockers FROM sessions WHERE coalesce(wait_event_type = 'Lock', state IS NULL)
), linked AS (
  SELECT sessions.*, nullif(blockers, '{}') AS blocked_by,
    (SELECT pg_catalog.array_agg(w.pid ORDER BY w.pid) FROM waits AS w WHERE sessions.pid = ANY (w.blockers)) AS blocking
  FROM sessions LEFT JOIN waits USING (pid)
)
SELECT pid, usename AS "user", nullif(application_name, '') AS application, state,
  wait_event_type || ': ' || wait_event AS waiting_for,
  round(extract(epoch FROM now() - xact_start)::numeric, 1)::float8 AS transaction_seconds,
  round(extract(epoch FROM now() - query_start)::numeric, 1)::float8 AS query_seconds, query, blocked_by, blocking,
  (SELECT min(mode || ' on ' || coalesce(relation::regclass::text, locktype)) FROM pg_catalog.pg_locks AS l
   WHERE blocked_by IS NOT NULL AND l.pid = linked.pid AND NOT granted) AS wanted_lock
FROM linked
WHERE $3 OR state IS DISTINCT FROM 'idle' OR blocking IS NOT NULL
ORDER BY blocking IS NULL, (blocked_by IS NULL) <> (blocking IS NOT NULL), xact_start, pid
OFFSET $1 LIMIT $2
