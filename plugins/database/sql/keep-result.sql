WITH expired AS (
  DELETE FROM howdah.row_writes
  WHERE key IN (
    SELECT key FROM howdah.row_writes WHERE expires_at < now() LIMIT 20 FOR UPDATE SKIP LOCKED)
)
UPDATE howdah.row_writes SET result = $2 WHERE key = $1
