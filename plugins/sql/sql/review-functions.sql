-- The functions that the names $1 can call, also as an aggregate or an operator, those that the names
-- $2 can call as a field, and the casts and the checks of the types $3. `symbol` is that of one in C,
-- and `definition` the body of any other. `sets_guard` is for one whose SET clause gives a setting
-- that a policy, a view or a function reads.
WITH named AS (
  SELECT oid FROM pg_catalog.pg_proc WHERE proname = ANY ($1::name[])
  UNION ALL
  SELECT oid FROM pg_catalog.pg_proc WHERE proname = ANY ($2::name[]) AND 1 BETWEEN pronargs - pronargdefaults AND pronargs
), type AS (
  SELECT oid, typname, typtype, typbasetype FROM pg_catalog.pg_type WHERE typname = ANY ($3::name[]) AND oid >= 16384
), called AS (
  TABLE named
  UNION SELECT oprcode::oid FROM pg_catalog.pg_operator WHERE oprname = ANY ($1::name[]) AND oid >= 16384
  UNION SELECT refobjid FROM named JOIN pg_catalog.pg_aggregate ON aggfnoid = named.oid
    JOIN pg_catalog.pg_depend ON (classid, objid) = ('pg_catalog.pg_proc'::regclass, named.oid)
    WHERE refclassid = classid
  UNION SELECT castfunc FROM type JOIN pg_catalog.pg_cast ON type.oid IN (castsource, casttarget) WHERE typtype <> 'b'
)
SELECT proname AS name, lanname AS language,
       EXISTS (
         SELECT FROM unnest(proconfig) AS item, lower(split_part(item, '=', 1)) AS setting
         WHERE setting = 'role' OR setting LIKE '%.%' AND EXISTS (
           SELECT FROM (
             SELECT pg_catalog.pg_get_expr(polqual, polrelid) FROM pg_catalog.pg_policy
             UNION ALL SELECT pg_catalog.pg_get_viewdef(oid) FROM pg_catalog.pg_class WHERE oid >= 16384 AND relkind = 'v'
             UNION ALL SELECT concat(other.prosrc, pg_catalog.pg_get_function_sqlbody(other.oid))
               FROM pg_catalog.pg_proc AS other WHERE other.oid >= 16384) AS guard (text)
           WHERE strpos(lower(text), setting) > 0)) AS sets_guard,
       CASE WHEN lanname IN ('c', 'internal') THEN prosrc END AS symbol,
       CASE WHEN lanname NOT IN ('c', 'internal') AND p.oid >= 16384
         THEN concat_ws(chr(10), prosrc, pg_catalog.pg_get_function_sqlbody(p.oid), pg_catalog.pg_get_function_arguments(p.oid))
       END AS definition,
       pg_catalog.has_function_privilege(p.oid, 'EXECUTE') AS allowed
FROM called JOIN pg_catalog.pg_proc AS p USING (oid) JOIN pg_catalog.pg_language AS l ON l.oid = prolang
WHERE prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype)
UNION ALL
SELECT typname, 'sql', false, NULL, concat_ws(' ', typbasetype::regtype, (
    SELECT string_agg(pg_catalog.pg_get_constraintdef(oid), ' ') FROM pg_catalog.pg_constraint WHERE contypid = type.oid)), true
FROM type WHERE typtype = 'd'
