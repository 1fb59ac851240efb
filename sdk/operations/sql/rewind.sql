-- After a restore: fails what must not go on, with the error $2. $1 is the profile that was restored
-- together with the store. For a store that was not in the backup it is NULL, and then whatever a
-- live host attends to is left alone.
WITH target AS (
  SELECT operation.id,
         -- The restored server knows how that commit ended, so the next host asks it.
         operation.finished_at IS NULL AND NOT (inside AND commit_id IS NOT NULL) AS failing,
         NOT (inside AND commit_id IS NOT NULL) AS closing
  FROM howdah.operations AS operation
  JOIN howdah.described_operations AS described USING (id)
  LEFT JOIN howdah.projects AS project ON project.id = operation.project_id,
  LATERAL (SELECT coalesce(project.profile = $1, false)) AS place (inside)
  WHERE NOT cleaned AND NOT (inside AND contained AND starter IS NULL)
    AND ($1 IS NOT NULL OR described.unattended)
)
UPDATE howdah.operations AS operation
SET rewound = true, cleaned = closing, held = false, claim = claim + 1,
    lease_until = now(), starter_until = now(), updated_at = now(),
    status = CASE WHEN failing THEN 'failed' ELSE status END,
    stage = CASE WHEN failing THEN 'failed' ELSE stage END,
    error = CASE WHEN failing THEN $2 ELSE error END,
    finished_at = CASE WHEN failing THEN now() ELSE finished_at END,
    commit_id = CASE WHEN NOT closing THEN commit_id END,
    checkpoint = NULL
FROM target
WHERE operation.id = target.id
