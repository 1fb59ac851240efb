-- The tables that stand to the table $1 as $2 says. $3 names a column of it.
WITH RECURSIVE descendant (oid) AS (
  SELECT inhrelid FROM pg_catalog.pg_inherits WHERE inhparent = $1::oid
  UNION
  SELECT inhrelid FROM pg_catalog.pg_inherits JOIN descendant ON inhparent = descendant.oid
), named AS (
  SELECT attnum FROM pg_catalog.pg_attribute WHERE attrelid = $1 AND attname = $3::name
), outgoing AS (
  SELECT * FROM pg_catalog.pg_constraint WHERE contype = 'f' AND conrelid = $1
), incoming AS (
  -- A change of rows also reaches the descendants, to which keys of their own may refer.
  SELECT * FROM pg_catalog.pg_constraint
  WHERE contype = 'f'
    AND (confrelid = $1 OR confrelid IN (TABLE descendant)
                           AND $2::text IN ('deleted with', 'cleared by delete', 'updated with'))
)
SELECT oid FROM descendant WHERE $2::text = 'descendants'
UNION
SELECT partdefid FROM pg_catalog.pg_partitioned_table WHERE $2 = 'default partition' AND partrelid = $1
UNION
SELECT confrelid FROM outgoing
WHERE $2 = 'referenced'
   OR $2 = 'key partners' AND (TABLE named) = ANY (conkey)
UNION
SELECT conrelid FROM incoming
WHERE $2 = 'referencing'
   OR $2 = 'deleted with' AND confdeltype = 'c'
   OR $2 = 'cleared by delete' AND confdeltype IN ('n', 'd')
   OR $2 = 'key partners' AND (TABLE named) = ANY (confkey)
   OR $2 = 'updated with' AND confupdtype IN ('c', 'n', 'd')
      AND (SELECT attnum FROM pg_catalog.pg_attribute WHERE attrelid = confrelid AND attname = $3) = ANY (confkey)
ORDER BY 1
