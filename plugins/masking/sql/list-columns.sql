-- A JSON object for each of the users' tables and views. It is sent as bytes, since one name in a
-- SQL_ASCII database that is not UTF-8 would otherwise fail the whole statement.
-- Each of `copies` is a column's number, and the table and number of one whose values it stores.
SELECT pg_catalog.encode(pg_catalog.convert_to(
  pg_catalog.json_build_object(
    'oid', c.oid::bigint, 'schema', n.nspname, 'table', c.relname,
    'numbers', columns.numbers, 'names', columns.names,
    'parents', ARRAY(SELECT inhparent::bigint FROM pg_catalog.pg_inherits WHERE inhrelid = c.oid),
    'copies', ARRAY(
      SELECT ARRAY[pg_catalog.unnest(conkey), confrelid::bigint, pg_catalog.unnest(confkey)]
      FROM pg_catalog.pg_constraint WHERE conrelid = c.oid AND contype = 'f'
      UNION ALL
      SELECT ARRAY[adnum, c.oid::bigint,
                   (pg_catalog.regexp_matches(adbin::text, ':varattno (\d+)', 'g'))[1]::bigint]
      FROM pg_catalog.pg_attrdef WHERE adrelid = c.oid AND columns.any_generated))::text,
  CASE pg_catalog.getdatabaseencoding() WHEN 'SQL_ASCII' THEN 'SQL_ASCII' ELSE 'UTF8' END), 'base64')
FROM pg_catalog.pg_class AS c
JOIN pg_catalog.pg_namespace AS n ON n.oid = c.relnamespace,
LATERAL (
  SELECT pg_catalog.array_agg(attnum ORDER BY attnum), pg_catalog.array_agg(attname ORDER BY attnum),
         pg_catalog.bool_or(attgenerated <> '')
  FROM pg_catalog.pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped
) AS columns (numbers, names, any_generated)
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname !~ '^(pg_|information_schema$|howdah$)'
  AND NOT (n.nspname = 'polygres_embeddings' AND c.relname ~ '^embeddings_[0-9]+$')
