-- The one with the id $1, or else all that are not removed.
SELECT jsonb_strip_nulls(to_jsonb(configuration) || jsonb_build_object(
         'pgvector', (SELECT nspname FROM pg_catalog.pg_extension
                      JOIN pg_catalog.pg_namespace AS n ON n.oid = extnamespace WHERE extname = 'vector')))::text
FROM howdah.embedding_configurations AS configuration
WHERE CASE WHEN $1::text IS NULL THEN NOT removed ELSE id::text = lower($1) END
ORDER BY number
