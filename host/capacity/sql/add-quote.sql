-- An expired quote stays for a week, so that its user learns that it expired.
WITH forgotten AS (
  DELETE FROM howdah.quotes
  WHERE id IN (
    SELECT id FROM howdah.quotes
    WHERE bought_at IS NULL AND expires_at < now() - interval '7 days'
    LIMIT 100 FOR UPDATE SKIP LOCKED)
)
INSERT INTO howdah.quotes (project_id, plan, storage_mib, context_capacity, graph_capacity,
                           monthly_cents, due_cents, currency, expires_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, now() + make_interval(secs => $9))
RETURNING *
