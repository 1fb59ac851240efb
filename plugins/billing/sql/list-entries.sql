SELECT at, kind, microcredits AS amount_microcredits, project_id, note
FROM howdah.ledger
WHERE $1::text IS NULL OR project_id = $1
ORDER BY position DESC
LIMIT 20
