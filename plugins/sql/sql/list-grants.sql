-- The statements that let role $1 read what the project's role $2 may, but for the masks $3 and
-- Howdah's own schemas. Only what differs is listed.
WITH mask AS (
  SELECT * FROM jsonb_to_recordset($3) AS item (schema_name text, table_name text, columns jsonb, blocked text)
), space AS (
  SELECT oid, nspname FROM pg_namespace
  WHERE nspname !~ '^pg_' AND nspname NOT IN ('information_schema', 'howdah', 'polygres_embeddings')
    AND has_schema_privilege($2::name, oid, 'USAGE')
), relation AS (
  SELECT c.oid, columns IS NULL AND has_table_privilege($2::name, c.oid, 'SELECT') AS whole,
    has_table_privilege($1::name, c.oid, 'SELECT') AS has_whole, wanted, held
  FROM pg_class AS c JOIN space ON space.oid = relnamespace
  LEFT JOIN mask ON (schema_name, table_name) = (nspname, relname),
  LATERAL (
    SELECT string_agg(quote_ident(attname), ', ') FILTER (WHERE blocked IS NULL AND NOT coalesce(columns ? attname, false)
        AND has_column_privilege($2::name, c.oid, attnum, 'SELECT')) AS wanted,
      string_agg(quote_ident(attname), ', ') FILTER (WHERE has_column_privilege($1::name, c.oid, attnum, 'SELECT')) AS held
    FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) AS lists
  WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND pg_has_role(relowner, 'USAGE')
), routine AS (
  SELECT oid FROM pg_proc
  WHERE pronamespace = 'pg_catalog'::regnamespace
    AND proname IN ('pg_terminate_backend', 'pg_cancel_backend', 'pg_logical_emit_message')
    AND has_function_privilege('public', oid, 'EXECUTE') AND pg_has_role(proowner, 'USAGE')
)
SELECT format('GRANT USAGE ON SCHEMA %I TO %I', nspname, $1) FROM space
WHERE NOT has_schema_privilege($1::name, oid, 'USAGE')
UNION ALL
SELECT format('REVOKE USAGE ON SCHEMA %I FROM %I', nspname, $1) FROM pg_namespace
WHERE has_schema_privilege($1::name, oid, 'USAGE') AND NOT has_schema_privilege($2::name, oid, 'USAGE')
UNION ALL
SELECT statement FROM relation, unnest(ARRAY[
  CASE WHEN NOT whole THEN format('REVOKE ALL ON %s FROM %I', oid::regclass, $1) END,
  CASE WHEN whole THEN format('GRANT SELECT ON %s TO %I', oid::regclass, $1)
    WHEN wanted IS NOT NULL THEN format('GRANT SELECT (%s) ON %s TO %I', wanted, oid::regclass, $1) END]) AS statement
WHERE statement IS NOT NULL AND (whole <> has_whole OR wanted IS DISTINCT FROM held)
UNION ALL
SELECT statement FROM routine, unnest(ARRAY[
  format('GRANT EXECUTE ON FUNCTION %s TO %I', oid::regprocedure, $2),
  format('REVOKE EXECUTE ON FUNCTION %s FROM PUBLIC', oid::regprocedure)]) AS statement
