-- With $2, the operation $1 takes the place of the earlier ones on its subject.
WITH latest AS (
  UPDATE howdah.operations SET cleaned = true, held = false WHERE id = $1
  RETURNING project_id, family, subject, position
)
DELETE FROM howdah.operations AS earlier
USING latest
WHERE $2 AND (earlier.project_id, earlier.family, earlier.subject) = (latest.project_id, latest.family, latest.subject)
  AND earlier.position < latest.position AND cleaned AND finished_at < now() - interval '1 minute'
