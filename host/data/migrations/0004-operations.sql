-- Work that outlasts its call. JSON is kept as text, since PostgreSQL never looks inside it.
CREATE TABLE howdah.operations (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  position bigint GENERATED ALWAYS AS IDENTITY,
  project_id text NOT NULL, -- no reference: a process may serve a database that is not recorded
  plugin text NOT NULL,
  family text NOT NULL,
  kind text NOT NULL,
  subject text,
  home text, -- the only home whose processes may run it, or NULL for any
  parameters text NOT NULL,
  first_details text NOT NULL, -- what a retry starts with

  status text NOT NULL DEFAULT 'queued' CHECK (status IN (
    'queued', 'running', 'cancel_requested', 'succeeded', 'failed', 'cancelled')),
  stage text NOT NULL DEFAULT 'queued',
  processed_units bigint NOT NULL DEFAULT 0,
  total_units bigint,
  details text NOT NULL,
  checkpoint text,
  result text,
  error text,

  attempts integer NOT NULL, -- with those of the operations that it retries
  attempt_limit integer NOT NULL,
  retries integer NOT NULL,
  retry_of uuid UNIQUE,
  retry_until timestamptz NOT NULL,

  -- The fencing token: each claim raises it, and a holder's every write names its own.
  claim integer NOT NULL DEFAULT 0,
  held boolean NOT NULL DEFAULT false,
  lease_until timestamptz NOT NULL, -- when it is not held, the time before which it must wait
  -- The project's transaction that completes it, from just before its COMMIT.
  commit_id text,
  commit_server_start text,
  cleaned boolean NOT NULL DEFAULT false,

  created_at timestamptz NOT NULL DEFAULT now(),
  started_at timestamptz,
  finished_at timestamptz,
  updated_at timestamptz NOT NULL DEFAULT now(),
  CHECK ((finished_at IS NOT NULL) = (status IN ('succeeded', 'failed', 'cancelled')))
) WITH (fillfactor = 70); -- so that heartbeats stay on their page and touch no index
CREATE INDEX ON howdah.operations (project_id, family, position);
CREATE INDEX ON howdah.operations (project_id) WHERE NOT cleaned;
CREATE INDEX ON howdah.operations (finished_at) WHERE cleaned;

-- What descriptions are made from. It leaves out the parameters, which may be large.
CREATE VIEW howdah.described_operations AS
SELECT id, position, project_id, family AS operation_kind, kind, subject, status, stage,
       processed_units, total_units, details, error, attempts, retries, retry_of, retry_until,
       CASE WHEN status = 'succeeded' THEN result END AS result,
       created_at, started_at, finished_at, updated_at,
       commit_id IS NOT NULL AS committing,
       CASE WHEN finished_at IS NOT NULL THEN false
            WHEN held THEN lease_until < now()
            -- A host with a free worker would have taken it by now, and a busy one holds a lease.
            ELSE lease_until < now() - interval '5 seconds' AND NOT EXISTS (
              SELECT FROM howdah.operations AS other
              WHERE NOT other.cleaned AND other.held AND other.lease_until > now())
       END AS unattended
FROM howdah.operations;
