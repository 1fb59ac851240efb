CREATE TABLE howdah.sync_attempts (
  id text PRIMARY KEY DEFAULT 'pf' || left(replace(gen_random_uuid()::text, '-', ''), 22),
  status text NOT NULL CHECK (status IN ('source_ready', 'connection_failed', 'consumed')),
  attempt_generation integer NOT NULL DEFAULT 1,
  selection_generation integer NOT NULL DEFAULT 0,
  secret text, -- the source's URL, sealed; kept only while the attempt can use it
  source jsonb NOT NULL,
  checks jsonb NOT NULL,
  selection jsonb NOT NULL DEFAULT '[]',
  project_id text,
  expires_at timestamptz NOT NULL DEFAULT now() + interval '24 hours'
);

-- What is wanted, and what cannot be observed. The rest is read from the two servers each time.
CREATE TABLE howdah.syncs (
  project_id text PRIMARY KEY,
  profile text NOT NULL,
  secret text NOT NULL,
  source jsonb NOT NULL,
  desired_state text NOT NULL DEFAULT 'running' CHECK (desired_state IN ('running', 'paused')),
  generation integer NOT NULL DEFAULT 1,
  -- The number of the snapshot that is wanted, of the last that was begun, and of the last that ended.
  wanted integer NOT NULL DEFAULT 1,
  begun integer NOT NULL DEFAULT 0,
  copied integer NOT NULL DEFAULT 0,
  mirror jsonb NOT NULL, -- the source's tables, as far as the project's follow them
  chores jsonb NOT NULL DEFAULT '[]', -- what must wait until the stream has passed some position
  copy_slots text, -- matches the slots that PostgreSQL makes while it copies
  progress jsonb NOT NULL DEFAULT '{}', -- as of the last look
  failure jsonb, -- one that stops the sync until somebody acts
  watched_until timestamptz NOT NULL DEFAULT '-infinity'
);
