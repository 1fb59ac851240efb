-- Finds the table that a collection made, whatever it is called now. $1 is the `made_table` that was
-- recorded, $2 the collection's table of points and $3 its mode. It gives no row if the table is
-- gone, and one without an oid if there is no telling.
--
-- An OID means nothing after a dump and restore, which the table of points bears witness to: it has
-- then been made anew, by another transaction. The mark in the table's comment decides instead.
WITH points AS (
  SELECT attrelid AS oid, xmin AS birth, attrelid || '/' || xmin::text AS witness
  FROM pg_catalog.pg_attribute WHERE attrelid = pg_catalog.to_regclass($2) AND attname = 'ctid'
), known AS (
  SELECT (made ->> 'oid')::oid AS oid, made ->> 'mark' AS mark, made IS NOT NULL AS recorded,
         made ->> 'witness' IS DISTINCT FROM coalesce((SELECT witness FROM points), '') AS restored
  FROM (SELECT $1::jsonb) AS given (made)
), marked AS (
  SELECT objoid AS oid FROM known, pg_catalog.pg_description
  WHERE restored AND objoid >= 16384 AND classoid = 'pg_catalog.pg_class'::regclass AND objsubid = 0
    AND pg_catalog.strpos(description, mark) > 0
),
-- Release 1.1 recorded nothing, but it made the table in one transaction with three of its own.
twins AS (
  SELECT c.oid, relnamespace = 'howdah'::regnamespace AS internal,
         c.oid < points.oid AND EXISTS (SELECT FROM pg_catalog.pg_attribute
                                        WHERE attrelid = c.oid AND attname = 'id') AS fits
  FROM known, points, pg_catalog.pg_class AS c
  JOIN pg_catalog.pg_attribute AS a ON attrelid = c.oid AND attname = 'ctid'
  WHERE NOT recorded AND $3 = 'new_table' AND c.oid >= 16384 AND relkind = 'r' AND a.xmin = birth
), verdict AS (
  SELECT CASE WHEN NOT recorded THEN (SELECT count(*) FILTER (WHERE internal) = 3
                                             AND count(*) FILTER (WHERE NOT internal) <= 1 FROM twins)
              ELSE NOT restored OR mark IS NOT NULL END AS certain,
         CASE WHEN NOT recorded THEN (SELECT min(oid) FROM twins WHERE NOT internal AND fits)
              WHEN NOT restored OR oid IN (SELECT * FROM marked) THEN oid
              ELSE (SELECT min(oid) FROM marked HAVING count(*) = 1) END AS oid
  FROM known
)
SELECT c.oid::bigint, nspname::text AS schema_name, relname::text AS table_name,
       EXISTS (SELECT FROM pg_catalog.pg_inherits WHERE inhrelid = c.oid) AS adopted
FROM verdict
LEFT JOIN pg_catalog.pg_class AS c ON c.oid = verdict.oid AND certain AND relkind = 'r'
LEFT JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace
WHERE c.oid IS NOT NULL OR NOT certain
