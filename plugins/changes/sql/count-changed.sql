-- How many rows of the tables $1 and their partitions this session has updated or deleted. It is
-- NULL if PostgreSQL does not count them.
SELECT CASE WHEN pg_catalog.current_setting('track_counts')::boolean THEN
         sum(pg_catalog.pg_stat_get_xact_tuples_updated(oid) + pg_catalog.pg_stat_get_xact_tuples_deleted(oid))
       END
FROM (
  SELECT DISTINCT coalesce(relid, root)::oid AS oid
  FROM pg_catalog.unnest($1::oid[]) AS root
  LEFT JOIN LATERAL pg_catalog.pg_partition_tree(root) ON true
) AS family
