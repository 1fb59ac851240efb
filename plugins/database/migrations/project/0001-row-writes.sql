-- An idempotency key and its result, written in the same transaction as the row.
CREATE TABLE howdah.row_writes (
  key text PRIMARY KEY,
  request_hash text NOT NULL,
  result text,
  expires_at timestamptz NOT NULL
);
CREATE INDEX ON howdah.row_writes (expires_at);
