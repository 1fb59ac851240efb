-- Asks the catalog rather than trying, so that a role without the rights fills no log with errors.
SELECT n.oid IS NOT NULL AS has_schema,
       c.oid IS NOT NULL AS has_table,
       CASE WHEN c.oid IS NOT NULL THEN pg_catalog.has_schema_privilege(n.oid, 'USAGE')
                                        AND pg_catalog.has_table_privilege(c.oid, 'UPDATE')
            WHEN n.oid IS NOT NULL THEN pg_catalog.has_schema_privilege(n.oid, 'USAGE')
                                        AND pg_catalog.has_schema_privilege(n.oid, 'CREATE')
            ELSE pg_catalog.has_database_privilege(pg_catalog.current_database(), 'CREATE')
       END AS allowed
FROM (SELECT) AS one
LEFT JOIN pg_catalog.pg_namespace AS n ON n.nspname = 'howdah'
LEFT JOIN pg_catalog.pg_class AS c ON c.relnamespace = n.oid AND c.relname = 'migrations'
