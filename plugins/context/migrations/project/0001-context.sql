-- Nothing here depends on a user's table, which can still be altered and dropped freely. The tables
-- of each configuration and collection end in its number, and copy the source's key as key_1 and on.
CREATE SCHEMA IF NOT EXISTS polygres_embeddings;

CREATE TABLE howdah.embedding_configurations (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  number integer GENERATED ALWAYS AS IDENTITY,
  version integer NOT NULL DEFAULT 1,
  settings jsonb NOT NULL,
  model jsonb NOT NULL,
  paused boolean NOT NULL DEFAULT false,
  removed boolean NOT NULL DEFAULT false,
  output_deleted boolean NOT NULL DEFAULT false,
  run_requested boolean NOT NULL DEFAULT true,
  rescan_requested boolean NOT NULL DEFAULT true,
  initial_scan_complete boolean NOT NULL DEFAULT false,
  has_work boolean NOT NULL DEFAULT true, -- the queue may hold rows that can be embedded
  feed_position text, -- NULL while the source is not watched
  copied bigint NOT NULL DEFAULT 0,
  generated bigint NOT NULL DEFAULT 0,
  deleted bigint NOT NULL DEFAULT 0,
  input_tokens bigint NOT NULL DEFAULT 0,
  last_error jsonb,
  next_retry_at timestamptz,
  created_at timestamptz NOT NULL DEFAULT now(),
  updated_at timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX embedding_configuration_names
  ON howdah.embedding_configurations ((settings ->> 'name')) WHERE NOT removed;

CREATE TABLE howdah.context_collections (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  number integer GENERATED ALWAYS AS IDENTITY,
  name text NOT NULL UNIQUE,
  definition jsonb NOT NULL,
  configuration_id uuid REFERENCES howdah.embedding_configurations,
  is_default boolean NOT NULL DEFAULT false,
  status text NOT NULL DEFAULT 'stale',
  point_reconciliation_status text NOT NULL DEFAULT 'pending',
  mapped_point_count bigint,
  skipped_row_count bigint,
  last_reconciled_at timestamptz,
  feed_position text,
  -- Of the lexical index.
  last_document integer NOT NULL DEFAULT 0,
  document_count bigint NOT NULL DEFAULT 0,
  dead_document_count bigint NOT NULL DEFAULT 0,
  total_length bigint NOT NULL DEFAULT 0,
  last_error_code text,
  last_error_stage text,
  next_retry_at timestamptz,
  created_at timestamptz NOT NULL DEFAULT now(),
  updated_at timestamptz NOT NULL DEFAULT now()
);
