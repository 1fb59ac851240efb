CREATE TABLE howdah.members (
  id text PRIMARY KEY,
  name text NOT NULL,
  email text,
  role text NOT NULL CHECK (role IN ('owner', 'admin', 'developer', 'viewer')),
  projects text[], -- NULL for all, now and later
  created_at timestamptz NOT NULL DEFAULT now(),
  removed_at timestamptz
);
CREATE UNIQUE INDEX members_name_key ON howdah.members (lower(name)) WHERE removed_at IS NULL;

-- A member's token that has no role of its own follows the member's.
ALTER TABLE howdah.tokens
  ADD member_id text REFERENCES howdah.members,
  ALTER role DROP NOT NULL,
  ADD CHECK (role IS NOT NULL OR member_id IS NOT NULL);

-- One-time links, and the browser sessions that they open.
CREATE TABLE howdah.sign_ins (
  hash text PRIMARY KEY,
  kind text NOT NULL CHECK (kind IN ('link', 'session')),
  member_id text NOT NULL REFERENCES howdah.members,
  expires_at timestamptz NOT NULL
);

-- What a member has allowed an OAuth client to do.
CREATE TABLE howdah.installations (
  id text PRIMARY KEY,
  member_id text NOT NULL REFERENCES howdah.members,
  client_id text NOT NULL,
  client_name text NOT NULL,
  parameters text, -- the approved URL's query, in one spelling; NULL until the client shows it
  projects text[], -- NULL for all of the member's
  features text[] NOT NULL,
  scopes text[] NOT NULL,
  read_only boolean NOT NULL,

  code_hash text NOT NULL UNIQUE,
  code_challenge text NOT NULL,
  redirect_uri text NOT NULL,
  -- Each refresh token begins with its family's secret, so a used one is known without being kept.
  family_hash text UNIQUE,
  refresh_hash text, -- NULL until the code is exchanged
  refreshed_at timestamptz,

  created_at timestamptz NOT NULL DEFAULT now(),
  expires_at timestamptz NOT NULL, -- of the code, and then of the latest refresh token
  revoked_at timestamptz
);

CREATE TABLE howdah.access_tokens (
  hash text PRIMARY KEY,
  installation_id text NOT NULL REFERENCES howdah.installations ON DELETE CASCADE,
  expires_at timestamptz NOT NULL
);
CREATE INDEX ON howdah.access_tokens (installation_id);

-- For each row, so that a refresh, or a request that changes nothing, empties nobody's cache.
CREATE TRIGGER advance_access_epoch AFTER UPDATE OR DELETE ON howdah.members
  FOR EACH ROW EXECUTE FUNCTION howdah.advance_access_epoch();
CREATE TRIGGER advance_access_epoch
  AFTER UPDATE OF parameters, projects, features, scopes, read_only, revoked_at OR DELETE
  ON howdah.installations
  FOR EACH ROW EXECUTE FUNCTION howdah.advance_access_epoch();
