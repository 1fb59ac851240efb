-- Of every sync, what it takes to guard its source without the store.
SELECT coalesce(jsonb_agg(jsonb_strip_nulls(to_jsonb(sync))), '[]')::text
FROM (SELECT project_id, secret, mirror, copy_slots, made, restored FROM howdah.syncs) AS sync
