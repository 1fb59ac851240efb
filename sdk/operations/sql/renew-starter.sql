-- The process $1 lives, and keeps what it has started for $2 more seconds.
UPDATE howdah.operations SET starter_until = now() + make_interval(secs => $2)
WHERE starter = $1 AND NOT cleaned AND finished_at IS NULL
RETURNING id
