-- The relation with the OID $1, or the one named $3 in the schema $2.
SELECT c.oid, relkind AS kind, nspname AS schema, relname AS name,
       format('%I.%I', nspname, relname) AS label, relpersistence = 'u' AS unlogged,
       (SELECT indrelid FROM pg_catalog.pg_index WHERE indexrelid = c.oid) AS indexed,
       (SELECT inhparent FROM pg_catalog.pg_inherits WHERE inhrelid = c.oid AND relispartition) AS parent
FROM pg_catalog.pg_class AS c
JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace
WHERE (c.oid = $1::oid OR relname = $3::name) AND nspname = coalesce($2::name, nspname)
