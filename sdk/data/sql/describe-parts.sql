-- The types that type $1 is made of: a composite's fields, a range's bounds or an array's elements.
SELECT atttypid AS type, atttypmod AS modifier, attnum AS place
FROM pg_catalog.pg_type AS t
JOIN pg_catalog.pg_attribute ON attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped
WHERE t.oid = $1::oid
UNION ALL
SELECT rngsubtype, -1, 0 FROM pg_catalog.pg_range WHERE $1::oid IN (rngtypid, rngmultitypid)
UNION ALL
SELECT typelem, -1, 0 FROM pg_catalog.pg_type WHERE oid = $1::oid AND typelem <> 0
ORDER BY place
