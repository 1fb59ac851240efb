-- The record of change $1, and then the aliases that undos have left since, in their order.
SELECT 0 AS position, body AS sealed FROM howdah.change_records WHERE id = $1
UNION ALL
SELECT undo.position, undo.aliases
FROM howdah.changes AS change
JOIN howdah.change_records USING (id)
JOIN howdah.changes AS undo ON undo.project_id = change.project_id AND undo.position > change.position
WHERE change.id = $1 AND undo.aliases IS NOT NULL AND undo.state = 'committed'
ORDER BY position
