-- Somebody has asked again for the operation $1, of the plugin $2 and the kind $3. It passes to the
-- process $4, which is taken to live for $5 seconds, with $6 runs.
UPDATE howdah.operations
SET starter = $4, starter_until = now() + make_interval(secs => $5), runs_left = $6,
    attempt_limit = greatest(attempt_limit, attempts + 1)
WHERE id = $1 AND (plugin, kind) = ($2, $3)
  AND starter IS NOT NULL AND starter IS DISTINCT FROM $4
  AND (status = 'succeeded' OR (finished_at IS NULL AND NOT rewound))
RETURNING id
