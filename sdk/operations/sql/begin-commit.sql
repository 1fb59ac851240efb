-- The row's lock decides between this and a cancellation: whichever comes second finds nothing.
UPDATE howdah.operations
SET commit_id = $3, commit_server_start = $4, result = $5
WHERE id = $1 AND claim = $2 AND status = 'running'
RETURNING id
