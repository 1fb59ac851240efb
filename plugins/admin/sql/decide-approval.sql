-- A decision is final, and commits together with its record in the audit trail.
WITH decided AS (
  UPDATE howdah.approvals AS approval SET status = $2, decided_by = $4
  FROM howdah.proposals AS proposal
  WHERE approval.id = $1 AND status = 'pending'
    AND proposal.digest = approval.digest AND expires_at > now()
  RETURNING approval.*
)
INSERT INTO howdah.audit (request_id, caller, caller_name, tool, project_id, outcome, approval_id)
SELECT $3, $4, $5, tool, project_id, status, id FROM decided
