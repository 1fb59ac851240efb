-- Turns the attempt $1, at the selection generation $2 and the attempt generation $6, into the sync of the project $3.
WITH used AS (
  UPDATE howdah.sync_attempts AS attempt SET status = 'consumed', project_id = $3, secret = NULL
  FROM (SELECT * FROM howdah.sync_attempts WHERE id = $1 FOR UPDATE) AS before
  WHERE attempt.id = before.id AND before.selection_generation = $2 AND before.attempt_generation = $6
    AND before.secret IS NOT NULL
  RETURNING before.secret, before.source, before.accepted
)
INSERT INTO howdah.syncs (project_id, profile, secret, source, accepted, mirror)
SELECT $3, $4, secret, source, accepted, $5 FROM used
RETURNING '[1]'
