-- The users' tables and views by id, each with its name and the file that holds it.
SELECT coalesce(pg_catalog.json_object_agg(c.oid, pg_catalog.json_build_object(
  'name', pg_catalog.format('%I.%I', nspname, relname), 'file', pg_catalog.pg_relation_filenode(c.oid))), '{}')
FROM pg_catalog.pg_class AS c JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p', 'm', 'v') AND nspname !~ '^pg_' AND nspname <> 'information_schema'
