-- A row if the extension $1 is there already, or if its authors let any user install it. Of those,
-- languages and tablefunc run code or SQL that they are given.
SELECT FROM pg_catalog.pg_extension WHERE extname = $1::name
UNION ALL
SELECT FROM pg_catalog.pg_available_extension_versions
WHERE name = $1 AND (trusted OR name = 'vector') AND name !~ '^(pl|tablefunc$|lo$)'
