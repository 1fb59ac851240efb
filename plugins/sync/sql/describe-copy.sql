-- The project's table $1.$2; no row if there is none.
SELECT jsonb_build_object(
         'columns', ARRAY(SELECT attname FROM pg_catalog.pg_attribute
                          WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum),
         'required', ARRAY(SELECT attname FROM pg_catalog.pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND attnotnull),
         'constraints', ARRAY(SELECT conname FROM pg_catalog.pg_constraint
                              WHERE conrelid = c.oid AND contype IN ('p', 'u', 'c', 'x')))::text
FROM pg_catalog.pg_class AS c JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace
WHERE nspname = $1 AND relname = $2
