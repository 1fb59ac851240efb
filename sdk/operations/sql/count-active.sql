-- One whose starter has gone will not run again, so it takes up no room.
SELECT count(*) FILTER (WHERE starter IS NULL OR greatest(starter_until, lease_until) > now()),
       min(id::text) FILTER (WHERE subject IS NOT DISTINCT FROM $3) AS rival
FROM howdah.operations
WHERE project_id = $1 AND family = $2 AND NOT cleaned AND finished_at IS NULL
