-- Turns the reservation $1 into use of $2 tokens: NULL for as many as were reserved, and 0 for none.
-- Credit is never taken beyond what was reserved; an estimate that was too low costs the allowance.
-- Returns the credit to give back.
WITH charge AS (
  SELECT *, coalesce($2, tokens) AS used,
         least(additional, greatest(coalesce($2, tokens) * price - included, 0)) AS kept
  FROM howdah.embedding_charges
  WHERE id = $1 AND NOT settled
  FOR UPDATE
), counted AS (
  INSERT INTO howdah.embedding_usage AS sum
  SELECT project_id, date_trunc('month', now(), 'UTC'), kind, model_id, price, model_name, used,
         used * price - kept, kept
  FROM charge
  WHERE used > 0
  ON CONFLICT (project_id, period, kind, model_id, price) DO UPDATE
    SET tokens = sum.tokens + excluded.tokens, included = sum.included + excluded.included,
        additional = sum.additional + excluded.additional
), remembered AS (
  UPDATE howdah.embedding_charges SET settled = true, vector = $3, created_at = now()
  WHERE id IN (SELECT id FROM charge WHERE query_key IS NOT NULL AND used > 0)
), dropped AS (
  DELETE FROM howdah.embedding_charges
  WHERE id IN (SELECT id FROM charge WHERE query_key IS NULL OR used = 0)
)
SELECT project_id, additional - kept AS refund FROM charge
