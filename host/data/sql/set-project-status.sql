-- Changes nothing unless the status is still $4. The row lock makes a rival wait and then see it.
UPDATE howdah.projects AS project
SET status = $2, status_reason = $3, updated_at = now(),
    secret = CASE WHEN $2 = 'deleted' THEN '' ELSE project.secret END
FROM (SELECT id, status FROM howdah.live_projects WHERE id = $1 FOR UPDATE) AS live
WHERE project.id = live.id AND live.status = $4
RETURNING project.*
