-- Advice for the collection whose facts are $1, as the context plugin's interface gives them.
WITH facts AS (
  SELECT * FROM pg_catalog.jsonb_to_record($1) AS given (schema text, "table" text, points_table text,
    chunks_table text, vectors jsonb, filters jsonb, point_count bigint, exact_up_to bigint)
), source AS (
  SELECT c.oid, format('%I.%I', nspname, relname) AS name
  FROM facts, pg_catalog.pg_class AS c JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace
  WHERE (nspname, relname) = (schema, "table")
), filter AS (
  SELECT item.key, attname, source.name, item.kind, typcategory = 'A' AS is_array, EXISTS (
      SELECT FROM pg_catalog.pg_index
      WHERE indrelid = source.oid AND indkey[0] = attnum AND indisvalid AND indpred IS NULL) AS indexed
  FROM facts, source, pg_catalog.jsonb_to_recordset(filters) AS item (key text, kind text, source_column text),
    pg_catalog.pg_attribute JOIN pg_catalog.pg_type AS t ON t.oid = atttypid
  WHERE attrelid = source.oid AND attname = source_column
), vector AS (
  SELECT item.*, pg_catalog.pg_relation_size(c.oid) AS bytes
  FROM facts CROSS JOIN source
  CROSS JOIN pg_catalog.jsonb_to_recordset(vectors) AS item (column_name text, index_name text)
  LEFT JOIN (pg_catalog.pg_index JOIN pg_catalog.pg_class AS c ON c.oid = indexrelid)
    ON relname = index_name AND indrelid = coalesce(pg_catalog.to_regclass(chunks_table), source.oid)
)
SELECT key AS filter_key, attname::text AS column_name,
  CASE WHEN indexed OR kind <> 'column' THEN 'NoAction' WHEN is_array THEN 'CreateGinIndex'
    ELSE 'CreateBtreeIndex' END AS recommendation,
  CASE WHEN kind <> 'column' THEN 'A path in JSON is tested row by row; a column of its own could be indexed.'
    WHEN indexed THEN 'An index begins with this column.'
    ELSE 'No index begins with this column, so a narrow filter reads the whole table.' END AS detail,
  CASE WHEN kind = 'column' AND NOT indexed THEN format('CREATE INDEX ON %s%s (%I);', name,
    CASE WHEN is_array THEN ' USING gin' END, attname) END AS suggested_sql
FROM filter
UNION ALL
SELECT NULL, NULL, 'AnalyzeTable',
  format('%s rows of %s have changed since its statistics were taken.', n_mod_since_analyze, relid::regclass),
  format('ANALYZE %I.%I;', schemaname, relname)
FROM facts, source, pg_catalog.pg_stat_all_tables
WHERE relid IN (source.oid, pg_catalog.to_regclass(points_table), pg_catalog.to_regclass(chunks_table))
  AND n_mod_since_analyze > 50 + n_live_tup / 5
UNION ALL
SELECT NULL, column_name, 'AvoidCandidateMaterialization',
  format('Without an index, each search ranks all %s points. %s', point_count,
    CASE WHEN index_name IS NULL THEN 'Filter narrowly, or create the collection again with an HNSW index.'
      ELSE 'Call reindex_context_collection.' END), NULL
FROM facts, vector WHERE bytes IS NULL AND point_count > exact_up_to
UNION ALL
SELECT NULL, column_name, 'TuneHnswSettings',
  format('The index has %s, more than shared_buffers (%s), so searches read from disk. Raise that, or use fewer dimensions.',
    pg_catalog.pg_size_pretty(bytes), pg_catalog.current_setting('shared_buffers')), NULL
FROM vector WHERE bytes > pg_catalog.pg_size_bytes(pg_catalog.current_setting('shared_buffers'))
