-- The sandboxes of profile $1 that may be copies of a project, and whose password is out.
SELECT id FROM howdah.sandboxes
WHERE profile = $1 AND state = 'ready' AND dump_path IS NULL AND handed_out
  AND (origin IS NULL OR origin -> 'projects' <> '{}')
