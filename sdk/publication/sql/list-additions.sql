-- The logged tables that this transaction has made, and the columns that it has added to older
-- ones, as find-publication.sql takes them. A table's system columns are as old as the table.
SELECT coalesce(pg_catalog.jsonb_agg(DISTINCT pg_catalog.jsonb_build_object(
         'schema', nspname, 'table', relname, 'made', true,
         'column', CASE WHEN NOT first.xmin = own.id THEN added.attname END)), '[]')::text
FROM (SELECT pg_catalog.pg_current_xact_id()::xid) AS own (id)
JOIN pg_catalog.pg_attribute AS added ON added.xmin = own.id AND added.attnum > 0 AND NOT added.attisdropped
JOIN pg_catalog.pg_class AS c ON c.oid = added.attrelid AND relkind IN ('r', 'p') AND relpersistence = 'p'
JOIN pg_catalog.pg_attribute AS first ON first.attrelid = c.oid AND first.attname = 'ctid'
JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace
