SELECT at, request_id, caller, caller_name, tool, project_id, outcome, code, reason, approval_id
FROM (
  SELECT * FROM howdah.audit
  WHERE ($2::text IS NULL OR project_id = $2
         OR project_id IN (SELECT id FROM howdah.projects WHERE name = $2))
    AND ($3::text IS NULL OR $3 IN (caller, caller_name))
    AND ($4::text IS NULL OR outcome = $4)
    AND ($5::timestamptz IS NULL OR at >= $5)
  ORDER BY position DESC
  LIMIT $1
) AS latest
ORDER BY position
