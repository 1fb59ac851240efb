-- What a process with the plugins $1 and the home $2 could take up, with each project's first
-- operation before any project's second. $3 is the ids that a command attends to, or NULL for all.
-- $4 is the project that the process is fixed to, which alone need not be recorded, and $5 its id.
SELECT operation.id, project_id, plugin, kind, only_ending
FROM howdah.operations AS operation
LEFT JOIN howdah.projects AS project ON project.id = project_id,
LATERAL (SELECT operation.status NOT IN ('queued', 'running')
                OR coalesce(project.status IN ('deleting', 'deleted'), false)) AS e (only_ending)
WHERE NOT cleaned
  AND plugin || ' ' || kind = ANY (string_to_array($1, E'\n'))
  AND (home IS NULL OR home = $2)
  AND ($3::text IS NULL OR operation.id = ANY (string_to_array($3, ',')::uuid[]))
  AND coalesce(project_id = $4, project.id IS NOT NULL)
  AND (lease_until <= now() OR ($3 IS NOT NULL AND claim = 0))
  AND (starter IS NULL OR starter = $5 OR starter_until <= now()
       OR operation.status NOT IN ('queued', 'running'))
  AND (only_ending OR project.id IS NULL OR project.status IN ('ready', 'syncing', 'read_only'))
ORDER BY only_ending DESC,
         row_number() OVER (PARTITION BY project_id, only_ending ORDER BY operation.position),
         operation.position
LIMIT 200
