-- What lies under type $1, through any domains and one array. An array whose text is not
-- comma-separated, or whose elements are arrays again, is left as plain text.
WITH RECURSIVE chain AS (
  SELECT $1::oid AS oid, false AS is_array, 0 AS step
  UNION ALL
  SELECT CASE WHEN t.typtype = 'd' THEN t.typbasetype ELSE t.typelem END,
         chain.is_array OR t.typtype <> 'd',
         chain.step + 1
  FROM chain
  JOIN pg_catalog.pg_type AS t ON t.oid = chain.oid
  WHERE t.typtype = 'd'
     OR (t.typoutput = 'pg_catalog.array_out'::regproc AND t.typdelim = ',' AND NOT chain.is_array)
)
SELECT CASE WHEN t.typoutput <> 'pg_catalog.array_out'::regproc THEN t.oid END AS base,
       chain.is_array,
       t.typlen < 0 AS unbounded,
       t.typtype = 'b' AND t.typname IN ('vector', 'halfvec') AS vector,
       -- A domain over an enum finds no operator until it is cast back.
       CASE WHEN t.typtype = 'e' AND chain.step > 0 AND NOT chain.is_array
            THEN pg_catalog.format('%s.%I', t.typnamespace::regnamespace, t.typname)
       END AS comparison_cast,
       CASE WHEN t.typtype IN ('e', 'r', 'm') THEN 'pg_catalog' ELSE (
         SELECT n.nspname
         FROM pg_catalog.pg_opclass AS class
         JOIN pg_catalog.pg_am AS method ON method.oid = class.opcmethod
         JOIN pg_catalog.pg_namespace AS n ON n.oid = class.opcnamespace
         WHERE method.amname = 'btree' AND class.opcdefault
           AND (class.opcintype = t.oid OR EXISTS (
             SELECT FROM pg_catalog.pg_cast
             WHERE castsource = t.oid AND casttarget = class.opcintype
               AND castmethod = 'b' AND castcontext = 'i'))
         ORDER BY class.opcintype = t.oid DESC
         LIMIT 1)
       END AS operator_schema
FROM chain
JOIN pg_catalog.pg_type AS t ON t.oid = chain.oid
ORDER BY chain.step DESC
LIMIT 1
