SELECT jsonb_build_object(
  'model_id', model_id, 'name', model_name, 'price_version', price::text,
  'microcredits_per_token', price::text, 'input_tokens', sum(tokens),
  'usage_microcredits', sum(included + additional)::text,
  'included_microcredits', sum(included)::text, 'additional_microcredits', sum(additional)::text)::text
FROM howdah.embedding_usage
WHERE project_id = $1 AND period = date_trunc('month', now(), 'UTC')
GROUP BY model_id, model_name, price
ORDER BY model_name, price
