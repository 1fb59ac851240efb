-- Finishes catalog.sql: each row is a member of describe_schema's result.
, shown AS (
  SELECT nspname, relname, kind, json_strip_nulls(json_build_object('tableSchema', nspname,
    'tableName', relname, 'relationKind', kind, 'definition', definition)) AS item
  FROM relation
)
SELECT 'relationCounts', relations FROM counts
UNION ALL
SELECT section, (SELECT json_agg(item ORDER BY nspname, relname) FROM shown
  WHERE kind = coalesce(wanted, kind))
FROM (VALUES ('relations', NULL), ('tables', 'table'), ('partitionedTables', 'partitioned_table'),
  ('foreignTables', 'foreign_table'), ('views', 'view'), ('materializedViews', 'materialized_view'))
  AS sections (section, wanted)
UNION ALL
SELECT 'columns', json_agg(json_build_object('tableSchema', nspname, 'tableName', relname,
  'columnName', attname, 'dataType', type, 'isNullable', CASE WHEN nullable THEN 'YES' ELSE 'NO' END,
  'columnDefault', fallback, 'generatedKind', generated, 'generationExpression', generation)
  ORDER BY nspname, relname, attnum)
FROM attribute
UNION ALL
SELECT 'constraints', json_agg(json_build_object('tableSchema', nspname, 'tableName', relname,
  'constraintName', conname, 'constraintType', type, 'definition', definition,
  'updateAction', on_update, 'deleteAction', on_delete) ORDER BY nspname, relname, conname)
FROM rule
UNION ALL
SELECT 'indexes', json_agg(json_build_object('schemaName', nspname, 'tableName', relname,
  'indexName', name, 'definition', definition) ORDER BY nspname, relname, name)
FROM lookup
UNION ALL
SELECT 'extensions', items FROM extension
UNION ALL
SELECT wanted, (SELECT json_agg(json_build_object('name', name, 'definition', definition)
  ORDER BY name COLLATE "C") FROM other WHERE section = wanted)
FROM unnest(ARRAY['functions', 'triggers', 'enums', 'sequences', 'policies']) AS wanted
