-- The projects on the managed server were restored together with their history. Any other database
-- has moved on, and one of its changes may have been undone since the backup.
WITH dropped AS (
  DELETE FROM howdah.change_records
  WHERE id IN (
    SELECT id FROM howdah.changes
    WHERE project_id NOT IN (SELECT id FROM howdah.projects WHERE profile = 'local'))
  RETURNING id
)
UPDATE howdah.changes SET no_undo = 'Howdah has been restored from a backup since'
WHERE id IN (SELECT id FROM dropped)
