-- For projects that cannot hold howdah.row_writes: written just before the row's commit.
CREATE TABLE howdah.row_intents (
  project_id text,
  key text,
  request_hash text NOT NULL,
  result text NOT NULL,
  transaction_id text, -- NULL once the commit is known to have happened
  incarnation text NOT NULL,
  expires_at timestamptz NOT NULL,
  PRIMARY KEY (project_id, key)
);
CREATE INDEX ON howdah.row_intents (expires_at);
