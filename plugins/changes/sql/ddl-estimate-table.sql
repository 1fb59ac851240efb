-- From the statistics alone, so it waits for no lock.
WITH RECURSIVE family (oid) AS (
  SELECT $1::oid
  UNION
  SELECT inhrelid FROM pg_catalog.pg_inherits JOIN family ON inhparent = family.oid
)
SELECT sum(CASE WHEN reltuples > 0 THEN reltuples::bigint ELSE pg_stat_get_live_tuples(oid) END) AS rows,
       sum(relpages) * current_setting('block_size')::bigint AS bytes,
       row_security_active($1) AS hides_rows
FROM pg_catalog.pg_class
WHERE oid IN (TABLE family) AND relkind <> 'p'
