-- This session's counts of written rows: for table $1 itself, and for each table that has any.
-- `own` marks $1 and what descends from it. Howdah's own tables are left out.
WITH RECURSIVE family AS (
  SELECT $1::text::regclass::oid AS oid
  UNION
  SELECT inhrelid FROM family JOIN pg_catalog.pg_inherits ON inhparent = family.oid
)
SELECT c.oid, pg_catalog.format('%I.%I', n.nspname, c.relname) AS name,
       c.oid IN (SELECT oid FROM family) AS own, counts.*,
       -- Nothing counts the rows of a foreign table, but a write leaves its lock.
       pg_catalog.current_setting('track_counts')::boolean AND NOT EXISTS (
         SELECT FROM pg_catalog.pg_foreign_table
         WHERE ftrelid IN (
           SELECT relation FROM pg_catalog.pg_locks
           WHERE pid = pg_catalog.pg_backend_pid() AND mode = 'RowExclusiveLock')
       ) AS complete
FROM pg_catalog.pg_class AS c
JOIN pg_catalog.pg_namespace AS n ON n.oid = c.relnamespace,
LATERAL (
  SELECT pg_catalog.pg_stat_get_xact_tuples_inserted(c.oid) AS inserted,
         pg_catalog.pg_stat_get_xact_tuples_updated(c.oid)
           + pg_catalog.pg_stat_get_xact_tuples_deleted(c.oid) AS changed
) AS counts
WHERE c.oid = $1::text::regclass
   OR c.relkind = 'r' AND n.nspname NOT IN ('pg_catalog', 'howdah') AND inserted + changed > 0
ORDER BY name
