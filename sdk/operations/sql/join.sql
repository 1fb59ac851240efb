-- Gives the unfinished operation of the plugin $2 and the kind $3 on the subject $4 another run. This
-- and end.sql lock the same row, so either that sees the mark or this finds no operation.
UPDATE howdah.operations
SET joined = true
WHERE (project_id, plugin, kind) = ($1, $2, $3) AND subject IS NOT DISTINCT FROM $4
  AND NOT cleaned AND finished_at IS NULL
RETURNING id
