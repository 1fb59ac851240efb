-- A way, if there is one, in which the login can reach beyond its database. $1 is whether its SQL
-- may write. Any membership counts, since set_config('role', ...) works even in a query.
WITH role AS (
  SELECT *, CASE WHEN rolname = session_user THEN pg_catalog.quote_ident(rolname)
    ELSE pg_catalog.format('%I is a member of %I, which', session_user, rolname) END AS subject
  FROM pg_catalog.pg_roles WHERE pg_catalog.pg_has_role(session_user, oid, 'MEMBER')
)
SELECT subject || ' ' || privilege
FROM (
  SELECT 1, rolname, subject, 'is a superuser' FROM role WHERE rolsuper
  UNION ALL
  SELECT 2, rolname, subject, CASE rolname
      WHEN 'pg_read_server_files' THEN 'may read the server''s files'
      WHEN 'pg_write_server_files' THEN 'may write the server''s files'
      WHEN 'pg_execute_server_program' THEN 'may run programs on the server'
      WHEN 'pg_signal_backend' THEN 'may end the sessions of other databases'
      ELSE 'administers the server' END
  FROM role
  WHERE rolname IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program',
    'pg_signal_backend', 'rds_superuser', 'rds_replication', 'cloudsqlsuperuser', 'alloydbsuperuser',
    'azure_pg_admin', 'neon_superuser', 'mdb_admin', 'mdb_superuser')
  UNION ALL
  SELECT 3, rolname, subject, 'may replicate the server' FROM role WHERE rolreplication
  UNION ALL
  -- Before PostgreSQL 16, it can grant itself pg_execute_server_program.
  SELECT 4, rolname, subject, 'may create roles and join them' FROM role
  WHERE rolcreaterole AND $1::boolean AND pg_catalog.current_setting('server_version_num')::int < 160000
  UNION ALL
  -- A plain dblink_connect is not here: it demands a password, as any other client would need.
  SELECT 5, rolname, subject, 'may run ' || proname FROM role, pg_catalog.pg_proc AS p
  WHERE proname IN ('pg_read_file', 'pg_read_binary_file', 'pg_ls_dir', 'pg_stat_file', 'lo_import',
      'lo_export', 'pg_file_write', 'pg_file_rename', 'pg_file_unlink', 'dblink_connect_u', 'pg_promote',
      'pg_reload_conf', 'pg_wal_replay_pause', 'pg_backup_start', 'pg_start_backup')
    AND prolang IN (SELECT oid FROM pg_catalog.pg_language WHERE lanname IN ('internal', 'c'))
    AND pg_catalog.has_function_privilege(role.oid, p.oid, 'EXECUTE')
) AS found (rank, rolname, subject, privilege)
ORDER BY rank, rolname <> session_user, rolname, privilege
LIMIT 1
