-- Keeps old rows for $1 days and within $2 bytes, the newest first, and the history for $3 days.
WITH forgotten AS (
  DELETE FROM howdah.changes
  WHERE id IN (
    SELECT id FROM howdah.changes WHERE at < now() - make_interval(days => $3)
    FOR UPDATE SKIP LOCKED)
), weighed AS (
  SELECT id, least(expires_at, at + make_interval(days => $1)) < now() AS expired,
         sum(bytes) OVER (ORDER BY at DESC) > $2::bigint AS crowded_out
  FROM howdah.change_records
  WHERE at >= now() - make_interval(days => $3)
), due AS (
  SELECT id, expired FROM weighed JOIN howdah.changes USING (id)
  WHERE expired OR crowded_out
  FOR UPDATE OF changes SKIP LOCKED
), dropped AS (
  DELETE FROM howdah.change_records WHERE id IN (SELECT id FROM due)
)
UPDATE howdah.changes AS change
SET no_undo = CASE WHEN expired THEN 'the time for which its old rows were kept is over'
                   ELSE 'its old rows had to make room for those of later changes' END
FROM due
WHERE change.id = due.id
