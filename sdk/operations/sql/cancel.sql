-- A live holder is asked to stop. Without one it ends here, with the error $2, and awaits clean-up.
WITH target AS (
  SELECT id, held AND lease_until > now() AS attended
  FROM howdah.operations
  WHERE id = $1 AND finished_at IS NULL AND commit_id IS NULL
  FOR UPDATE
)
UPDATE howdah.operations AS operation
SET status = CASE WHEN attended THEN 'cancel_requested' ELSE 'cancelled' END,
    stage = CASE WHEN attended THEN stage ELSE 'cancelled' END,
    error = CASE WHEN NOT attended THEN $2 END,
    finished_at = CASE WHEN NOT attended THEN now() END,
    claim = CASE WHEN attended THEN claim ELSE claim + 1 END,
    lease_until = CASE WHEN attended THEN lease_until ELSE now() END,
    updated_at = now()
FROM target
WHERE operation.id = target.id
RETURNING attended
