-- Notes that change $1 is $2. Once an undo has committed, the old rows are of no more use. A crash
-- may lose all this if the transaction's id holds in every incarnation, and so settles it again.
WITH change AS (
  UPDATE howdah.changes SET state = $2 WHERE id = $1 AND state = 'pending' RETURNING undoes
), spent AS (
  DELETE FROM howdah.change_records WHERE id IN (SELECT undoes FROM change)
)
SELECT set_config('synchronous_commit', 'off', true)
FROM howdah.changes WHERE id = $1 AND incarnation = ''
