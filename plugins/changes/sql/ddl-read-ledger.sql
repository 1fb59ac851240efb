-- Follows a WITH clause, in which `entry` is all the ledgers together.
SELECT name, checksum, state = 'applied' AS applied, applied_by,
       to_char(latest.applied_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"') AS applied_at,
       progress ->> 'done' AS done, progress ->> 'done_hash' AS done_hash,
       progress ->> 'doubt_hash' AS doubt_hash, progress ->> 'indexes' AS indexes
FROM (
  SELECT DISTINCT ON (name) * FROM entry
  WHERE (name, checksum, applied_at, applied_by) IS NOT NULL
  ORDER BY name, state = 'applied' DESC, applied_at DESC
) AS latest
ORDER BY latest.applied_at, name
