-- The sequences whose values column $2 of table $1 takes as they come: as an identity, as its
-- own or its domain's default, or from an application that draws on a sequence which the column
-- owns. A partition also gets rows through the tables above it.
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
  SELECT objid AS oid
  FROM columns
  JOIN pg_catalog.pg_depend
    ON (refclassid, refobjid, refobjsubid) = ('pg_catalog.pg_class'::regclass, attrelid, attnum)
  WHERE classid = 'pg_catalog.pg_class'::regclass AND NOT atthasdef
  UNION
  SELECT refobjid
  FROM columns
  JOIN pg_catalog.pg_type AS t ON t.oid = atttypid
  LEFT JOIN pg_catalog.pg_attrdef AS d ON (adrelid, adnum) = (attrelid, attnum)
  JOIN pg_catalog.pg_depend
    ON classid = CASE WHEN d.oid IS NULL THEN 'pg_catalog.pg_type'::regclass
                      ELSE 'pg_catalog.pg_attrdef'::regclass END
   AND objid = coalesce(d.oid, t.oid) AND refclassid = 'pg_catalog.pg_class'::regclass
  WHERE coalesce(pg_catalog.pg_get_expr(adbin, adrelid), t.typdefault)
        ~ '^[(]*nextval[(]''([^'']|'''')*''::regclass[)]([)]::[^ ]+( precision)?)*$'
)
SELECT c.oid, pg_catalog.format('%I.%I', n.nspname, c.relname) AS sql,
       s.seqincrement AS increment, s.seqcache AS cache,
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
