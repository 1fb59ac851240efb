-- Those that this transaction has made.
SELECT json_agg(relname) AS names, sum(pg_catalog.pg_relation_size(oid))::bigint AS bytes
FROM pg_catalog.pg_class WHERE relkind = 'i' AND xmin = pg_catalog.pg_current_xact_id()::xid
