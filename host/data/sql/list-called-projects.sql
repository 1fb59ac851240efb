-- The projects that calls of the tool $2 by $1, a member or a token, may have worked on by $3; the
-- second allows for a time that was rounded down. The trail names the token or the installation,
-- and one of those that has lapsed is known only by its member's name.
WITH call AS (
  SELECT project_id, max(at) AS latest FROM howdah.audit
  WHERE tool = $2 AND outcome IN ('started', 'succeeded')
    AND at <= $3::timestamptz + interval '1 second'
    AND (caller = $1 OR caller IN (SELECT id FROM howdah.tokens WHERE member_id = $1)
         OR caller_name = (SELECT name FROM howdah.members WHERE id = $1))
  GROUP BY project_id
)
SELECT coalesce(json_agg(id ORDER BY position), '[]') AS ids
FROM howdah.projects AS project
WHERE EXISTS (
  SELECT FROM call
  WHERE call.project_id = project.id OR call.project_id IS NULL AND project.created_at <= latest)
