-- The operation $2 has built the definition $1. A configuration that has no intent yet keeps $3, the
-- one that was inferred, so that later changes of the tables do not sway it.
UPDATE howdah.graph
SET applied = $1, build_id = $2, last_built_at = now(),
    configuration = CASE WHEN configuration = $1::jsonb -> 'configuration'
                         THEN configuration || jsonb_build_object('intent', $3::jsonb)
                         ELSE configuration END
