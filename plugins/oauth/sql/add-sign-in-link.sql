WITH lapsed AS (DELETE FROM howdah.sign_ins WHERE expires_at < now())
INSERT INTO howdah.sign_ins (hash, kind, member_id, expires_at, made_by)
VALUES ($1, 'link', $2, now() + make_interval(mins => $3), $4)
RETURNING expires_at
