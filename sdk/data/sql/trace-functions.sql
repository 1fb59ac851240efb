-- The functions $1. One is `opaque` if there is no telling what it reads. A user's own has a `body`.
SELECT p.oid, p.proname AS name,
       CASE WHEN own THEN l.lanname NOT IN ('sql', 'plpgsql', 'c', 'internal')
            ELSE p.proname ~ '_to_xml|^(ts_stat|dblink|crosstab|connectby|pg_stat_get_.*activity)'
       END AS opaque,
       CASE WHEN own AND p.prokind = 'a' THEN (
              SELECT pg_catalog.format('%s() %s()', aggtransfn, aggfinalfn)
              FROM pg_catalog.pg_aggregate WHERE aggfnoid = p.oid)
            WHEN own AND l.lanname IN ('sql', 'plpgsql')
            THEN coalesce(pg_catalog.pg_get_function_sqlbody(p.oid), p.prosrc)
       END AS body
FROM pg_catalog.pg_proc AS p
JOIN pg_catalog.pg_language AS l ON l.oid = p.prolang
JOIN pg_catalog.pg_namespace AS n ON n.oid = p.pronamespace,
LATERAL (
  SELECT p.oid >= 16384 AND n.nspname <> 'howdah' AND NOT EXISTS (
    SELECT FROM pg_catalog.pg_depend
    WHERE classid = 'pg_catalog.pg_proc'::regclass AND objid = p.oid AND deptype = 'e' OFFSET 0)
) AS origin (own)
WHERE p.oid = ANY ($1::oid[])
