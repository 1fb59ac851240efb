-- All the functions named $1, since the parser does not know which of them a call means.
SELECT bool_or(provolatile = 'v') AS is_volatile, bool_or(acts) AS acts,
       bool_or(native AND (acts OR reaches OR NOT has_function_privilege('public', p.oid, 'EXECUTE'))) AS is_risky,
       bool_or(proname <> 'count' AND EXISTS (
         SELECT FROM pg_catalog.pg_type AS t WHERE t.oid = proargtypes[0]
           AND (typtype = 'c' OR typname ~ '^(record|any(element|compatible)?(nonarray)?)$'))) AS takes_rows,
       string_agg(concat(prosrc, CASE WHEN prosqlbody IS NOT NULL THEN 'execute' END), E';\n')
         FILTER (WHERE NOT native) AS source
FROM pg_catalog.pg_proc AS p
JOIN pg_catalog.pg_language AS l ON l.oid = prolang,
LATERAL (
  SELECT p.oid < 16384 OR lanname NOT IN ('sql', 'plpgsql') OR EXISTS (
    SELECT FROM pg_catalog.pg_depend
    WHERE classid = 'pg_proc'::regclass AND objid = p.oid AND deptype = 'e') AS native,
    proname ~ ('^(random(_normal)?|gen_random_(uuid|bytes)|uuidv[47]|uuid_generate_v\w+|gen_salt'
               || '|pgp_\w+_encrypt|clock_timestamp|timeofday|nextval|currval|lastval|setval|set_config'
               || '|pg_sleep\w*|pg_notify|pg_advisory_xact_lock|pg_get_serial_sequence|pg_typeof)$')
      OR prorettype = 'trigger'::regtype AND lanname IN ('c', 'internal') AS known,
    proname ~ '^(_?pg_|lo_|dblink|crosstab|connectby|xpath_table|current_setting$)|_to_xml' AS suspect
) AS origin,
LATERAL (
  SELECT provolatile = 'v' AND NOT (native AND known) AS acts,
         suspect AND NOT known OR p.oid >= 16384 AND lanname NOT IN ('c', 'internal', 'sql', 'plpgsql') AS reaches
) AS effect
WHERE proname = $1::name
HAVING count(*) > 0
