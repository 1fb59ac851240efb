-- The partial unique indexes over plain columns of table $1, each with its condition and the columns
-- that this reads. Of indexes that say the same, one is listed.
SELECT DISTINCT ON (condition, sorted)
       index.relname::text AS name,
       to_jsonb(i) @> '{"indnullsnotdistinct": true}' AS nulls_equal,
       key.columns,
       pg_get_expr(i.indpred, i.indrelid) AS condition,
       -- The number 0 stands for the whole row.
       ARRAY(
         SELECT attname::text FROM pg_catalog.pg_attribute
         WHERE attrelid = i.indrelid AND attnum > 0 AND NOT attisdropped AND EXISTS (
           SELECT FROM regexp_matches(i.indpred::text, ':varattno (\d+)', 'g') AS used
           WHERE used[1]::int IN (0, attnum))
       ) AS inputs
FROM pg_catalog.pg_index AS i
JOIN pg_catalog.pg_class AS index ON index.oid = i.indexrelid,
LATERAL (
  SELECT array_agg(a.attname::text ORDER BY place) AS columns,
         array_agg(a.attnum ORDER BY a.attnum) AS sorted,
         -- Under another collation an index can tell apart values that its column holds equal.
         bool_and(a.attcollation = i.indcollation[place] OR c.collisdeterministic) AS faithful
  FROM generate_series(0, i.indnkeyatts - 1) AS place
  JOIN pg_catalog.pg_attribute AS a ON a.attrelid = i.indrelid AND a.attnum = i.indkey[place]
  LEFT JOIN pg_catalog.pg_collation AS c ON c.oid = a.attcollation
) AS key
WHERE i.indrelid = $1::text::regclass AND i.indisunique AND i.indisvalid
  AND i.indpred IS NOT NULL AND i.indexprs IS NULL AND key.faithful
ORDER BY condition, sorted, nulls_equal DESC, name
