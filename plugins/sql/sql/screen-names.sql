-- Whether none of the names $1 needs a closer look: each is nothing, a table without row security that
-- the role $2 may read whole, one of PostgreSQL's functions whose symbol does not match $3, or a type
-- that runs no code of its own.
SELECT NOT EXISTS (
    SELECT FROM pg_catalog.pg_class
    WHERE relname = ANY ($1::name[]) AND oid >= 16384 AND relkind IN ('r', 'p', 'v', 'm', 'f')
      AND (relrowsecurity OR relkind = 'v'
           OR (pg_catalog.has_table_privilege(pg_catalog.to_regrole($2), oid, 'SELECT')
               AND pg_catalog.has_schema_privilege(pg_catalog.to_regrole($2), relnamespace, 'USAGE')) IS NOT TRUE))
  AND NOT EXISTS (
    SELECT FROM pg_catalog.pg_proc WHERE proname = ANY ($1::name[]) AND (oid >= 16384 OR prosrc ~ $3))
  AND NOT EXISTS (SELECT FROM pg_catalog.pg_operator WHERE oid >= 16384 AND oprname = ANY ($1::name[])
                  AND (SELECT probin IS NULL OR prosrc ~ $3 FROM pg_catalog.pg_proc WHERE oid = oprcode))
  AND NOT EXISTS (
    SELECT FROM pg_catalog.pg_type AS t WHERE typname = ANY ($1::name[]) AND t.oid >= 16384 AND typtype <> 'b'
      AND CASE typtype
        WHEN 'd' THEN typbasetype >= 16384 OR EXISTS (
          SELECT FROM pg_catalog.pg_constraint WHERE contypid = t.oid AND strpos(conbin::text, ':funcformat 0') > 0)
        ELSE EXISTS (SELECT FROM pg_catalog.pg_cast WHERE t.oid IN (castsource, casttarget) AND castfunc >= 16384) END)
