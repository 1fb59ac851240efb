-- Those whose id or name is $1, with the id first; or without $1, the owners.
SELECT id, name, email, role, projects IS NULL AS all_projects,
       CASE WHEN projects IS NOT NULL THEN ARRAY(SELECT id FROM howdah.live_projects
                                                 WHERE id = ANY (projects) ORDER BY position)
       END AS projects,
       created_at
FROM howdah.members
WHERE removed_at IS NULL
  AND CASE WHEN $1::text IS NULL THEN role = 'owner' ELSE id = $1 OR lower(name) = lower($1) END
ORDER BY id = $1 DESC
