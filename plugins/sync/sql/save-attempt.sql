-- A new attempt; or with the id $1, the same one again, unless it has been used.
WITH given AS (
  SELECT CASE WHEN $2::text IS NULL THEN 'connection_failed' ELSE 'source_ready' END AS status,
         $2 AS secret, $3::jsonb AS source, $4::jsonb AS checks, $5::jsonb AS accepted
), added AS (
  INSERT INTO howdah.sync_attempts (status, secret, source, checks, accepted)
  SELECT * FROM given WHERE $1::text IS NULL
  RETURNING id
), repeated AS (
  UPDATE howdah.sync_attempts
  SET (status, secret, source, checks, accepted) = (TABLE given), attempt_generation = attempt_generation + 1,
      expires_at = DEFAULT
  WHERE id = $1 AND status <> 'consumed'
  RETURNING id
)
SELECT jsonb_build_object('id', id)::text FROM (TABLE added UNION ALL TABLE repeated) AS saved
