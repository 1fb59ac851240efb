-- Whether none of the names $1 needs a closer look: each is nothing, a table without row security that
-- the role $2 may read whole, or one of PostgreSQL's functions whose symbol does not match $3. A domain
-- or a composite type needs one, for its checks and casts.
SELECT NOT EXISTS (
    SELECT FROM pg_catalog.pg_class
    WHERE relname = ANY ($1::name[]) AND oid >= 16384 AND relkind IN ('r', 'p', 'v', 'm', 'f', 'c')
      AND (relrowsecurity OR relkind IN ('v', 'c')
           OR (pg_catalog.has_table_privilege(pg_catalog.to_regrole($2), oid, 'SELECT')
               AND pg_catalog.has_schema_privilege(pg_catalog.to_regrole($2), relnamespace, 'USAGE')) IS NOT TRUE))
  AND NOT EXISTS (
    SELECT FROM pg_catalog.pg_proc
    WHERE proname = ANY ($1::name[]) AND (oid >= 16384 OR provolatile <> 'i' AND prosrc ~ $3))
  AND NOT EXISTS (SELECT FROM pg_catalog.pg_operator WHERE oid >= 16384 AND oprname = ANY ($1::name[])
                  AND (SELECT probin IS NULL OR provolatile <> 'i' AND prosrc ~ $3 FROM pg_catalog.pg_proc WHERE oid = oprcode))
  AND NOT EXISTS (SELECT FROM pg_catalog.pg_type WHERE typname = ANY ($1::name[]) AND oid >= 16384 AND typtype = 'd')
