-- A member ($7) or an installation ($8) that is limited to some projects gains the one it makes.
WITH project AS (
  INSERT INTO howdah.projects (id, name, mode, status, profile, secret)
  VALUES ($1, $2, $3, $4, $5, $6)
  ON CONFLICT DO NOTHING
  RETURNING *
), member AS (
  UPDATE howdah.members SET projects = projects || $1::text
  WHERE id = $7 AND projects IS NOT NULL AND EXISTS (TABLE project)
), installation AS (
  UPDATE howdah.installations SET projects = projects || $1::text
  WHERE id = $8 AND projects IS NOT NULL AND EXISTS (TABLE project)
)
TABLE project
