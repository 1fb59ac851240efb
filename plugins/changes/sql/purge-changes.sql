-- Keeps old rows for $1 days and within $2 bytes, the newest first, and the history for $3 days.
-- What answers a repeated call is kept for a day.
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
), cleared AS (
  UPDATE howdah.changes
  SET key = NULL, request_hash = NULL, result = NULL,
      aliases = CASE WHEN at >= now() - make_interval(days => $1) THEN aliases END
  WHERE id IN (
    SELECT id FROM howdah.changes
    WHERE (result IS NOT NULL AND at < now() - interval '24 hours'
           OR aliases IS NOT NULL AND at < now() - make_interval(days => $1))
      -- One statement can write a row only once.
      AND at >= now() - make_interval(days => $3) AND id NOT IN (SELECT id FROM due)
    FOR UPDATE SKIP LOCKED)
)
UPDATE howdah.changes AS change
SET no_undo = CASE WHEN expired THEN 'the time for which its old rows were kept is over'
                   ELSE 'its old rows had to make room for those of later changes' END
FROM due
WHERE change.id = due.id
