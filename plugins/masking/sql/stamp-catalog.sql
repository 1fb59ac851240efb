-- A format for hw_query_new(), which takes an expression for the identity of the server's data.
-- `database` says whose OIDs these are, and `stamp` changes when list-columns.sql's answer may have.
SELECT pg_catalog.concat(%S, '/', oid) AS database, (
         SELECT pg_catalog.concat(pg_catalog.count(*), '/', pg_catalog.sum(version))
         FROM (
           SELECT a.xmin::text::bigint + c.xmin::text::bigint + n.xmin::text::bigint
           FROM pg_catalog.pg_class AS c
           JOIN pg_catalog.pg_namespace AS n ON n.oid = c.relnamespace
           JOIN pg_catalog.pg_attribute AS a ON a.attrelid = c.oid AND a.attnum > 0
           WHERE c.oid >= 16384 AND c.relkind IN ('r', 'p', 'v', 'm', 'f')
             AND c.relpersistence <> 't'
           UNION ALL
           SELECT xmin::text::bigint FROM pg_catalog.pg_constraint WHERE contype = 'f'
         ) AS definition (version)
       ) AS stamp
FROM pg_catalog.pg_database
WHERE datname = pg_catalog.current_database()
