-- The link's own row becomes the session, so only one browser can ever get it.
UPDATE howdah.sign_ins
SET hash = $2, kind = 'session', expires_at = now() + make_interval(secs => $3)
FROM howdah.members
WHERE hash = $1 AND kind = 'link' AND expires_at > now() AND id = member_id AND removed_at IS NULL
RETURNING member_id
