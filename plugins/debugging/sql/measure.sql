-- The figures of database $1, or with NULL of this one. Its processes come as `pids`.
SELECT now() AS sampled_at,
  pg_catalog.pg_database_size(datid)::float8 AS database_bytes,
  numbackends AS connections,
  (SELECT count(*)::int FROM pg_catalog.pg_stat_activity AS a
   WHERE a.datid = d.datid AND state = 'active' AND pid <> pg_catalog.pg_backend_pid()) AS active_connections,
  xact_commit::float8 AS commits, xact_rollback::float8 AS rollbacks,
  tup_returned::float8 AS rows_read, (tup_inserted + tup_updated + tup_deleted)::float8 AS rows_written,
  blks_read::float8 * pg_catalog.current_setting('block_size')::int AS disk_read_bytes,
  CASE WHEN pg_catalog.current_setting('track_io_timing')::boolean THEN blk_read_time END AS disk_read_milliseconds,
  round(blks_hit::numeric / nullif(blks_hit + blks_read, 0), 4)::float8 AS cache_hit_ratio,
  temp_bytes::float8 AS temporary_bytes, deadlocks::float8 AS deadlocks,
  (SELECT pg_catalog.json_agg(pid) FROM pg_catalog.pg_stat_activity AS a WHERE a.datid = d.datid) AS pids
FROM pg_catalog.pg_stat_database AS d
WHERE datname = coalesce($1, pg_catalog.current_database())
