-- One of the words $1, or of the functions $2 and $3, that can show a table's values without naming the
-- table: statistics, the texts of queries, storage, and Howdah's own copies. An extension's volatile
-- function in C may read pages or files.
WITH closed AS (
  SELECT oid, nspname FROM pg_catalog.pg_namespace WHERE nspname IN ('howdah', 'polygres_embeddings', 'pg_toast')
)
SELECT nspname FROM closed WHERE nspname = ANY ($1::name[])
UNION ALL
SELECT relname FROM pg_catalog.pg_class
WHERE relname = ANY ($1::name[])
  AND (oid < 16384 AND relname ~ '^pg_(stats|statistic|stat_activity$|largeobject$)'
       OR relnamespace IN (SELECT oid FROM closed) AND pg_catalog.pg_table_is_visible(oid))
UNION ALL
SELECT proname FROM pg_catalog.pg_proc
WHERE proname = ANY ($2::name[] || $3::name[])
  AND (prosrc ~ '^(pg_stat_get_(backend_)?activity$|pg_read_|pg_logical_slot_|be_lo)'
       OR probin IS NOT NULL AND provolatile = 'v')
LIMIT 1
