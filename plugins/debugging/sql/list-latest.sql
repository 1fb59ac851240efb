-- The newest sample of each of the projects $1, unless it is older than $2 seconds.
SELECT id, metrics FROM json_array_elements_text($1) AS id, LATERAL (
  SELECT metrics FROM howdah.metric_samples
  WHERE project_id = id AND slot > extract(epoch FROM now())::bigint - $2
  ORDER BY slot DESC LIMIT 1) AS latest
