WITH expired AS (
  DELETE FROM howdah.proposals
  WHERE digest IN (
    SELECT digest FROM howdah.proposals WHERE expires_at < now() LIMIT 100 FOR UPDATE SKIP LOCKED)
)
INSERT INTO howdah.proposals (digest, binding, expires_at)
VALUES ($1, $2, now() + interval '15 minutes')
RETURNING expires_at
