-- Others may make a view of this name, and reading it must not run their code as this login. So
-- `constant` says that it has no function, operator or cast, and reads no other relation.
SELECT nspname AS schema,
       ev_action::text !~ ('\{(?!(QUERY|RTE|RANGETBLENTRY|RANGETBLREF|ALIAS|CONST|VAR|TARGETENTRY'
                           || '|FROMEXPR|NULLTEST) )|:relid (?!(0|' || c.oid || ') )') AS constant
FROM pg_catalog.pg_class AS c
JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace
JOIN pg_catalog.pg_rewrite ON ev_class = c.oid AND ev_type = '1'
WHERE relname = 'howdah_migrations' AND relkind = 'v' AND relpersistence = 'p'
  AND (nspname = relname OR has_schema_privilege(n.oid, 'USAGE'))
