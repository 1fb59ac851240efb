-- The functions that the names $1 can call, also as an aggregate or an operator. `symbol` is that of
-- one in C, and `definition` the body of any other.
WITH named AS (
  SELECT oid FROM pg_catalog.pg_proc WHERE proname = ANY ($1::name[])
), called AS (
  TABLE named
  UNION SELECT oprcode::oid FROM pg_catalog.pg_operator WHERE oprname = ANY ($1::name[]) AND oid >= 16384
  UNION SELECT refobjid FROM named JOIN pg_catalog.pg_aggregate ON aggfnoid = named.oid
    JOIN pg_catalog.pg_depend ON (classid, objid) = ('pg_catalog.pg_proc'::regclass, named.oid)
    WHERE refclassid = classid
)
SELECT proname AS name, lanname AS language, provolatile = 'v' AS volatile,
       CASE WHEN lanname IN ('c', 'internal') THEN prosrc END AS symbol,
       CASE WHEN lanname NOT IN ('c', 'internal') AND p.oid >= 16384
         THEN concat_ws(' ', prosrc, pg_catalog.pg_get_function_sqlbody(p.oid), pg_catalog.pg_get_function_arguments(p.oid))
       END AS definition,
       pg_catalog.has_function_privilege(p.oid, 'EXECUTE') AS allowed
FROM called JOIN pg_catalog.pg_proc AS p USING (oid) JOIN pg_catalog.pg_language AS l ON l.oid = prolang
WHERE prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype)
