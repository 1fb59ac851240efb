SELECT current_setting('server_version_num')::integer / 10000 AS postgres_major,
       extversion AS pgvector_version, nspname AS pgvector,
       pg_catalog.string_to_array(extversion, '.')::integer[] >= '{0,8}' AS recent
FROM (SELECT) AS one
LEFT JOIN pg_catalog.pg_extension ON extname = 'vector'
LEFT JOIN pg_catalog.pg_namespace AS n ON n.oid = extnamespace
