-- Prepares a transaction. `settings` are those that decide how a value reads as text and that the
-- SDK leaves alone. Compiling a statement with many subqueries would take longer than running it.
SELECT pg_catalog.set_config('jit', 'off', true) AS jit,
       pg_catalog.set_config('array_nulls', 'on', true) AS array_nulls,
       pg_catalog.set_config('xmloption', 'content', true) AS xmloption,
       -- The history must not outlast a commit that a crash takes back.
       CASE pg_catalog.current_setting('synchronous_commit')
         WHEN 'off' THEN pg_catalog.set_config('synchronous_commit', 'local', true) END AS durable,
       pg_catalog.json_build_object(
         'TimeZone', pg_catalog.current_setting('TimeZone'),
         'lc_monetary', pg_catalog.current_setting('lc_monetary'),
         'search_path', pg_catalog.current_setting('search_path'))::text AS settings,
       pg_catalog.has_function_privilege('pg_catalog.pg_control_system()', 'EXECUTE') AS knows_server,
       (SELECT oid FROM pg_catalog.pg_database WHERE datname = pg_catalog.current_database()) AS oid
