SELECT *
FROM howdah.described_operations
WHERE project_id = $1 AND operation_kind = $2
  AND ($3::text IS NULL OR status = $3)
  AND ($4::text IS NULL OR kind = $4)
  AND ($5::text IS NULL OR subject = $5)
  AND position < $6
ORDER BY position DESC
LIMIT $7
