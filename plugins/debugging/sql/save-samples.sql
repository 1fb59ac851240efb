-- Keeps the samples $1, by project, in slot $2, and drops all up to slot $3.
WITH pruned AS (DELETE FROM howdah.metric_samples WHERE slot <= $3)
INSERT INTO howdah.metric_samples SELECT key, $2, value FROM json_each($1) ON CONFLICT DO NOTHING
