-- A way, if there is one, in which this login could get at what the masks $1 hide.
WITH role AS (
  SELECT oid FROM pg_catalog.pg_roles WHERE pg_catalog.pg_has_role(session_user, oid, 'MEMBER')
), relation AS (
  SELECT c.oid, nspname, relname FROM pg_catalog.pg_class AS c
  JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace WHERE relkind IN ('r', 'p', 'v', 'm', 'f')
)
SELECT format('may read %I.%I.%I', nspname, relname, attname)
FROM pg_catalog.jsonb_to_recordset($1) AS mask (schema_name text, table_name text, columns jsonb, blocked text)
JOIN relation ON (nspname, relname) = (schema_name, table_name)
JOIN pg_catalog.pg_attribute ON attrelid = relation.oid AND attnum > 0 AND NOT attisdropped
  AND (blocked IS NOT NULL OR columns ? attname), role
WHERE pg_catalog.has_column_privilege(role.oid, relation.oid, attnum, 'SELECT')
UNION ALL
SELECT format('may read %I.%I, which can hold copies', nspname, relname) FROM relation, role
WHERE nspname IN ('howdah', 'polygres_embeddings')
  AND pg_catalog.has_any_column_privilege(role.oid, relation.oid, 'SELECT')
UNION ALL
SELECT format('is a member of %s', oid::regrole) FROM role
WHERE oid::regrole::text IN ('pg_read_server_files', 'pg_execute_server_program', 'pg_read_all_stats')
UNION ALL
-- The ids from 16384 on are not PostgreSQL's own.
SELECT format('may run %s, which is SECURITY DEFINER', p.oid::regprocedure) FROM pg_catalog.pg_proc AS p, role
WHERE p.oid >= 16384 AND prosecdef AND prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype)
  AND pg_catalog.has_function_privilege(role.oid, p.oid, 'EXECUTE')
  AND pg_catalog.has_schema_privilege(role.oid, pronamespace, 'USAGE')
LIMIT 1
