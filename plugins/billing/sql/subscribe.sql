-- Replaces a project's subscription with what the quote $1 describes: the plan, the price and the
-- amounts are the columns that both tables have. A month that is under way keeps its end.
WITH quote AS (
  UPDATE howdah.quotes SET bought_at = now() WHERE id = $1 RETURNING *
), replaced AS (
  DELETE FROM howdah.subscriptions WHERE project_id = (SELECT project_id FROM quote) RETURNING *
)
INSERT INTO howdah.subscriptions
SELECT subscription.*
FROM quote
LEFT JOIN replaced ON NOT replaced.lapsed,
     jsonb_populate_record(NULL::howdah.subscriptions, to_jsonb(quote) || jsonb_build_object(
       'paid_cents', quote.due_cents + coalesce(replaced.paid_cents, 0),
       'paid_until', coalesce(replaced.paid_until, now() + interval '1 month'),
       'lapsed', false)) AS subscription
