-- Of every sync, what it takes to guard its source without the store. It only reads, so
-- that it still works when the store cannot be written.
SELECT coalesce(jsonb_object_agg(project_id, jsonb_strip_nulls(to_jsonb(sync))), '{}')::text
FROM (SELECT project_id, secret, mirror, copy_slots, made, restored FROM howdah.syncs) AS sync
