-- The server's version, and those of the extensions $1 that a sandbox cannot have here. Those in $2
-- would be installed by the administrator, and the others by the sandbox's role.
SELECT current_setting('server_version_num')::int / 10000 AS major,
  (SELECT string_agg(wanted, ', ') FROM json_array_elements_text($1) AS wanted
   WHERE NOT EXISTS (
     SELECT FROM pg_catalog.pg_available_extension_versions
     WHERE name = wanted AND (trusted OR NOT superuser OR $2::jsonb ? wanted))) AS lacking
