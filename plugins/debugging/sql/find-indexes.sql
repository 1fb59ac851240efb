-- The indexes named $2, or else those that collections count on, $1; of those, also the missing ones.
WITH expected AS (
  SELECT index_name, collection_name, pg_catalog.to_regclass("table") AS table_oid
  FROM pg_catalog.json_to_recordset($1) AS item (index_name text, collection_name text, "table" text)
), present AS (
  SELECT indexrelid, indrelid, relname::text, amname, indisvalid, indclass[0] AS class
  FROM pg_catalog.pg_index JOIN pg_catalog.pg_class AS c ON c.oid = indexrelid
  JOIN pg_catalog.pg_am AS method ON method.oid = relam
)
SELECT nspname AS index_schema, coalesce(present.relname, index_name) AS index_name,
  nspname AS table_schema, indexed.relname AS table_name, coalesce(amname, 'hnsw') AS access_method,
  collection_name, indisvalid AS valid,
  (SELECT format('SELECT FROM %1$s ORDER BY %2$s OPERATOR(%3$s.%4$s) (SELECT %2$s FROM %1$s WHERE %2$s IS NOT NULL LIMIT 1) LIMIT 10',
     indrelid::regclass, pg_catalog.pg_get_indexdef(indexrelid, 1, true), oprnamespace::regnamespace, oprname)
   FROM pg_catalog.pg_opclass AS o JOIN pg_catalog.pg_amop ON amopfamily = opcfamily AND amoppurpose = 'o'
   JOIN pg_catalog.pg_operator AS operator ON operator.oid = amopopr
   WHERE o.oid = class LIMIT 1) AS probe
FROM present
FULL JOIN expected ON (table_oid::oid, index_name) = (indrelid, present.relname)
LEFT JOIN pg_catalog.pg_class AS indexed ON indexed.oid = coalesce(indrelid, table_oid)
LEFT JOIN pg_catalog.pg_namespace AS n ON n.oid = indexed.relnamespace
WHERE CASE WHEN $2::text IS NULL THEN collection_name IS NOT NULL
  ELSE $2 IN (coalesce(present.relname, index_name), nspname || '.' || coalesce(present.relname, index_name)) END
ORDER BY 1, 2
LIMIT 100
