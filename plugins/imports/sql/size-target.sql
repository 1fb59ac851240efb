-- For the table whose oid is $1: the rows that PostgreSQL believes it to have, with those of the
-- tables below it, which TRUNCATE empties too. It waits for no lock.
WITH RECURSIVE tree (oid) AS (
  SELECT $1::pg_catalog.oid
  UNION
  SELECT inhrelid FROM pg_catalog.pg_inherits JOIN tree ON inhparent = tree.oid
)
SELECT pg_catalog.count(*) - 1 AS descendants,
       pg_catalog.sum(GREATEST(reltuples, pg_catalog.pg_stat_get_live_tuples(oid)))
         FILTER (WHERE relkind <> 'p')::bigint AS estimate,
       pg_catalog.row_security_active($1::pg_catalog.oid) AS hides_rows
FROM tree JOIN pg_catalog.pg_class USING (oid)
