SELECT pg_catalog.current_setting('server_version_num')::int / 10000 AS major,
  pg_catalog.current_database() AS name,
  pg_catalog.pg_database_size(pg_catalog.current_database()) AS bytes,
  (SELECT pg_catalog.json_agg(extname) FROM pg_catalog.pg_extension) AS extensions,
  pg_catalog.pg_export_snapshot() AS snapshot
