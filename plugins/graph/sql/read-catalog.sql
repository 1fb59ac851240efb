-- For each {schema, table, columns} of the JSON array $1: whether the table is there, a digest of
-- the row-level security that applies to it, and for each of those columns that it has, the type
-- beneath its domains.
SELECT coalesce(jsonb_agg(jsonb_build_object(
         'found', c.oid IS NOT NULL,
         'policies', (SELECT coalesce(sum(pg_catalog.hashtextextended(concat(polqual, polroles, polpermissive), 0)), 0)::text
                      FROM pg_catalog.pg_policy WHERE polrelid = c.oid
                      HAVING c.relrowsecurity AND pg_catalog.row_security_active(c.oid)),
         'types', coalesce(types, '{}'), 'unreadable', unreadable) ORDER BY place), '[]')::text
FROM jsonb_array_elements($1) WITH ORDINALITY AS asked (wanted, place)
LEFT JOIN pg_catalog.pg_namespace AS n ON n.nspname = (wanted ->> 'schema')::name
LEFT JOIN pg_catalog.pg_class AS c
  ON relnamespace = n.oid AND relname = (wanted ->> 'table')::name AND relkind IN ('r', 'p'),
LATERAL (
  SELECT jsonb_object_agg(attname, base.type) AS types,
         jsonb_agg(attname) FILTER (WHERE NOT pg_catalog.has_schema_privilege(n.oid, 'USAGE')
                                       OR NOT pg_catalog.has_column_privilege(c.oid, attnum, 'SELECT')) AS unreadable
  FROM pg_catalog.pg_attribute,
  LATERAL (
    WITH RECURSIVE chain AS (
      SELECT oid, typbasetype, typnamespace, typtype, typcategory FROM pg_catalog.pg_type WHERE oid = atttypid
      UNION ALL
      SELECT t.oid, t.typbasetype, t.typnamespace, t.typtype, t.typcategory
      FROM chain JOIN pg_catalog.pg_type AS t ON t.oid = chain.typbasetype
    )
    SELECT jsonb_build_object(
      'sql', pg_catalog.format_type(oid, -1),
      'category', typcategory,
      -- An extension's equality lies beside its type.
      'operators', CASE WHEN typtype = 'b' AND typcategory <> 'A'
                        THEN (SELECT nspname FROM pg_catalog.pg_namespace WHERE oid = typnamespace)
                        ELSE 'pg_catalog' END) AS type
    FROM chain WHERE typbasetype = 0
  ) AS base
  WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND wanted -> 'columns' ? attname
) AS columns
