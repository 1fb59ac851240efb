-- The stored query of the view or materialized view $1, which is its name or its number, and which
-- of the operators that it sorts by are a type's ordinary < and >.
SELECT r.ev_action::text AS query,
       pg_catalog.json_object_agg(o.amopopr, o.amopstrategy = 5)
         FILTER (WHERE o.amopopr IS NOT NULL) AS descending
FROM pg_catalog.pg_rewrite AS r
LEFT JOIN LATERAL (
  SELECT DISTINCT amopopr, amopstrategy
  FROM pg_catalog.regexp_matches(r.ev_action::text, ':sortop (\d+)', 'g') AS used
  JOIN pg_catalog.pg_amop ON amopopr = used[1]::oid AND amopstrategy IN (1, 5)
  JOIN pg_catalog.pg_opclass ON opcfamily = amopfamily AND opcdefault
  JOIN pg_catalog.pg_am AS method ON method.oid = opcmethod AND amname = 'btree'
) AS o ON true
WHERE r.ev_class = $1::regclass AND r.ev_type = '1'
GROUP BY 1
