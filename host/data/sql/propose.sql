-- With an approval's id in $3, a person must approve it. The rest describes it to them.
WITH expired AS (
  DELETE FROM howdah.proposals
  WHERE digest IN (
    SELECT digest FROM howdah.proposals WHERE expires_at < now() LIMIT 100 FOR UPDATE SKIP LOCKED)
), proposal AS (
  INSERT INTO howdah.proposals (digest, binding, expires_at)
  VALUES ($1, $2, now() + interval '15 minutes')
  RETURNING digest, expires_at
), approval AS (
  INSERT INTO howdah.approvals
    (id, digest, caller, caller_name, tool, project_id, class, particulars)
  SELECT $3, digest, $4, $5, $6, $7, $8, $9 FROM proposal WHERE $3::text IS NOT NULL
  RETURNING id, status
)
SELECT digest, expires_at, approval.id AS approval_id, approval.status
FROM proposal LEFT JOIN approval ON true
