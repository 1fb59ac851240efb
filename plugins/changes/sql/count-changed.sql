-- How many rows of the tables $1 and their partitions this session has deleted, and how many it has
-- updated or deleted.
SELECT pg_catalog.current_setting('track_counts')::boolean AS known,
       sum(deleted) AS deleted, sum(deleted + pg_catalog.pg_stat_get_xact_tuples_updated(oid)) AS changed
FROM (
  SELECT DISTINCT coalesce(relid, root)::oid AS oid
  FROM pg_catalog.unnest($1::oid[]) AS root
  LEFT JOIN LATERAL pg_catalog.pg_partition_tree(root) ON true
) AS family, pg_catalog.pg_stat_get_xact_tuples_deleted(oid) AS deleted
