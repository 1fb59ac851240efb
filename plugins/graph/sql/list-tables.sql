-- The users' tables, of the schemas in the JSON array $1 if it is given. Related ones come first.
SELECT nspname AS schema, relname AS table,
       (SELECT sum(greatest(part.reltuples, pg_catalog.pg_stat_get_live_tuples(part.oid), 0))::bigint
        FROM pg_catalog.pg_class AS part
        WHERE part.relkind = 'r'
          AND part.oid = ANY (c.oid || ARRAY(SELECT relid::oid FROM pg_catalog.pg_partition_tree(c.oid)))) AS rows,
       pg_catalog.pg_has_role(relowner, 'USAGE') AS owned
FROM pg_catalog.pg_class AS c
JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p') AND NOT relispartition
  AND nspname !~ '^(pg_|polygres_|information_schema$|howdah$)'
  AND ($1::jsonb IS NULL OR $1 ? nspname)
  AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
ORDER BY c.oid IN (SELECT unnest(ARRAY[conrelid, confrelid]) FROM pg_catalog.pg_constraint WHERE contype = 'f') DESC, 1, 2
LIMIT $2
