-- Tables by size, $2 of them after the first $1. Partitions count towards their root.
SELECT nspname AS schema_name, root.relname AS table_name,
  sum(pg_catalog.pg_total_relation_size(part.oid))::float8 AS total_bytes,
  sum(pg_catalog.pg_table_size(part.oid))::float8 AS table_bytes,
  sum(pg_catalog.pg_indexes_size(part.oid))::float8 AS index_bytes,
  round(sum(part.reltuples::float8) FILTER (WHERE part.reltuples >= 0 AND part.relkind <> 'p')) AS estimated_rows,
  nspname IN ('howdah', 'polygres_embeddings') AS internal
FROM pg_catalog.pg_class AS part
JOIN pg_catalog.pg_class AS root ON root.oid = coalesce(pg_catalog.pg_partition_root(part.oid), part.oid)
JOIN pg_catalog.pg_namespace AS n ON n.oid = root.relnamespace
WHERE part.relkind IN ('r', 'p', 'm') AND nspname !~ '^pg_' AND nspname <> 'information_schema'
GROUP BY nspname, root.relname
ORDER BY total_bytes DESC NULLS LAST, 1, 2
OFFSET $1 LIMIT $2
