WITH expired AS (
  DELETE FROM howdah.row_intents
  WHERE (project_id, key) IN (
    SELECT project_id, key FROM howdah.row_intents
    WHERE expires_at < now() AND (project_id, key) <> ($1, $2)
    LIMIT 20 FOR UPDATE SKIP LOCKED)
)
INSERT INTO howdah.row_intents
  (project_id, key, request_hash, result, transaction_id, incarnation, expires_at)
VALUES ($1, $2, $3, $4, $5, $6, now() + interval '24 hours')
ON CONFLICT (project_id, key) DO UPDATE
  SET request_hash = excluded.request_hash, result = excluded.result,
      transaction_id = excluded.transaction_id, incarnation = excluded.incarnation,
      expires_at = excluded.expires_at
