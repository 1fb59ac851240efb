-- For each of the user's tables and views, by its OID: its name, and the file that a rewrite changes.
SELECT coalesce(jsonb_object_agg(c.oid, ARRAY[format('%I.%I', nspname, relname), relfilenode::text]), '{}')::text
FROM pg_catalog.pg_class AS c JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p', 'm', 'v', 'f') AND nspname !~ '^(pg_|information_schema$|howdah$)'
  AND relname <> 'howdah_migrations'
