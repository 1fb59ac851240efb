-- Gives its project what the quote $1 describes. A month that is under way keeps its end.
WITH quote AS (
  UPDATE howdah.quotes SET bought_at = now() WHERE id = $1 RETURNING *
)
INSERT INTO howdah.subscriptions AS old (project_id, plan, storage_mib, context_capacity,
                                         graph_capacity, monthly_cents, paid_cents, paid_until)
SELECT project_id, plan, storage_mib, context_capacity, graph_capacity, monthly_cents, due_cents,
       now() + interval '1 month'
FROM quote
ON CONFLICT (project_id) DO UPDATE
  SET plan = excluded.plan, storage_mib = excluded.storage_mib,
      context_capacity = excluded.context_capacity, graph_capacity = excluded.graph_capacity,
      monthly_cents = excluded.monthly_cents,
      paid_cents = excluded.paid_cents + CASE WHEN old.lapsed THEN 0 ELSE old.paid_cents END,
      paid_until = CASE WHEN old.lapsed THEN excluded.paid_until ELSE old.paid_until END,
      lapsed = false
