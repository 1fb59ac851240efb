-- The stored queries of the view $1 and of the views under it, and the volatile functions that they
-- call. There are no rows if they call none.
WITH RECURSIVE views AS (
  SELECT oid AS rule, ev_class
  FROM pg_catalog.pg_rewrite
  WHERE ev_class = $1::regclass AND ev_type = '1'
  UNION
  SELECT r.oid, r.ev_class
  FROM views
  JOIN pg_catalog.pg_depend
    ON (classid, objid) = ('pg_catalog.pg_rewrite'::regclass, views.rule)
   AND refclassid = 'pg_catalog.pg_class'::regclass
  JOIN pg_catalog.pg_class AS c ON c.oid = refobjid AND c.relkind = 'v'
  JOIN pg_catalog.pg_rewrite AS r ON r.ev_class = c.oid AND r.ev_type = '1'
),
queries AS (
  SELECT views.ev_class, ev_action::text AS query
  FROM views
  JOIN pg_catalog.pg_rewrite AS r ON r.oid = views.rule
),
called AS (
  SELECT pg_catalog.json_agg(DISTINCT p.oid::text) AS functions
  FROM queries, pg_catalog.regexp_matches(query, ':(?:op)?funcid (\d+)', 'g') AS used
  JOIN pg_catalog.pg_proc AS p ON p.oid = used[1]::oid AND provolatile = 'v'
)
SELECT ev_class AS oid, query, functions
FROM queries, called
WHERE functions IS NOT NULL
ORDER BY ev_class <> $1::regclass
