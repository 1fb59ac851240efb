-- The sequences that fill column $2 of table $1: as an identity, through its own or its domain's
-- default, or from an application that draws on a sequence which the column owns. A partition also
-- gets rows through the tables above it.
--
-- `formula` is the default with `drawn.number` in place of nextval(), which is function 1574. It is
-- NULL if the number does not settle the value. `plain` says that the value is the number itself.
WITH RECURSIVE lineage AS (
  SELECT $1::text::regclass::oid AS oid
  UNION ALL
  SELECT inhparent
  FROM lineage
  JOIN pg_catalog.pg_inherits ON inhrelid = lineage.oid
),
columns AS (
  SELECT attrelid, attnum, atttypid, atthasdef
  FROM lineage
  JOIN pg_catalog.pg_attribute ON attrelid = lineage.oid AND attname = $2::text
),
found AS (
  SELECT objid AS oid, true AS plain, 'drawn.number' AS formula
  FROM columns
  JOIN pg_catalog.pg_depend
    ON (refclassid, refobjid, refobjsubid) = ('pg_catalog.pg_class'::regclass, attrelid, attnum)
  WHERE classid = 'pg_catalog.pg_class'::regclass AND NOT atthasdef
  UNION
  SELECT refobjid,
         source ~ '^[(]*nextval[(]''([^'']|'''')*''::regclass[)]([)]::[^ ]+( precision)?)*$',
         CASE WHEN ARRAY[1574::oid] = ARRAY(
           SELECT p.oid
           FROM pg_catalog.regexp_matches(tree, ':(?:op)?funcid (\d+)', 'g') AS used
           JOIN pg_catalog.pg_proc AS p ON p.oid = used[1]::oid AND provolatile = 'v')
         THEN pg_catalog.regexp_replace(
           source, '(pg_catalog[.])?nextval[(]''([^'']|'''')*''::regclass[)]', 'drawn.number')
         END
  FROM columns
  JOIN pg_catalog.pg_type AS t ON t.oid = atttypid
  LEFT JOIN pg_catalog.pg_attrdef AS d ON (adrelid, adnum) = (attrelid, attnum)
  JOIN pg_catalog.pg_depend
    ON classid = CASE WHEN d.oid IS NULL THEN 'pg_catalog.pg_type'::regclass
                      ELSE 'pg_catalog.pg_attrdef'::regclass END
   AND objid = coalesce(d.oid, t.oid) AND refclassid = 'pg_catalog.pg_class'::regclass,
  LATERAL (SELECT coalesce(adbin, t.typdefaultbin)::text,
                  pg_catalog.pg_get_expr(coalesce(adbin, t.typdefaultbin), coalesce(adrelid, 0))
  ) AS made (tree, source)
  WHERE tree LIKE '%:funcid 1574 %'
)
SELECT c.oid, pg_catalog.format('%I.%I', n.nspname, c.relname) AS sql,
       s.seqincrement AS increment, s.seqcache AS cache, s.seqstart AS start,
       s.seqmin AS minimum, s.seqmax AS maximum, plain, formula,
       named AND pg_catalog.has_sequence_privilege(c.oid, 'SELECT') AS may_select,
       pg_catalog.has_sequence_privilege(c.oid, 'SELECT, USAGE') AS may_peek,
       pg_catalog.has_sequence_privilege(c.oid, 'USAGE, UPDATE') AS may_draw,
       pg_catalog.has_sequence_privilege(c.oid, 'UPDATE') AS may_set,
       named AND pg_catalog.pg_has_role(c.relowner, 'USAGE') AS is_owner
FROM found
JOIN pg_catalog.pg_sequence AS s ON s.seqrelid = found.oid
JOIN pg_catalog.pg_class AS c ON c.oid = found.oid
JOIN pg_catalog.pg_namespace AS n ON n.oid = c.relnamespace,
pg_catalog.has_schema_privilege(n.oid, 'USAGE') AS named
ORDER BY c.oid
