-- The names and comments of the relations whose oids are $1: for each, first a row for itself, with
-- no column_name, and then one for each column that the caller may use.
WITH wanted AS (
  SELECT * FROM unnest($1::oid[]) WITH ORDINALITY AS wanted (oid, place)
), part AS (
  SELECT oid, place, 0 AS number, NULL::name AS name FROM wanted
  UNION ALL
  SELECT wanted.oid, wanted.place, a.attnum, a.attname
  FROM wanted
  JOIN pg_catalog.pg_attribute AS a ON a.attrelid = wanted.oid
  WHERE a.attnum > 0 AND NOT a.attisdropped
    AND has_column_privilege(a.attrelid, a.attnum, 'SELECT, INSERT, UPDATE')
)
SELECT part.place, part.name AS column_name, left(d.description, 10000) AS comment
FROM part
LEFT JOIN pg_catalog.pg_description AS d
  ON d.classoid = 'pg_catalog.pg_class'::regclass AND d.objoid = part.oid
     AND d.objsubid = part.number
ORDER BY part.place, part.number
