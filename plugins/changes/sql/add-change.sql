-- $15 is the sealed record, if there is one, to be kept until $16.
WITH change AS (
  INSERT INTO howdah.changes (id, project_id, database, caller, tool, key, request_hash, result,
                              outline, undoes, aliases, no_undo, transaction_id, incarnation, caller_id)
  VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $17)
  RETURNING id, CASE current_setting('synchronous_commit')
                  WHEN 'off' THEN set_config('synchronous_commit', 'local', true) END AS durable
)
INSERT INTO howdah.change_records (id, expires_at, bytes, body)
SELECT id, $16::timestamptz, octet_length($15::text), $15 FROM change WHERE $15::text IS NOT NULL
