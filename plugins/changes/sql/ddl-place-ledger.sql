-- Where this login writes its ledger: in the view that it owns, or else in a schema of the ledger's
-- own, or else in its current schema.
WITH place AS (
  SELECT nspname AS schema, true AS has_schema, c.oid IS NOT NULL AS has_view
  FROM pg_catalog.pg_namespace AS n
  LEFT JOIN pg_catalog.pg_class AS c ON relnamespace = n.oid AND relname = 'howdah_migrations'
  WHERE has_schema_privilege(n.oid, 'CREATE')
    AND CASE WHEN c.oid IS NULL THEN nspname IN ('howdah_migrations', current_schema)
             ELSE relkind = 'v' AND relpersistence = 'p' AND pg_has_role(relowner, 'USAGE') END
  UNION ALL
  SELECT 'howdah_migrations', false, false
  WHERE to_regnamespace('howdah_migrations') IS NULL
    AND has_database_privilege(current_database(), 'CREATE')
)
SELECT *, to_char(clock_timestamp() AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"') AS now
FROM place
ORDER BY has_view DESC, schema = 'howdah_migrations' DESC
LIMIT 1
