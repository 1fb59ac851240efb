-- What could refuse a row of table $1. `violation` is true of a breaking row named `candidate`
-- that has `columns`, and "$table" and "$row" for where it is stored, if it is. Where that is NULL,
-- only a real write can tell. A rule that is `partial` may also be broken by rows that the role
-- does not see, and one that is `incoming` only by a change to its columns.
--
-- What only later versions of PostgreSQL have in their catalogs is read through to_jsonb().
WITH RECURSIVE descendants AS (
  SELECT inhrelid AS oid FROM pg_catalog.pg_inherits WHERE inhparent = $1::regclass
  UNION
  SELECT inhrelid FROM descendants JOIN pg_catalog.pg_inherits ON inhparent = descendants.oid
),
enforced AS (
  SELECT c.*, to_jsonb(c) @> '{"conperiod": true}' AS temporal
  FROM pg_catalog.pg_constraint AS c
  WHERE $1::regclass IN (conrelid, confrelid) AND NOT to_jsonb(c) @> '{"conenforced": false}'
),
-- A key covers a table's partitions, but not its inheritance children.
relations AS NOT MATERIALIZED (
  SELECT oid, relispartition,
         CASE WHEN relkind = 'p' THEN '' ELSE 'ONLY ' END || oid::regclass::text AS sql
  FROM pg_catalog.pg_class
),
operators AS NOT MATERIALIZED (
  SELECT oid, format('OPERATOR(%s.%s)', oprnamespace::regnamespace, oprname) AS sql
  FROM pg_catalog.pg_operator
)

-- The values that a call gives are checked for NULL without a query.
SELECT 'not_null' AS kind, a.attname::text AS name, ARRAY[a.attname] AS columns,
       format('num_nulls(%I) = 1', a.attname) AS violation, false AS partial, false AS incoming
FROM pg_catalog.pg_attribute AS a
WHERE a.attrelid = $1::regclass AND a.attnotnull AND a.attnum > 0 AND (a.atthasdef OR EXISTS (
  SELECT FROM enforced WHERE contype = 'n' AND NOT convalidated AND conkey[1] = a.attnum))

UNION ALL
SELECT 'check', c.conname,
       ARRAY(SELECT coalesce(a.attname, '')
             FROM unnest(c.conkey) AS number
             LEFT JOIN pg_catalog.pg_attribute AS a ON a.attrelid = c.conrelid AND a.attnum = number),
       format('(%s) IS FALSE', pg_get_expr(c.conbin, c.conrelid)), false, false
FROM enforced AS c
WHERE c.contype = 'c'

UNION ALL
-- A key WITHOUT OVERLAPS refuses an empty period.
SELECT 'check', c.conname, ARRAY[a.attname], format('isempty(%I)', a.attname), false, false
FROM enforced AS c
JOIN pg_catalog.pg_attribute AS a
  ON a.attrelid = c.conrelid AND a.attnum = c.conkey[cardinality(c.conkey)]
WHERE c.contype IN ('p', 'u') AND c.temporal

UNION ALL
-- An index that is not ready refuses nothing, and an invalid one knows only some of the rows.
SELECT CASE WHEN i.indisexclusion THEN 'exclusion' ELSE 'unique' END, index.relname,
       key.columns || ARRAY(
         SELECT coalesce(a.attname, '')
         FROM regexp_matches(i.indpred::text, ':varattno (\d+)', 'g') AS used
         LEFT JOIN pg_catalog.pg_attribute AS a ON a.attrelid = i.indrelid AND a.attnum = used[1]::int),
       -- The names in a partial index's condition mean first the candidate's, and then the other's.
       CASE WHEN i.indexprs IS NULL AND i.indisvalid AND key.known THEN format(
         '(%3$s) AND EXISTS (SELECT FROM %1$s AS other WHERE (%3$s) AND %2$s'
         ' AND (other.tableoid, other.ctid) IS DISTINCT FROM (candidate."$table", candidate."$row"))',
         own.sql, key.clash, coalesce(pg_get_expr(i.indpred, i.indrelid), 'true')) END,
       row_security_active(i.indrelid), false
FROM pg_catalog.pg_index AS i
JOIN pg_catalog.pg_class AS index ON index.oid = i.indexrelid
JOIN relations AS own ON own.oid = i.indrelid
LEFT JOIN enforced AS c ON c.conindid = i.indexrelid AND c.contype IN ('p', 'u'),
LATERAL (
  SELECT array_agg(a.attname) AS columns, bool_and(o.sql IS NOT NULL) AS known,
         string_agg(format(
           CASE WHEN to_jsonb(i) @> '{"indnullsnotdistinct": true}'
                THEN '(other.%1$I %2$s candidate.%1$I %3$s OR num_nulls(other.%1$I, candidate.%1$I) = 2)'
                ELSE 'other.%1$I %2$s candidate.%1$I %3$s' END,
           a.attname, o.sql, 'COLLATE ' || nullif(i.indcollation[place], 0)::regcollation),
           ' AND ') AS clash
  FROM generate_series(0, i.indnkeyatts - 1) AS place
  JOIN pg_catalog.pg_attribute AS a ON a.attrelid = i.indrelid AND a.attnum = i.indkey[place]
  JOIN pg_catalog.pg_opclass AS class ON class.oid = i.indclass[place]
  LEFT JOIN operators AS o ON o.oid = coalesce(c.conexclop[place + 1], (
    SELECT amopopr FROM pg_catalog.pg_amop
    WHERE (amopfamily, amoplefttype, amoprighttype, amopstrategy)
          = (class.opcfamily, class.opcintype, class.opcintype, 3)))
) AS key
WHERE i.indrelid = $1::regclass AND i.indisunique AND i.indisready

UNION ALL
-- A foreign key sees rows that row-level security hides from us. A row may refer to itself. One
-- that was broken before a NOT VALID key was added may stay so, while its columns do not change.
SELECT 'foreign_key', c.conname, pairs.own || CASE WHEN reflexive THEN pairs.referenced END,
       CASE WHEN NOT row_security_active(c.confrelid) AND NOT (reflexive AND c.temporal) THEN format(
         CASE WHEN c.confmatchtype = 'f'
              THEN 'num_nulls(%1$s) > 0 AND num_nonnulls(%1$s) > 0 OR ' ELSE '' END
         || 'num_nulls(%1$s) = 0 AND '
         || CASE WHEN c.temporal
                 THEN '(SELECT range_agg(other.%7$I) @> candidate.%8$I FROM %2$s AS other WHERE %3$s)'
                 ELSE 'EXISTS (SELECT FROM %2$s AS other WHERE %3$s)' END
         || ' IS NOT TRUE'
         || CASE WHEN reflexive THEN ' AND (%4$s) IS NOT TRUE' ELSE '' END
         || CASE WHEN c.convalidated THEN '' ELSE
              ' AND NOT EXISTS (SELECT FROM %5$s AS earlier WHERE %6$s'
              ' AND earlier.tableoid = candidate."$table" AND earlier.ctid = candidate."$row")' END,
         pairs.list, target.sql, pairs.equal, pairs.itself, c.conrelid::regclass, pairs.kept,
         pairs.referenced[cardinality(c.conkey)], pairs.own[cardinality(c.conkey)]) END,
       false, false
FROM enforced AS c
JOIN relations AS target ON target.oid = c.confrelid,
LATERAL (SELECT c.confrelid = c.conrelid) AS shape (reflexive),
LATERAL (
  SELECT array_agg(own.attname ORDER BY place) AS own,
         array_agg(referenced.attname ORDER BY place) AS referenced,
         string_agg(format('candidate.%I', own.attname), ', ') AS list,
         string_agg(format('other.%I %s', referenced.attname, operand), ' AND ') AS equal,
         string_agg(format('candidate.%I %s', referenced.attname, operand), ' AND ') AS itself,
         string_agg(format('earlier.%I %s', own.attname, operand), ' AND ') AS kept
  FROM unnest(c.conkey, c.confkey, c.conpfeqop) WITH ORDINALITY AS k (own, referenced, operator, place)
  JOIN pg_catalog.pg_attribute AS own ON own.attrelid = c.conrelid AND own.attnum = k.own
  JOIN pg_catalog.pg_attribute AS referenced
    ON referenced.attrelid = c.confrelid AND referenced.attnum = k.referenced
  JOIN operators AS o ON o.oid = k.operator,
  format('%s candidate.%I %s', o.sql, own.attname,
         'COLLATE ' || nullif(referenced.attcollation, 0)::regcollation) AS operand
) AS pairs
WHERE c.conrelid = $1::regclass AND c.contype = 'f'
  AND (c.conparentid = 0 OR NOT target.relispartition)

UNION ALL
SELECT DISTINCT 'foreign_key', c.conname,
       ARRAY(SELECT attname FROM pg_catalog.pg_attribute
             WHERE attrelid = c.confrelid AND attnum = ANY (c.confkey)),
       NULL, false, true
FROM enforced AS c
WHERE c.confrelid = $1::regclass AND c.contype = 'f'

UNION ALL
SELECT 'exclusion', conname, NULL, NULL, false, false FROM enforced WHERE contype = 'x'

UNION ALL
-- With no policy at all, row-level security refuses every row.
SELECT CASE WHEN polname IS NULL THEN 'row-level security of' ELSE 'policy' END,
       coalesce(polname, relname), NULL, NULL, false, false
FROM pg_catalog.pg_class AS c
LEFT JOIN pg_catalog.pg_policy ON polrelid = c.oid
WHERE c.oid = $1::regclass AND row_security_active(c.oid)

UNION ALL
SELECT 'partition bounds of', relname, NULL, NULL, false, false
FROM pg_catalog.pg_class
WHERE oid = $1::regclass AND (relkind = 'p' OR relispartition)

UNION ALL
SELECT 'constraints of the tables under', relname, NULL, NULL, false, false
FROM pg_catalog.pg_class
WHERE oid = $1::regclass AND EXISTS (
  SELECT FROM descendants AS d
  WHERE EXISTS (SELECT FROM pg_catalog.pg_constraint WHERE conrelid = d.oid AND coninhcount = 0)
     OR EXISTS (SELECT FROM pg_catalog.pg_index JOIN relations AS index ON index.oid = indexrelid
                WHERE indrelid = d.oid AND indisunique AND NOT index.relispartition)
     OR EXISTS (SELECT attname FROM pg_catalog.pg_attribute WHERE attrelid = d.oid AND attnotnull
                EXCEPT
                SELECT attname FROM pg_catalog.pg_attribute WHERE attrelid = $1::regclass AND attnotnull))
