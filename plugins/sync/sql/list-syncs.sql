-- Of every sync, what it takes to guard its source without the store. On the way, attempts that
-- have expired lose their URL.
WITH forgotten AS (
  DELETE FROM howdah.sync_attempts WHERE expires_at < now() - interval '30 days'
), expired AS (
  UPDATE howdah.sync_attempts SET secret = NULL
  WHERE secret IS NOT NULL AND expires_at BETWEEN now() - interval '30 days' AND now()
)
SELECT coalesce(jsonb_object_agg(project_id, jsonb_strip_nulls(to_jsonb(sync))), '{}')::text
FROM (SELECT project_id, secret, mirror, copy_slots, made, restored FROM howdah.syncs) AS sync
