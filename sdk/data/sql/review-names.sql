-- The functions and views that bear one of the names in the object $1, whose values are line numbers.
-- `escapes` is for a function that can change a setting or run SQL from text. One in C is known by its
-- symbol, which stays the same under any name. `definition` is the SQL in which more names may be found.
WITH named AS MATERIALIZED (
  SELECT key::name AS name, value::int AS line FROM pg_catalog.json_each_text ($1::json)
), functions AS MATERIALIZED (
  SELECT proc.*, lanname
  FROM pg_catalog.pg_proc AS proc JOIN pg_catalog.pg_language AS language ON language.oid = prolang
  WHERE proname = ANY (ARRAY (SELECT name FROM named)) AND prorettype <> 'trigger'::regtype
)
SELECT name, line, escapes, definition
FROM named JOIN (
  SELECT proname AS name,
         CASE WHEN lanname IN ('c', 'internal')
                THEN prosrc ~ '^(set_config_by_name|(query|cursor|table|schema|database)_to_xml|ts_stat[12]$|tsquery_rewrite_query|dblink_|crosstab|connectby_|xpath_table|set_user|pg_background_)'
              WHEN oid < 16384 THEN false
              WHEN lanname IN ('sql', 'plpgsql')
                THEN regexp_replace (prosrc, $$--[^\n]*|/\*([^*]|\*+[^*/])*\*+/|\m[eE]'([^'\\]|\\.)*'|'[^']*'|"[^"]*"$$, ' ', 'g')
                       ~* $$\mexecute\M|\mu&|\mupdate\s+(pg_catalog\.)?pg_settings|(^|;|\m(begin|then|else|loop)\M)\s*(set(?!\s+constraints\M)|reset)\M$$
                     OR array_to_string (proconfig, chr (10)) ~* '(?n)^(role|[^=]*[.][^=]*)='
              ELSE true END AS escapes,
         CASE WHEN oid >= 16384 AND lanname IN ('sql', 'plpgsql')
           THEN concat_ws (' ', prosrc, pg_catalog.pg_get_function_sqlbody (oid), pg_catalog.pg_get_function_arguments (oid))
         END AS definition
  FROM functions
  UNION ALL
  SELECT relname, false, pg_catalog.pg_get_viewdef (oid) FROM pg_catalog.pg_class
  WHERE relname = ANY (ARRAY (SELECT name FROM named)) AND oid >= 16384 AND relkind = 'v'
) AS found USING (name)
WHERE escapes OR definition IS NOT NULL
ORDER BY line, name
