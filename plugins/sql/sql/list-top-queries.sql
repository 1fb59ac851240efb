-- Follows a definition of `statements`. $2 of those of database $3, after the first $1, by order $4.
SELECT queryid::text AS query_id, query, calls::float8,
  round(total_exec_time::numeric, 3)::float8 AS total_ms, round(mean_exec_time::numeric, 3)::float8 AS mean_ms,
  round(max_exec_time::numeric, 3)::float8 AS max_ms,
  round((100 * total_exec_time / nullif(sum(total_exec_time) OVER (), 0))::numeric, 1)::float8 AS percent_of_time,
  rows::float8, shared_blks_hit::float8 AS blocks_hit, shared_blks_read::float8 AS blocks_read,
  temp_blks_written::float8 AS temporary_blocks
FROM statements
WHERE dbid = (SELECT oid FROM pg_catalog.pg_database WHERE datname = coalesce($3, pg_catalog.current_database()))
  AND ($3 IS NULL OR pg_catalog.starts_with(pg_catalog.pg_get_userbyid(userid), $3))
ORDER BY CASE $4::text WHEN 'total_time' THEN total_exec_time WHEN 'mean_time' THEN mean_exec_time
  WHEN 'calls' THEN calls WHEN 'rows' THEN rows ELSE shared_blks_read END DESC, queryid
OFFSET $1 LIMIT $2
