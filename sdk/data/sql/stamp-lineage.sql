-- A format for hw_query_new(): the relations three times, and then the functions. Written in, they
-- let PostgreSQL keep the plan.
SELECT pg_catalog.concat(pg_catalog.sum(xmin::text::bigint))
FROM (
  SELECT xmin FROM pg_catalog.pg_rewrite WHERE ev_class = ANY (%L::oid[])
  UNION ALL
  SELECT xmin FROM pg_catalog.pg_inherits WHERE inhparent = ANY (%L::oid[])
  UNION ALL
  SELECT xmin FROM pg_catalog.pg_inherits WHERE inhrelid = ANY (%L::oid[])
  UNION ALL
  SELECT xmin FROM pg_catalog.pg_proc WHERE oid = ANY (%L::oid[])
) AS definition
