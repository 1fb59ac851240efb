-- $3 is an id, or NULL for the latest.
SELECT *, retry_until < now() AS too_late,
       (SELECT id FROM howdah.operations WHERE retry_of = operation.id) AS retried_as
FROM howdah.described_operations AS operation
WHERE project_id = $1 AND operation_kind = $2
  AND id = coalesce($3, (SELECT id FROM howdah.operations
                         WHERE project_id = $1 AND family = $2
                         ORDER BY position DESC LIMIT 1))
