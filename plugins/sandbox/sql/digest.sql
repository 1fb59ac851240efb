-- Finishes catalog.sql: each row is a member of a digest. The order of keys is part of the checksum.
SELECT 'relationCounts', relations FROM counts
UNION ALL SELECT 'columnCount', to_json(count(*)) FROM attribute
UNION ALL SELECT 'constraintCount', to_json(count(*)) FROM rule
UNION ALL SELECT 'indexCount', to_json(count(*)) FROM lookup
UNION ALL SELECT 'extensionCount', to_json(json_array_length(items)) FROM extension
UNION ALL
SELECT 'tables', json_agg(json_build_object('schema', nspname, 'name', relname, 'relationKind', kind,
  'columns', coalesce(columns, '[]'), 'constraints', coalesce(constraints, '[]'),
  'indexes', coalesce(indexes, '[]'),
  'viewDefinitionHash', encode(sha256(convert_to(definition, 'UTF8')), 'hex'))
  ORDER BY nspname, relname)
FROM relation
LEFT JOIN (
  SELECT oid, json_agg(json_build_object('name', attname, 'dataType', type, 'nullable', nullable,
    'defaultExpression', fallback, 'generatedExpression', generation) ORDER BY attnum) AS columns
  FROM attribute GROUP BY oid) AS a USING (oid)
LEFT JOIN (
  SELECT oid, json_agg(json_build_object('name', conname, 'constraintType', type,
    'definitionHash', encode(sha256(convert_to(definition, 'UTF8')), 'hex'),
    'updateAction', on_update, 'deleteAction', on_delete) ORDER BY conname) AS constraints
  FROM rule GROUP BY oid) AS c USING (oid)
LEFT JOIN (
  SELECT oid, json_agg(json_build_object('name', name,
    'definitionHash', encode(sha256(convert_to(definition, 'UTF8')), 'hex')) ORDER BY name) AS indexes
  FROM lookup GROUP BY oid) AS i USING (oid)
UNION ALL
SELECT 'extensions', items FROM extension
UNION ALL
SELECT wanted, (SELECT json_agg(json_build_object('name', name,
  'definitionHash', encode(sha256(convert_to(definition, 'UTF8')), 'hex'))
  ORDER BY name COLLATE "C") FROM other WHERE section = wanted)
FROM unnest(ARRAY['functions', 'triggers', 'enums', 'sequences', 'policies']) AS wanted
