-- After readable.sql: something of the contents $1, from plan-clone.sql, that the project has come
-- to withhold. $2 is what hw_masks_list() gave. A table or a column is followed both through a
-- change of its name and to whatever has taken that name.
, copied AS (
  SELECT * FROM pg_catalog.jsonb_to_recordset($1)
    AS copied (id oid, schema_name name, table_name name, columns jsonb, shown_rows jsonb)
), pair AS (
  SELECT copied.*, relation.* FROM copied JOIN relation ON oid = id
  UNION ALL
  SELECT copied.*, relation.* FROM copied
  JOIN relation ON (nspname, relname) = (schema_name, table_name) AND oid <> id
), mask AS (
  SELECT * FROM pg_catalog.jsonb_to_recordset($2)
    AS mask (schema_name name, table_name name, columns jsonb)
)
SELECT shown, 'mask' AS cause, attname
FROM pair JOIN mask ON (mask.schema_name, mask.table_name) = (nspname, relname)
JOIN pg_catalog.pg_attribute ON attrelid = oid AND mask.columns ? attname
WHERE pair.columns ? attname OR oid = id AND attnum::text IN (
  SELECT value FROM pg_catalog.jsonb_each_text(pair.columns))
UNION ALL
SELECT shown, 'grant', NULL FROM pair WHERE NOT readable
UNION ALL
SELECT shown, 'policy', NULL FROM pair
WHERE filter IS NOT NULL AND (filter -> 'permissive' @> (shown_rows -> 'permissive')
  AND shown_rows -> 'restrictive' @> (filter -> 'restrictive')) IS NOT TRUE
LIMIT 1
