-- What goes with an object of the kind $1, which the OID $2, the schema $3 and the name $4 pick out.
-- $5 is CASCADE. `relation` is the dependent itself, or else the table that it belongs to. Whole
-- relations come first, parents before partitions. Only what CASCADE adds has a description.
WITH RECURSIVE root (class, object, part) AS (
  SELECT 'pg_class'::regclass::oid, $2::oid, 0 WHERE $1::text = 'relation'
  UNION ALL
  SELECT 'pg_class'::regclass, attrelid, attnum FROM pg_catalog.pg_attribute
  WHERE $1 = 'column' AND attrelid = $2 AND attname = $4::name
  UNION ALL
  SELECT tableoid, oid, 0 FROM pg_catalog.pg_constraint
  WHERE $1 = 'constraint' AND conrelid = $2 AND $2 <> 0 AND conname = $4
  UNION ALL
  SELECT 'pg_type'::regclass, $2, 0 WHERE $1 = 'type'
  UNION ALL
  SELECT tableoid, oid, 0 FROM pg_catalog.pg_namespace WHERE $1 = 'schema' AND nspname = $3::name
  UNION ALL
  SELECT tableoid, oid, 0 FROM pg_catalog.pg_extension WHERE $1 = 'extension' AND extname = $4
  UNION ALL
  SELECT p.tableoid, p.oid, 0
  FROM pg_catalog.pg_proc AS p JOIN pg_catalog.pg_namespace AS n ON n.oid = pronamespace
  WHERE $1 = 'function' AND proname = $4 AND nspname = coalesce($3, nspname)
), reached (class, object, part, cascaded) AS (
  SELECT *, false FROM root WHERE object <> 0
  UNION
  SELECT next.* FROM reached, LATERAL (
    SELECT classid, objid, objsubid, deptype = 'n' FROM pg_catalog.pg_depend
    WHERE refclassid = class AND refobjid = object AND part IN (0, refobjsubid)
      AND (deptype <> 'n' OR $5::boolean)
    UNION ALL
    -- A view goes with its rule, and a generated column with its expression.
    SELECT refclassid, refobjid, refobjsubid, true FROM pg_catalog.pg_depend
    WHERE classid = class AND objid = object AND objsubid = part AND part = 0 AND deptype = 'i'
      AND cascaded
  ) AS next
), dependent AS (
  SELECT class, object, part, bool_and(cascaded) OR bool_or(cascaded) AND class = 'pg_class'::regclass AS cascaded
  FROM reached
  WHERE (class, object, part) NOT IN (TABLE root)
  GROUP BY class, object, part
)
SELECT coalesce(
         (SELECT indrelid FROM pg_catalog.pg_index WHERE indexrelid = c.oid), c.oid,
         (SELECT conrelid FROM pg_catalog.pg_constraint WHERE (tableoid, oid) = (class, object)),
         (SELECT tgrelid FROM pg_catalog.pg_trigger WHERE (tableoid, oid) = (class, object)),
         (SELECT adrelid FROM pg_catalog.pg_attrdef WHERE (tableoid, oid) = (class, object)),
         (SELECT polrelid FROM pg_catalog.pg_policy WHERE (tableoid, oid) = (class, object))
       ) AS relation,
       part = 0 AND relkind NOT IN ('i', 'I') AS is_whole,
       (SELECT attname FROM pg_catalog.pg_attribute
        WHERE attrelid = c.oid AND attnum = part AND relkind NOT IN ('i', 'I')) AS column,
       CASE WHEN cascaded AND part = 0 AND class <> 'pg_rewrite'::regclass
                 AND coalesce(relkind NOT IN ('r', 'p', 'm'), true)
            THEN (SELECT concat_ws(' ', type, identity) FROM pg_identify_object(class, object, 0))
       END AS description
FROM dependent
LEFT JOIN pg_catalog.pg_class AS c ON (c.tableoid, c.oid) = (class, object)
WHERE c.oid IS NULL OR c.relnamespace <> 'pg_toast'::regnamespace
ORDER BY (part = 0 AND relkind NOT IN ('i', 'I')) IS NOT TRUE,
         (SELECT count(*) FROM pg_partition_ancestors(c.oid)), object, part
