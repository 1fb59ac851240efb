-- The history. A row is written just before the commit in the project's database. An undo is a row
-- too, so that it is settled and replayed in the same way.
CREATE TABLE howdah.changes (
  id text PRIMARY KEY,
  position bigint GENERATED ALWAYS AS IDENTITY,
  project_id text NOT NULL,
  database text NOT NULL, -- the server's and the database's identity, which a URL does not settle
  at timestamptz NOT NULL DEFAULT now(),
  caller text NOT NULL,
  caller_id text,
  tool text NOT NULL,
  key text,
  request_hash text, -- sealed, and like the result kept for a day
  result text, -- sealed
  outline json NOT NULL, -- names and counts, but no value
  undoes text UNIQUE REFERENCES howdah.changes ON DELETE CASCADE,
  aliases text, -- sealed: for an undo, the fingerprints of the rows that triggers altered
  no_undo text, -- why the old rows are not kept
  state text NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'committed', 'unknown')),
  transaction_id text NOT NULL,
  incarnation text NOT NULL
);
CREATE INDEX ON howdah.changes (project_id, position);
CREATE INDEX ON howdah.changes (project_id, key);
CREATE INDEX ON howdah.changes (project_id) WHERE state = 'pending';
CREATE INDEX ON howdah.changes (at);
CREATE INDEX ON howdah.changes (at) WHERE result IS NOT NULL;
CREATE INDEX ON howdah.changes (at) WHERE aliases IS NOT NULL;

-- What an undo needs.
CREATE TABLE howdah.change_records (
  id text PRIMARY KEY REFERENCES howdah.changes ON DELETE CASCADE,
  at timestamptz NOT NULL DEFAULT now(),
  expires_at timestamptz NOT NULL,
  bytes bigint NOT NULL,
  body text NOT NULL -- sealed
);
-- Trying to compress what is encrypted only costs time.
ALTER TABLE howdah.change_records ALTER body SET STORAGE EXTERNAL;

-- A trigger, since the process that deletes a project need not have this plugin.
CREATE FUNCTION howdah.forget_changes() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM howdah.changes WHERE project_id = NEW.id;
  RETURN NULL;
END
$$;
CREATE TRIGGER forget_changes AFTER UPDATE OF status ON howdah.projects
  FOR EACH ROW WHEN (NEW.status = 'deleted') EXECUTE FUNCTION howdah.forget_changes();
