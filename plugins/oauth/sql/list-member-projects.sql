-- Those that member $1 reaches; with $2, only that one.
SELECT project.id, project.name
FROM howdah.live_projects AS project, howdah.members AS member
WHERE member.id = $1 AND (member.projects IS NULL OR project.id = ANY (member.projects))
  AND project.id = coalesce($2, project.id)
ORDER BY project.position
