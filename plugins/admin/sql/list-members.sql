-- All of them, or the one whose id or name is $1.
SELECT id, name, email, role, projects IS NULL AS all_projects,
       CASE WHEN projects IS NOT NULL THEN ARRAY(SELECT id FROM howdah.live_projects
                                                 WHERE id = ANY (projects) ORDER BY position)
       END AS projects,
       created_at
FROM howdah.members
WHERE removed_at IS NULL AND ($1::text IS NULL OR id = $1 OR lower(name) = lower($1))
ORDER BY id = $1 DESC, created_at
