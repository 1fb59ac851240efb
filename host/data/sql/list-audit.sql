SELECT at, request_id, caller, tool, project_id, outcome, code
FROM (SELECT * FROM howdah.audit ORDER BY position DESC LIMIT $1) AS latest
ORDER BY position
