SELECT id, name, role
FROM howdah.sign_ins
JOIN howdah.members ON id = member_id
WHERE hash = $1 AND kind = $2 AND expires_at > now() AND removed_at IS NULL
