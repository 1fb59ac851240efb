-- A restored database has new tables under the old names, and in an attached one a change may have
-- been undone since the backup. Nor do the ids of transactions mean anything now.
WITH dropped AS (
  DELETE FROM howdah.change_records RETURNING id
)
UPDATE howdah.changes
SET no_undo = coalesce(no_undo, 'Howdah has been restored from a backup since'),
    state = CASE state WHEN 'pending' THEN 'unknown' ELSE state END
WHERE state = 'pending' OR id IN (SELECT id FROM dropped)
