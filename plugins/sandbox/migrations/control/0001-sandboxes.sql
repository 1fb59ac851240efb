-- Every database and role that the plugin has made on this server. A row is committed together
-- with its roles and before its database, and is deleted together with its roles and after it.
CREATE TABLE howdah.sandboxes (
  id text PRIMARY KEY,
  profile text NOT NULL,
  state text NOT NULL DEFAULT 'making' CHECK (state IN ('making', 'ready', 'dropping')),
  database_name text NOT NULL UNIQUE,
  role_name text NOT NULL,
  sealed_password text NOT NULL,
  -- Who made it over HTTP.
  caller text,
  owner text,
  purpose text,
  labels jsonb NOT NULL,
  -- For a template database: the dump that it holds, and that file's size and time.
  dump_path text,
  dump_stamp text,
  created_at timestamptz NOT NULL DEFAULT now(),
  expires_at timestamptz NOT NULL
);

CREATE TABLE howdah.snapshots (
  sandbox_id text REFERENCES howdah.sandboxes ON DELETE CASCADE,
  name text COLLATE "C",
  summary json NOT NULL,
  digest json NOT NULL,
  PRIMARY KEY (sandbox_id, name)
);
