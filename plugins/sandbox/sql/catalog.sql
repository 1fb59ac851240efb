-- A sandbox's schema, limited to schema $1 and relation $2 unless they are NULL. describe.sql and
-- digest.sql each finish this statement.
WITH space AS (
  SELECT oid, nspname FROM pg_namespace
  WHERE nspname !~ '^pg_' AND nspname <> 'information_schema' AND ($1::text IS NULL OR nspname = $1)
), foreign_key_action (letter, word) AS (
  VALUES ('a'::"char", 'no_action'), ('r', 'restrict'), ('c', 'cascade'), ('n', 'set_null'),
    ('d', 'set_default')
), relation AS (
  SELECT c.oid, nspname, relname, kind, relrowsecurity, relforcerowsecurity,
    CASE WHEN relkind IN ('v', 'm') THEN pg_get_viewdef(c.oid, true) END AS definition
  FROM pg_class AS c
  JOIN space ON space.oid = relnamespace
  JOIN (VALUES ('r'::"char", 'table'), ('p', 'partitioned_table'), ('v', 'view'),
    ('m', 'materialized_view'), ('f', 'foreign_table')) AS kinds (letter, kind) ON letter = relkind
  WHERE $2::text IS NULL OR relname = $2
), attribute AS (
  SELECT relation.oid, nspname, relname, attnum, attname, NOT attnotnull AS nullable,
    format_type(atttypid, atttypmod) AS type,
    CASE attgenerated WHEN 's' THEN 'stored' WHEN 'v' THEN 'virtual' END AS generated,
    CASE WHEN attgenerated = '' THEN pg_get_expr(adbin, adrelid) END AS fallback,
    CASE WHEN attgenerated <> '' THEN pg_get_expr(adbin, adrelid) END AS generation
  FROM relation
  JOIN pg_attribute ON attrelid = relation.oid AND attnum > 0 AND NOT attisdropped
  LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
), rule AS (
  SELECT relation.oid, nspname, relname, conname, pg_get_constraintdef(c.oid, true) AS definition,
    coalesce(type, contype::text) AS type, on_update.word AS on_update, on_delete.word AS on_delete
  FROM relation
  JOIN pg_constraint AS c ON conrelid = relation.oid
  LEFT JOIN (VALUES ('p'::"char", 'primary_key'), ('u', 'unique'), ('f', 'foreign_key'),
    ('c', 'check'), ('x', 'exclusion'), ('n', 'not_null')) AS types (letter, type)
    ON types.letter = contype
  LEFT JOIN foreign_key_action AS on_update ON on_update.letter = confupdtype
  LEFT JOIN foreign_key_action AS on_delete ON on_delete.letter = confdeltype
), lookup AS (
  SELECT relation.oid, nspname, relation.relname, i.relname AS name,
    pg_get_indexdef(indexrelid) AS definition
  FROM relation
  JOIN pg_index ON indrelid = relation.oid
  JOIN pg_class AS i ON i.oid = indexrelid
), extension AS (
  SELECT coalesce(json_agg(json_build_object('name', extname, 'version', extversion)
    ORDER BY extname), '[]') AS items
  FROM pg_extension
), member AS (
  SELECT classid, objid FROM pg_depend WHERE deptype = 'e'
), other (section, name, definition) AS (
  SELECT 'functions',
    format('%s.%s(%s)', nspname, proname, oidvectortypes(proargtypes)),
    CASE WHEN prokind <> 'a' THEN pg_get_functiondef(p.oid) ELSE (
      SELECT format('AGGREGATE (SFUNC = %s, STYPE = %s, FINALFUNC = %s, INITCOND = %L)', aggtransfn,
        aggtranstype::regtype, aggfinalfn, agginitval)
      FROM pg_aggregate WHERE aggfnoid = p.oid) END
  FROM pg_proc AS p JOIN space ON space.oid = pronamespace
  WHERE $2 IS NULL AND (p.tableoid, p.oid) NOT IN (TABLE member)
  UNION ALL
  SELECT 'triggers', format('%s.%s.%s', nspname, relname, tgname),
    pg_get_triggerdef(t.oid, true) || CASE tgenabled WHEN 'O' THEN '' WHEN 'D' THEN ' -- disabled'
      WHEN 'R' THEN ' -- on replicas' ELSE ' -- always' END
  FROM pg_trigger AS t JOIN relation ON relation.oid = tgrelid
  WHERE NOT tgisinternal
  UNION ALL
  SELECT 'enums', format('%s.%s', nspname, typname),
    format('ENUM (%s)', (SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder)
      FROM pg_enum WHERE enumtypid = t.oid))
  FROM pg_type AS t JOIN space ON space.oid = typnamespace
  WHERE $2 IS NULL AND typtype = 'e' AND (t.tableoid, t.oid) NOT IN (TABLE member)
  UNION ALL
  SELECT 'sequences', format('%s.%s', nspname, relname),
    format('AS %s INCREMENT %s MINVALUE %s MAXVALUE %s START %s CACHE %s %s', seqtypid::regtype,
      seqincrement, seqmin, seqmax, seqstart, seqcache,
      CASE WHEN seqcycle THEN 'CYCLE' ELSE 'NO CYCLE' END)
  FROM pg_sequence JOIN pg_class AS c ON c.oid = seqrelid JOIN space ON space.oid = relnamespace
  WHERE $2 IS NULL AND (c.tableoid, c.oid) NOT IN (TABLE member)
  UNION ALL
  -- The sandbox's own role goes unnamed, so that two sandboxes can be equal.
  SELECT 'policies', format('%s.%s.%s', nspname, relname, policyname),
    concat('AS ', permissive, ' FOR ', cmd, ' TO ',
      array_to_string(array_replace(roles, current_user, 'CURRENT_USER'), ', '),
      ' USING (' || qual || ')', ' WITH CHECK (' || with_check || ')',
      CASE WHEN NOT relrowsecurity THEN ' -- not enabled' WHEN relforcerowsecurity THEN ' -- forced' END)
  FROM pg_policies JOIN relation ON (nspname, relname) = (schemaname, tablename)
), counts AS (
  SELECT json_build_object('tables', count(*) FILTER (WHERE kind = 'table'),
    'partitionedTables', count(*) FILTER (WHERE kind = 'partitioned_table'),
    'views', count(*) FILTER (WHERE kind = 'view'),
    'materializedViews', count(*) FILTER (WHERE kind = 'materialized_view'),
    'foreignTables', count(*) FILTER (WHERE kind = 'foreign_table'), 'other', 0) AS relations
  FROM relation
)
