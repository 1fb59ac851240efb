-- What `howdah doctor` reports of a server. Howdah closes only the databases that it makes.
SELECT current_setting('server_version') AS version,
       current_setting('server_version_num')::integer >= 150000 AS new_enough,
       (SELECT rolsuper OR (rolcreatedb AND rolcreaterole)
        FROM pg_catalog.pg_roles WHERE rolname = current_user) AS can_create,
       (SELECT default_version FROM pg_catalog.pg_available_extensions WHERE name = 'vector')
         AS pgvector,
       (SELECT string_agg(quote_ident(datname), ', ' ORDER BY datname)
        FROM pg_catalog.pg_database
        WHERE datallowconn AND has_database_privilege('public', oid, 'CONNECT')) AS open_databases
