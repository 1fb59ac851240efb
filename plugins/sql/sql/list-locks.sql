-- The strongest lock that process $1 holds or awaits on each relation, and what that keeps waiting.
SELECT DISTINCT ON (relation) relation, mode, strength,
  CASE WHEN strength = 8 THEN 'reads and writes' WHEN strength >= 5 THEN 'writes' END AS blocks
FROM pg_catalog.pg_locks, pg_catalog.array_position(ARRAY['AccessShareLock', 'RowShareLock', 'RowExclusiveLock',
  'ShareUpdateExclusiveLock', 'ShareLock', 'ShareRowExclusiveLock', 'ExclusiveLock', 'AccessExclusiveLock'], mode) AS strength
WHERE locktype = 'relation' AND pid = coalesce($1, pg_catalog.pg_backend_pid())
ORDER BY relation, strength DESC
