-- What may need an operation: at once if it is due, and otherwise if its source has changed.
SELECT jsonb_strip_nulls(to_jsonb(work))::text
FROM (
  SELECT 'embed' AS kind, id, feed_position, next_retry_at,
         rescan_requested OR run_requested OR has_work AND settings ->> 'mode' = 'automatic' AS due
  FROM howdah.embedding_configurations
  WHERE NOT removed AND NOT paused
  UNION ALL
  SELECT 'follow', id, feed_position, next_retry_at, false
  FROM howdah.context_collections
  WHERE status = 'ready'
) AS work
WHERE coalesce(next_retry_at <= now(), true) AND (due OR feed_position IS NOT NULL)
ORDER BY due
