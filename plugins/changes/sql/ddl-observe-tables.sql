-- Which of the tables $1, from ddl-list-files.sql, this session has locked for more than reading, or
-- has given a new file. `mode` is PostgreSQL's number for the strongest lock.
WITH held AS (
  SELECT relation AS oid,
         max(2 + array_position(ARRAY['RowExclusiveLock', 'ShareUpdateExclusiveLock', 'ShareLock',
               'ShareRowExclusiveLock', 'ExclusiveLock', 'AccessExclusiveLock'], mode)) AS mode
  FROM pg_catalog.pg_locks WHERE locktype = 'relation' AND pid = pg_backend_pid()
  GROUP BY relation
)
SELECT value ->> 0 AS table, mode, relfilenode::text <> value ->> 1 AS rewritten
FROM jsonb_each($1::jsonb)
LEFT JOIN held ON held.oid = key::oid
LEFT JOIN pg_catalog.pg_class AS c ON c.oid = key::oid
WHERE mode IS NOT NULL OR relfilenode::text <> value ->> 1
ORDER BY mode DESC, 1
