SELECT nspname AS name, array_position(current_schemas(false), nspname) AS position,
       current_user AS login
FROM pg_catalog.pg_namespace
ORDER BY position
