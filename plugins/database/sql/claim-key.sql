-- Returns a row if the key is ours to use. It waits for another transaction that has the key.
INSERT INTO howdah.row_writes AS earlier (key, request_hash, expires_at)
VALUES ($1, $2, now() + interval '24 hours')
ON CONFLICT (key) DO UPDATE
  SET request_hash = excluded.request_hash, result = NULL, expires_at = excluded.expires_at
  WHERE earlier.expires_at < now()
RETURNING key
