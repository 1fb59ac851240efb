-- The groups of project $1, whose database is at $2: the array $3, those that it has had, and those
-- of deleted projects on the same database.
WITH held AS (
  SELECT json_array_elements_text($3) AS name
  UNION
  SELECT name FROM howdah.mask_groups
  WHERE project_id = $1
     OR place = $2 AND project_id IN (SELECT id FROM howdah.projects WHERE status = 'deleted')
), noted AS (
  INSERT INTO howdah.mask_groups (project_id, name, place)
  SELECT $1, name, $2 FROM held ORDER BY name
  ON CONFLICT DO NOTHING
)
TABLE held
