-- The project's table $1.$2; no row if there is none. "dependents" are what PostgreSQL would drop along
-- with the table or the column only under CASCADE.
WITH copy AS (
  SELECT c.oid, reltype, reltuples FROM pg_catalog.pg_class AS c JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace
  WHERE nspname = $1 AND relname = $2
), dependent AS (
  SELECT refobjsubid AS number, classid::regclass::text AS catalog,
         coalesce((SELECT pg_catalog.pg_describe_object('pg_class'::regclass, ev_class, 0) FROM pg_catalog.pg_rewrite AS rule
                   WHERE classid = 'pg_rewrite'::regclass AND rule.oid = objid AND ev_type = '1'),
                  pg_catalog.pg_describe_object(classid, objid, objsubid)) AS name,
         EXISTS (SELECT FROM pg_catalog.pg_depend AS tie
                 WHERE (tie.classid, tie.objid, tie.refclassid, tie.refobjid) = (link.classid, link.objid, 'pg_class'::regclass, copy.oid)
                   AND tie.deptype IN ('a', 'i')) AS attached
  FROM copy JOIN pg_catalog.pg_depend AS link
    ON deptype = 'n' AND (refclassid, refobjid) IN (('pg_class'::regclass, copy.oid), ('pg_type'::regclass, reltype))
), key AS (
  SELECT contype, jsonb_build_object('name', conname, 'columns', ARRAY(
           SELECT attname FROM unnest(conkey) WITH ORDINALITY AS part (number, place)
           JOIN pg_catalog.pg_attribute ON (attrelid, attnum) = (conrelid, number) ORDER BY place)) AS described
  FROM copy JOIN pg_catalog.pg_constraint ON conrelid = copy.oid
  WHERE contype = 'p' OR contype = 'u' AND conname ~ '^howdah_key_[0-9a-f]{32}$'
)
SELECT jsonb_strip_nulls(jsonb_build_object(
         'oid', oid, 'estimated_rows', greatest(reltuples, pg_catalog.pg_stat_get_live_tuples(oid), 0)::bigint,
         'columns', ARRAY(
           SELECT jsonb_build_object('name', attname, 'number', attnum, 'dependents', ARRAY(
                    SELECT DISTINCT name FROM dependent
                    WHERE number = attnum AND NOT (attached AND catalog IN ('pg_constraint', 'pg_attrdef'))))
           FROM pg_catalog.pg_attribute WHERE attrelid = copy.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum),
         'dependents', ARRAY(SELECT DISTINCT name FROM dependent WHERE NOT attached),
         'referrers', ARRAY(SELECT DISTINCT name FROM dependent WHERE NOT attached AND catalog = 'pg_constraint'),
         'primary_key', (SELECT described FROM key WHERE contype = 'p'),
         'sync_key', (SELECT described FROM key WHERE contype = 'u' LIMIT 1)))::text
FROM copy
