SELECT pg_catalog.current_setting('server_version') AS postgres_version,
       (SELECT extversion FROM pg_catalog.pg_extension WHERE extname = 'vector') AS pgvector_version,
       pg_catalog.pg_database_size(pg_catalog.current_database()) AS used_bytes,
       pg_catalog.now() AS measured_at
