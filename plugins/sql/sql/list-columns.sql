-- The columns of table $2 in schema $1, as a verbose plan names them under the alias $3. `target` is
-- where an index would go, and `leads` says that one begins with the column already.
SELECT quote_ident(attname) AS name, quote_ident($3) || '.' || quote_ident(attname) AS mention,
  (SELECT format('%s.%I', relnamespace::regnamespace, relname) FROM pg_catalog.pg_class
   WHERE oid = coalesce(pg_catalog.pg_partition_root(attrelid), attrelid)) AS target,
  EXISTS (SELECT FROM pg_catalog.pg_index WHERE indrelid = attrelid AND indkey[0] = attnum AND indpred IS NULL) AS leads
FROM pg_catalog.pg_attribute
WHERE attrelid = pg_catalog.to_regclass(format('%I.%I', $1::text, $2::text)) AND attnum > 0 AND NOT attisdropped
ORDER BY attnum
