-- What could refuse a row of table $1. `violation` is true of a breaking row named `candidate`
-- that has `columns`, and "$table" and "$row" for where it is stored, if it is. Where that is NULL,
-- only a real write can tell.
SELECT 'check' AS kind, c.conname::text AS name,
       ARRAY(SELECT coalesce(a.attname, '')
             FROM unnest(c.conkey) AS number
             LEFT JOIN pg_catalog.pg_attribute AS a ON a.attrelid = c.conrelid AND a.attnum = number)
         AS columns,
       format('(%s) IS FALSE', pg_get_expr(c.conbin, c.conrelid)) AS violation
FROM pg_catalog.pg_constraint AS c
WHERE c.conrelid = $1::regclass AND c.contype = 'c'

UNION ALL
SELECT 'unique', index.relname, key.columns,
       CASE WHEN i.indpred IS NULL AND i.indexprs IS NULL THEN format(
         'EXISTS (SELECT FROM %s AS other WHERE %s AND (other.tableoid, other.ctid)'
         ' IS DISTINCT FROM (candidate."$table", candidate."$row"))',
         i.indrelid::regclass, key.equal) END
FROM pg_catalog.pg_index AS i
JOIN pg_catalog.pg_class AS index ON index.oid = i.indexrelid,
LATERAL (
  SELECT array_agg(a.attname) AS columns,
         string_agg(format('other.%1$I = candidate.%1$I', a.attname), ' AND ') AS equal
  FROM unnest(i.indkey::int2[]) WITH ORDINALITY AS k (number, place)
  JOIN pg_catalog.pg_attribute AS a ON a.attrelid = i.indrelid AND a.attnum = k.number
  WHERE k.place <= i.indnkeyatts
) AS key
WHERE i.indrelid = $1::regclass AND i.indisunique

UNION ALL
-- A foreign key sees rows that row-level security hides from us. A row may refer to itself.
SELECT 'foreign_key', c.conname,
       pairs.own || CASE WHEN c.confrelid = c.conrelid THEN pairs.referenced END,
       CASE WHEN NOT row_security_active(c.confrelid) THEN format(
         '%s AND NOT EXISTS (SELECT FROM %s AS other WHERE %s) AND (%s) IS NOT TRUE',
         pairs.present, c.confrelid::regclass, pairs.equal,
         CASE WHEN c.confrelid = c.conrelid THEN pairs.itself ELSE 'false' END) END
FROM pg_catalog.pg_constraint AS c
JOIN pg_catalog.pg_class AS target ON target.oid = c.confrelid,
LATERAL (
  SELECT array_agg(own.attname) AS own, array_agg(referenced.attname) AS referenced,
         string_agg(format('candidate.%I IS NOT NULL', own.attname), ' AND ') AS present,
         string_agg(format('other.%I = candidate.%I', referenced.attname, own.attname), ' AND ')
           AS equal,
         string_agg(format('candidate.%I = candidate.%I', referenced.attname, own.attname), ' AND ')
           AS itself
  FROM unnest(c.conkey, c.confkey) AS k (own, referenced)
  JOIN pg_catalog.pg_attribute AS own ON own.attrelid = c.conrelid AND own.attnum = k.own
  JOIN pg_catalog.pg_attribute AS referenced
    ON referenced.attrelid = c.confrelid AND referenced.attnum = k.referenced
) AS pairs
WHERE c.conrelid = $1::regclass AND c.contype = 'f'
  AND (c.conparentid = 0 OR NOT target.relispartition)

UNION ALL
SELECT 'exclusion', conname, NULL, NULL
FROM pg_catalog.pg_constraint
WHERE conrelid = $1::regclass AND contype = 'x'

UNION ALL
-- The bits are ROW, BEFORE and INSERT: a trigger that may fill in a column that was left out.
SELECT CASE WHEN tgtype & 7 = 7 THEN 'filling trigger' ELSE 'trigger' END, tgname, NULL, NULL
FROM pg_catalog.pg_trigger
WHERE tgrelid = $1::regclass AND NOT tgisinternal AND tgenabled <> 'D'

UNION ALL
SELECT 'policy', polname, NULL, NULL
FROM pg_catalog.pg_policy
WHERE polrelid = $1::regclass AND row_security_active(polrelid)

UNION ALL
SELECT 'partition bounds of', relname, NULL, NULL
FROM pg_catalog.pg_class
WHERE oid = $1::regclass AND (relkind = 'p' OR relispartition)
