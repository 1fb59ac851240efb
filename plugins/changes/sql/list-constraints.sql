-- The constraints of table $1 that a query can test. A check's `condition` holds for a good row. A
-- unique index covers the rows for which `condition` holds, `terms` selects what it holds of one,
-- and `clash` compares those of the rows `own` and `other`. `inputs` are the columns' numbers.
WITH rule AS (
  SELECT conname AS name, pg_catalog.pg_get_expr(conbin, conrelid) AS condition,
         NULL AS terms, NULL AS clash, conbin::text AS tree, '{}'::int2[] AS plain
  FROM pg_catalog.pg_constraint AS k
  WHERE conrelid = $1::oid AND contype = 'c'
    AND (pg_catalog.to_json(k) ->> 'conenforced')::boolean IS NOT FALSE
  UNION ALL
  SELECT relname, coalesce(pg_catalog.pg_get_expr(indpred, indrelid), 'true'), key.terms, key.clash,
         pg_catalog.concat(indexprs, indpred), pg_catalog.array_remove((indkey::int2[])[:indnkeyatts - 1], 0::int2)
  FROM pg_catalog.pg_index
  JOIN pg_catalog.pg_class AS index ON index.oid = indexrelid,
  LATERAL (
    SELECT pg_catalog.string_agg(pg_catalog.format('(%s)%s AS term%s',
             pg_catalog.pg_get_indexdef(indexrelid, place + 1, false),
             ' COLLATE ' || nullif(indcollation[place], 0)::regcollation, place), ', ') AS terms,
           pg_catalog.string_agg(pg_catalog.format('own.term%1$s::%2$s OPERATOR(%3$s.%4$s) other.term%1$s::%2$s',
             place, pg_catalog.format_type(opcintype, -1), oprnamespace::regnamespace, oprname), ' AND ') AS clash,
           -- A domain over an enum cannot be cast to anyenum.
           pg_catalog.bool_or(opcintype = 'pg_catalog.anyenum'::regtype AND typtype = 'd') AS is_incomparable
    FROM pg_catalog.generate_series(0, indnkeyatts - 1) AS place
    JOIN pg_catalog.pg_opclass AS class ON class.oid = indclass[place]
    JOIN pg_catalog.pg_amop
      ON amopfamily = opcfamily AND amoplefttype = opcintype AND amoprighttype = opcintype AND amopstrategy = 3
    JOIN pg_catalog.pg_operator AS o ON o.oid = amopopr
    LEFT JOIN pg_catalog.pg_attribute ON attrelid = indrelid AND attnum = indkey[place]
    LEFT JOIN pg_catalog.pg_type AS t ON t.oid = atttypid
  ) AS key
  WHERE indrelid = $1::oid AND indisunique AND indisvalid AND indimmediate AND NOT indisexclusion
    AND key.is_incomparable IS NOT TRUE
)
SELECT name, condition, terms, clash,
       plain::int[] || ARRAY(
         SELECT input[1]::int FROM pg_catalog.regexp_matches(tree, ':varattno (-?\d+)', 'g') AS input
       ) AS inputs
FROM rule
WHERE NOT EXISTS (
  SELECT FROM pg_catalog.regexp_matches(tree, 'funcid (\d+)', 'g') AS call
  WHERE (SELECT provolatile FROM pg_catalog.pg_proc WHERE oid = call[1]::oid) = 'v')
ORDER BY name
