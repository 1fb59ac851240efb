-- By the id or name $1, or the configuration $2, or else $4 of them after the number $3.
SELECT jsonb_strip_nulls(definition || to_jsonb(collection) - 'definition' || jsonb_build_object(
         'stamp', collection.xmin::text,
         'pgvector', (SELECT nspname FROM pg_catalog.pg_extension
                      JOIN pg_catalog.pg_namespace AS n ON n.oid = extnamespace WHERE extname = 'vector'),
         'configuration', (SELECT jsonb_build_object('settings', settings, 'number', number,
                                                     'revision', model -> 'revision')
                           FROM howdah.embedding_configurations WHERE id = configuration_id)))::text
FROM howdah.context_collections AS collection
WHERE ($1::text IS NULL OR name = $1 OR id::text = lower($1))
  AND ($2::uuid IS NULL OR configuration_id = $2)
  AND number > $3
ORDER BY number
LIMIT $4
