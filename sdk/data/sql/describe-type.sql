-- What lies under type $1, through any domains and one array. An array whose text is not
-- comma-separated, or whose elements are arrays again, is left as plain text.
WITH RECURSIVE chain AS (
  SELECT $1::oid AS oid, false AS is_array, false AS of_domain, -1 AS modifier, 0 AS step
  UNION ALL
  SELECT CASE WHEN t.typtype = 'd' THEN t.typbasetype ELSE t.typelem END,
         chain.is_array OR t.typtype <> 'd',
         t.typtype = 'd',
         greatest(chain.modifier, t.typtypmod),
         chain.step + 1
  FROM chain
  JOIN pg_catalog.pg_type AS t ON t.oid = chain.oid
  WHERE t.typtype = 'd'
     OR (t.typoutput = 'pg_catalog.array_out'::regproc AND t.typdelim = ',' AND NOT chain.is_array)
)
SELECT CASE WHEN t.typoutput <> 'pg_catalog.array_out'::regproc THEN t.oid END AS base,
       t.oid,
       chain.is_array,
       chain.modifier,
       t.typlen < 0 AS unbounded,
       t.typtype = 'b' AND t.typname IN ('vector', 'halfvec') AS vector,
       CASE WHEN t.typtype = 'c' THEN 'composite'
            WHEN t.typtype IN ('r', 'm') THEN 'range'
            WHEN t.typoutput = 'pg_catalog.array_out'::regproc AND t.typname <> '_box' THEN 'array'
            WHEN builtin AND (t.typcategory = 'G' OR t.typname = '_box') THEN 'geometry'
            WHEN builtin OR t.typtype = 'b' AND t.typname = 'halfvec' THEN t.typname::text
       END AS input,
       -- A currency with no decimal places shows only its separator of thousands.
       CASE WHEN '1000'::numeric::money::text ~ '1[.]000|000,0' THEN ',' ELSE '.' END AS money_point,
       pg_catalog.scale('0'::money::numeric) AS money_places,
       -- A domain over an enum finds no operator until it is cast back, and an array of a domain
       -- would have the domain round or refuse the operand. regclass and its kin are read as
       -- names, but their operators take numbers.
       CASE WHEN chain.of_domain AND (chain.is_array OR t.typtype = 'e')
            THEN pg_catalog.format('%s.%I%s', t.typnamespace::regnamespace, t.typname,
                                   CASE WHEN chain.is_array THEN '[]' END)
            WHEN builtin AND t.typname LIKE 'reg%' AND NOT chain.is_array THEN 'pg_catalog.text'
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
JOIN pg_catalog.pg_type AS t ON t.oid = chain.oid,
LATERAL (SELECT t.typnamespace = 'pg_catalog'::regnamespace) AS origin (builtin)
ORDER BY chain.step DESC
LIMIT 1
