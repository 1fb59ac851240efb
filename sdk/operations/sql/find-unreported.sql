-- An operation of the project $1, plugin $2, kind $3, subject $4 and family $5 that has succeeded
-- without its command living to say so.
SELECT id FROM howdah.operations
WHERE project_id = $1 AND family = $5 AND (plugin, kind, subject) = ($2, $3, $4)
  AND status = 'succeeded' AND starter IS NOT NULL AND finished_at > now() - interval '1 day'
