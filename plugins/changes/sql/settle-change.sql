-- Notes that change $1 is $2, and returns it unless another has done so first. Once an undo has
-- committed, the old rows are of no more use. A crash may lose all this if the transaction's id
-- holds in every incarnation, and so settles it again.
WITH change AS (
  UPDATE howdah.changes SET state = $2 WHERE id = $1 AND state = 'pending'
  RETURNING undoes, caller_id, incarnation
), spent AS (
  DELETE FROM howdah.change_records WHERE id IN (SELECT undoes FROM change) AND $2 = 'committed'
)
SELECT undoes, caller_id, CASE incarnation WHEN '' THEN set_config('synchronous_commit', 'off', true) END
FROM change
