-- What would go with the database. The count of rows is the statistics', since counting takes long.
WITH own AS (
  SELECT c.oid, nspname || '.' || relname AS name, relispartition,
         CASE WHEN relkind = 'r' THEN greatest(reltuples::bigint, pg_catalog.pg_stat_get_live_tuples(c.oid))
              ELSE 0 END AS row_count
  FROM pg_catalog.pg_class AS c JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace
  WHERE relkind IN ('r', 'p') AND nspname !~ '^pg_'
    AND nspname NOT IN ('information_schema', 'howdah', 'polygres_embeddings')
)
SELECT pg_catalog.pg_size_pretty(pg_catalog.pg_database_size(pg_catalog.current_database())) AS size,
       count(*) FILTER (WHERE NOT relispartition) AS table_count, sum(row_count) AS row_count,
       pg_catalog.array_to_string(
         (array_agg(name ORDER BY row_count DESC, name) FILTER (WHERE NOT relispartition))[:$1], ', ') AS names,
       string_agg(oid::text, ' ' ORDER BY oid) FILTER (WHERE NOT relispartition) AS identities
FROM own
