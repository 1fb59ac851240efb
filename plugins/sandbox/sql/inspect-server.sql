-- $1 is the name of the control database.
SELECT current_setting('server_version') AS version,
  current_setting('server_version_num')::int / 10000 AS major,
  rolsuper OR (rolcreatedb AND rolcreaterole) AS may_create,
  EXISTS (SELECT FROM pg_catalog.pg_database WHERE datname = $1) AS has_control_database,
  (SELECT string_agg(datname, ', ' ORDER BY datname) FROM pg_catalog.pg_database
   WHERE datallowconn AND has_database_privilege('public', oid, 'CONNECT')) AS open_databases
FROM pg_catalog.pg_roles WHERE rolname = current_user
