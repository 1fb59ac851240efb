-- For a watch that comes every $1 seconds: those of the projects in the JSON array $2 that no other
-- process has just observed. On the way, attempts that have expired lose their URL.
WITH pace AS (
  SELECT $1::int * interval '1 second' AS round, now() + $1::int * interval '3 seconds' + interval '30 seconds' AS promise
), claimed AS (
  UPDATE howdah.syncs SET watched_until = promise FROM pace
  WHERE $2::jsonb ? project_id AND watched_until NOT BETWEEN promise - round / 2 AND promise + round / 2
  RETURNING project_id
), forgotten AS (
  DELETE FROM howdah.sync_attempts WHERE expires_at < now() - interval '30 days'
), expired AS (
  UPDATE howdah.sync_attempts SET secret = NULL
  WHERE secret IS NOT NULL AND expires_at BETWEEN now() - interval '30 days' AND now()
)
SELECT coalesce(jsonb_agg(project_id), '[]')::text FROM claimed
