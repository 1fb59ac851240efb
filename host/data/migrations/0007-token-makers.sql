-- A token has no more than its maker has, and ends with them, unless it is a service's.
ALTER TABLE howdah.tokens
  ADD made_by text, -- a member's id, 'local' for the server's own user, or NULL if it is not known
  ADD service boolean NOT NULL DEFAULT false;
ALTER TABLE howdah.sign_ins ADD made_by text;
ALTER TABLE howdah.approvals ADD decided_by text;

-- When a refresh token was last exchanged for another.
ALTER TABLE howdah.installations ADD rotated_at timestamptz;

-- For what is older than these columns, the audit trail knows who it was.
UPDATE howdah.tokens AS token SET made_by = audit.caller
FROM howdah.audit
WHERE audit.tool = 'token create ' || token.id AND audit.outcome = 'succeeded';

UPDATE howdah.approvals AS approval SET decided_by = audit.caller
FROM howdah.audit
WHERE audit.approval_id = approval.id AND audit.outcome = 'approved';

-- A link lasts 15 minutes, and its record was written just after it.
UPDATE howdah.sign_ins AS link
SET made_by = (SELECT caller FROM howdah.audit
               WHERE tool = 'login ' || link.member_id
                 AND at >= link.expires_at - interval '15 minutes'
               ORDER BY at
               LIMIT 1)
WHERE kind = 'link' AND expires_at > now();

-- A link or an approval that has not been used goes when its giver could not give it again.
CREATE FUNCTION howdah.withdraw_unused_grants() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  DELETE FROM howdah.sign_ins AS link
  USING howdah.members AS giver
  WHERE link.kind = 'link' AND giver.id = link.made_by AND giver.id <> link.member_id
    AND (giver.removed_at IS NOT NULL OR giver.projects IS NOT NULL OR giver.role <> 'owner');

  DELETE FROM howdah.proposals AS proposal
  USING howdah.approvals AS approval, howdah.members AS giver
  WHERE approval.digest = proposal.digest AND approval.status = 'approved'
    AND giver.id = approval.decided_by
    AND (giver.removed_at IS NOT NULL OR giver.projects IS NOT NULL
         OR giver.role NOT IN ('owner', 'admin'));
  RETURN NULL;
END
$$;
CREATE TRIGGER withdraw_unused_grants AFTER UPDATE ON howdah.members
  EXECUTE FUNCTION howdah.withdraw_unused_grants();

-- The trigger is for the statement, so this runs it for those who have already gone.
UPDATE howdah.members SET role = role WHERE false;
