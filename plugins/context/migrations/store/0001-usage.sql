-- The projects whose embeddings and collections a server keeps up to date.
CREATE TABLE howdah.context_projects (project_id text PRIMARY KEY);

-- What has been used, by calendar month (UTC). Amounts are microcredits: `included` came out of the
-- allowance, and `additional` out of credit.
CREATE TABLE howdah.embedding_usage (
  project_id text,
  period timestamptz,
  kind text CHECK (kind IN ('generation', 'query')),
  model_id uuid,
  price bigint,
  model_name text NOT NULL,
  tokens bigint NOT NULL,
  included bigint NOT NULL,
  additional bigint NOT NULL,
  PRIMARY KEY (project_id, period, kind, model_id, price)
);

-- What is set aside for a request until its outcome is known. That of a query with a key stays for
-- a day afterwards, with the vector.
CREATE TABLE howdah.embedding_charges (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  project_id text NOT NULL,
  kind text NOT NULL,
  model_id uuid NOT NULL,
  price bigint NOT NULL,
  model_name text NOT NULL,
  tokens bigint NOT NULL,
  included bigint NOT NULL,
  additional bigint NOT NULL,
  configuration_id uuid,
  query_key text,
  request_hash text,
  vector text,
  settled boolean NOT NULL DEFAULT false,
  held_from timestamptz NOT NULL, -- from then on nobody is waiting for the answer
  created_at timestamptz NOT NULL DEFAULT now(),
  UNIQUE (project_id, query_key)
);
CREATE INDEX ON howdah.embedding_charges (project_id) WHERE NOT settled;
CREATE INDEX ON howdah.embedding_charges (created_at) WHERE settled;
