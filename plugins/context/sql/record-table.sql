-- The collections in the JSON array $1 own the table with the OID $2 and the mark $3, as
-- identify-table.sql reads it.
UPDATE howdah.context_collections
SET definition = definition || jsonb_build_object('owns_source_table', true, 'made_table', jsonb_build_object(
  'oid', $2::bigint, 'mark', $3::text,
  'witness', (SELECT attrelid || '/' || xmin::text FROM pg_catalog.pg_attribute
              WHERE attrelid = pg_catalog.to_regclass('howdah.context_points_' || number) AND attname = 'ctid')))
WHERE $1::jsonb ? name
