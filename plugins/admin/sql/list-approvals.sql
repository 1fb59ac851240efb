SELECT approval.id, approval.status, caller, caller_name, tool, project_id,
       project.name AS project_name, class AS confirmation_class, particulars,
       approval.created_at, expires_at
FROM howdah.approvals AS approval
JOIN howdah.proposals USING (digest)
LEFT JOIN howdah.projects AS project ON project.id = project_id
WHERE expires_at > now() AND CASE WHEN $1::text IS NULL THEN approval.status = 'pending'
                                  ELSE $1 IN (approval.id, digest) END
ORDER BY approval.created_at
