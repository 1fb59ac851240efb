-- For a watch that comes every $1 seconds: all syncs, of which those are due that no other process
-- has just looked at. Attempts lose their URL when they expire.
WITH pace AS (
  SELECT $1::int * interval '1 second' AS round, now() + $1::int * interval '3 seconds' + interval '30 seconds' AS promise
), due AS (
  UPDATE howdah.syncs SET watched_until = promise FROM pace
  WHERE watched_until NOT BETWEEN promise - round / 2 AND promise + round / 2
  RETURNING project_id
), forgotten AS (
  DELETE FROM howdah.sync_attempts WHERE expires_at < now() - interval '30 days'
), expired AS (
  UPDATE howdah.sync_attempts SET secret = NULL
  WHERE secret IS NOT NULL AND expires_at BETWEEN now() - interval '30 days' AND now()
)
SELECT coalesce(jsonb_agg(jsonb_build_object('project_id', project_id, 'secret', secret, 'copy_slots', copy_slots,
                                             'due', project_id IN (TABLE due))), '[]')::text
FROM howdah.syncs
