-- The changes of project $1 before position $3, or only change $4, as seen from database $2.
SELECT change.id, change.position, change.at, change.caller, change.tool, change.outline,
       CASE WHEN change.state = 'unknown' OR undo.state = 'unknown' THEN 'unknown'
            WHEN undo.state = 'committed' THEN 'undone'
            ELSE 'applied' END AS status,
       undo.at AS undone_at, undo.caller AS undone_by, record.expires_at,
       CASE WHEN undo.state = 'committed' THEN 'it has already been undone'
            WHEN undo.state = 'unknown'
              THEN 'its undo was cut off, and the database cannot say whether that committed'
            WHEN change.state = 'unknown'
              THEN 'it was cut off, and the database cannot say whether it committed'
            WHEN change.no_undo IS NOT NULL THEN change.no_undo
            WHEN change.database <> $2 THEN 'it was made in another database at this address'
            WHEN (record.expires_at >= now()) IS NOT TRUE
              THEN 'the time for which its old rows were kept is over' END AS no_undo
FROM howdah.changes AS change
LEFT JOIN howdah.changes AS undo ON undo.undoes = change.id AND undo.state <> 'pending'
LEFT JOIN howdah.change_records AS record ON record.id = change.id
WHERE change.project_id = $1 AND change.undoes IS NULL AND change.state <> 'pending'
  AND change.position < coalesce($3::bigint, 9223372036854775807)
  AND ($4::text IS NULL OR change.id = $4)
ORDER BY change.position DESC
LIMIT 101
