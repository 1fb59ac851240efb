WITH forgotten AS (
  DELETE FROM howdah.embedding_charges
  WHERE id IN (SELECT id FROM howdah.embedding_charges
               WHERE settled AND created_at < now() - interval '1 day' LIMIT 100 FOR UPDATE SKIP LOCKED)
)
INSERT INTO howdah.embedding_charges (project_id, kind, model_id, price, model_name, tokens, included,
                                      additional, configuration_id, query_key, request_hash, held_from, id)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, now() + make_interval(secs => $12), $13)
