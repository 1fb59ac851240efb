SELECT jsonb_strip_nulls(jsonb_build_object(
  'id', id, 'kind', kind, 'model', model_name, 'tokens', tokens, 'configuration_id', configuration_id,
  'microcredits', (included + additional)::text, 'created_at', created_at))::text
FROM howdah.embedding_charges
WHERE project_id = $1 AND NOT settled AND held_from <= now() AND ($2::text IS NULL OR id::text = $2)
ORDER BY created_at
LIMIT 200
