-- Notes the indexes of the table $1, and all invalid ones, by names that outlast a dump. An invalid
-- one with the name $2, which is about to be built, is left out, so that it counts as left over.
WITH subject AS (
  SELECT c.oid, format('%I.%I', nspname, relname) AS name
  FROM pg_catalog.pg_class AS c JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace
  WHERE c.oid = to_regclass($1)
)
SELECT jsonb_build_object('table', (SELECT name FROM subject), 'index', $2::name, 'before', ARRAY (
  SELECT relname FROM pg_catalog.pg_index JOIN pg_catalog.pg_class AS c ON c.oid = indexrelid
  WHERE CASE WHEN indrelid = (SELECT oid FROM subject) THEN indisvalid OR relname IS DISTINCT FROM $2
             ELSE NOT indisvalid END
))::text
