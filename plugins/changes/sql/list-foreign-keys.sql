-- The foreign keys from and to the rows of table $1, each as it was declared: on that table, on one
-- of its partitions, or on a table of which it is one. `condition` compares a row `parent` with a
-- row `child` as the key itself does. A side is `visible` if the role may read its columns.
WITH family AS (
  SELECT $1::oid AS oid
  UNION SELECT relid FROM pg_catalog.pg_partition_tree($1::oid)
  UNION SELECT relid FROM pg_catalog.pg_partition_ancestors($1::oid)
)
SELECT conname AS name, condeferred AS deferred, convalidated AS validated,
       confdeltype AS on_delete, confupdtype AS on_update,
       conrelid IN (TABLE family) AS outgoing, confrelid IN (TABLE family) AS incoming,
       conrelid AS child_oid, child_schema.nspname AS child_schema, child.relname AS child_name,
       confrelid AS parent_oid, parent_schema.nspname AS parent_schema, parent.relname AS parent_name,
       pg_catalog.has_schema_privilege(child_schema.oid, 'USAGE') AND pair.child_readable AS child_visible,
       pg_catalog.has_schema_privilege(parent_schema.oid, 'USAGE') AND pair.parent_readable AS parent_visible,
       pg_catalog.current_setting('server_version_num')::int < 150000 OR parent.relispartition
         AS takes_moves_for_deletes,
       pair.child_columns, pair.parent_columns, pair.cleared_columns, pair.condition
FROM pg_catalog.pg_constraint AS k
JOIN pg_catalog.pg_class AS child ON child.oid = conrelid
JOIN pg_catalog.pg_namespace AS child_schema ON child_schema.oid = child.relnamespace
JOIN pg_catalog.pg_class AS parent ON parent.oid = confrelid
JOIN pg_catalog.pg_namespace AS parent_schema ON parent_schema.oid = parent.relnamespace,
LATERAL (
  SELECT pg_catalog.json_agg(c.attname ORDER BY place) AS child_columns,
         pg_catalog.json_agg(p.attname ORDER BY place) AS parent_columns,
         -- PostgreSQL 14 has no list of columns for SET NULL.
         pg_catalog.json_agg(c.attname) FILTER (
           WHERE coalesce(nullif(pg_catalog.to_jsonb(k) -> 'confdelsetcols', 'null')
                          @> pg_catalog.to_jsonb(c.attnum), true)) AS cleared_columns,
         pg_catalog.bool_and(pg_catalog.has_column_privilege(conrelid, c.attnum, 'SELECT')) AS child_readable,
         pg_catalog.bool_and(pg_catalog.has_column_privilege(confrelid, p.attnum, 'SELECT')) AS parent_readable,
         pg_catalog.string_agg(pg_catalog.format('parent.%I%s OPERATOR(%s.%s) child.%I%s%s',
           p.attname, CASE WHEN p.atttypid <> oprleft THEN '::' || pg_catalog.format_type(oprleft, -1) END,
           oprnamespace::regnamespace, oprname,
           c.attname, CASE WHEN c.atttypid <> oprright THEN '::' || pg_catalog.format_type(oprright, -1) END,
           CASE WHEN p.attcollation NOT IN (0, c.attcollation)
                THEN ' COLLATE ' || p.attcollation::regcollation END), ' AND ') AS condition
  FROM ROWS FROM (pg_catalog.unnest(conkey), pg_catalog.unnest(confkey), pg_catalog.unnest(conpfeqop))
       WITH ORDINALITY AS u (child_number, parent_number, operator, place)
  JOIN pg_catalog.pg_attribute AS c ON c.attrelid = conrelid AND c.attnum = child_number
  JOIN pg_catalog.pg_attribute AS p ON p.attrelid = confrelid AND p.attnum = parent_number
  JOIN pg_catalog.pg_operator AS o ON o.oid = operator
) AS pair
WHERE contype = 'f' AND conparentid = 0 AND (conrelid IN (TABLE family) OR confrelid IN (TABLE family))
  -- A key that is not enforced has no triggers, and one whose triggers are off does nothing. Those
  -- that fire belong to the partitions' copies of a key, and in PostgreSQL 14 there may be no others.
  AND EXISTS (
    WITH RECURSIVE copies AS (
      SELECT k.oid
      UNION ALL
      SELECT below.oid FROM copies JOIN pg_catalog.pg_constraint AS below ON below.conparentid = copies.oid)
    SELECT FROM copies JOIN pg_catalog.pg_trigger ON tgconstraint = copies.oid WHERE tgenabled IN ('O', 'A'))
ORDER BY k.oid
