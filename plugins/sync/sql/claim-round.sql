-- For a watch that comes every $1 seconds: whether it is to observe the sync of the project $2, which
-- it is unless another process has just done so.
WITH pace AS (
  SELECT $1::int * interval '1 second' AS round, now() + $1::int * interval '3 seconds' + interval '30 seconds' AS promise
), claimed AS (
  UPDATE howdah.syncs SET watched_until = promise FROM pace
  WHERE project_id = $2 AND watched_until NOT BETWEEN promise - round / 2 AND promise + round / 2
  RETURNING project_id
)
SELECT EXISTS (TABLE claimed)::text
