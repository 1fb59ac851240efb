-- One row. Hosts cache tokens and projects until access_epoch moves.
CREATE TABLE howdah.state (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  access_epoch bigint NOT NULL DEFAULT 1,
  key_fingerprint text
);
INSERT INTO howdah.state DEFAULT VALUES;

CREATE TABLE howdah.projects (
  id text PRIMARY KEY,
  position bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
  name text NOT NULL,
  mode text NOT NULL CHECK (mode IN ('standard', 'synced')),
  status text NOT NULL CHECK (status IN (
    'provisioning', 'syncing', 'ready', 'failed', 'deleting', 'deleted', 'suspended', 'read_only')),
  status_reason text,
  profile text, -- NULL for an attached database
  secret text NOT NULL, -- sealed: the role's password, or an attached database's URL
  created_at timestamptz NOT NULL DEFAULT now(),
  updated_at timestamptz NOT NULL DEFAULT now()
);
CREATE UNIQUE INDEX projects_name_key ON howdah.projects (name) WHERE status <> 'deleted';

-- Provisioning takes a second or so. After two minutes, the process that began it has died.
CREATE VIEW howdah.live_projects AS
SELECT id, position, name, mode, profile, secret, created_at,
       CASE WHEN abandoned THEN 'failed' ELSE status END AS status,
       CASE WHEN abandoned THEN 'provisioning was interrupted' ELSE status_reason END
         AS status_reason
FROM howdah.projects,
     LATERAL (SELECT status = 'provisioning' AND updated_at < now() - interval '2 minutes')
       AS check_age (abandoned)
WHERE status <> 'deleted';

CREATE TABLE howdah.tokens (
  id text PRIMARY KEY,
  hash text NOT NULL UNIQUE,
  name text NOT NULL,
  role text NOT NULL CHECK (role IN ('owner', 'admin', 'developer', 'viewer')),
  scopes text[], -- NULL for all that the role allows
  project_id text REFERENCES howdah.projects,
  read_only boolean NOT NULL,
  derived boolean NOT NULL, -- from the key file and the id, so that setup can show it again
  created_at timestamptz NOT NULL DEFAULT now(),
  revoked_at timestamptz
);

CREATE FUNCTION howdah.advance_access_epoch() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  UPDATE howdah.state SET access_epoch = access_epoch + 1;
  RETURN NULL;
END
$$;
-- Absence is never cached, so an insert need not move the epoch.
CREATE TRIGGER advance_access_epoch AFTER UPDATE OR DELETE OR TRUNCATE ON howdah.projects
  EXECUTE FUNCTION howdah.advance_access_epoch();
CREATE TRIGGER advance_access_epoch AFTER UPDATE OR DELETE OR TRUNCATE ON howdah.tokens
  EXECUTE FUNCTION howdah.advance_access_epoch();

CREATE TABLE howdah.proposals (
  digest text PRIMARY KEY,
  binding text NOT NULL, -- a keyed hash of caller, tool, project and arguments
  expires_at timestamptz NOT NULL
);
CREATE INDEX ON howdah.proposals (expires_at);

-- A call that must run once, known by its idempotency key or else by its digest.
CREATE TABLE howdah.executions (
  id text PRIMARY KEY,
  binding text NOT NULL,
  result text, -- NULL while it runs, and for good if its process died
  lease_until timestamptz NOT NULL,
  expires_at timestamptz NOT NULL
);
CREATE INDEX ON howdah.executions (expires_at);

CREATE TABLE howdah.audit (
  position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  at timestamptz NOT NULL DEFAULT now(),
  request_id text NOT NULL,
  caller text NOT NULL,
  tool text NOT NULL,
  project_id text,
  outcome text NOT NULL,
  code text
);
