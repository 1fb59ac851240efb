-- The foreign keys between the relations whose oids are $1, which it tells by their places there.
-- $2 are those that the caller has named; with $3, it lists only the keys that point at them.
--
-- A partitioned table has the keys of its partitions. A partition counts by itself only if it is
-- named, or if a key points at just that one, and then it has the keys of the tables above it.
WITH key AS MATERIALIZED (
  -- The others are the copies that PostgreSQL makes for partitions.
  SELECT * FROM pg_catalog.pg_constraint WHERE contype = 'f' AND conparentid = 0
), node AS MATERIALIZED (
  SELECT c.oid, wanted.place, c.relispartition
  FROM unnest($1::oid[]) WITH ORDINALITY AS wanted (oid, place)
  JOIN pg_catalog.pg_class AS c ON c.oid = wanted.oid
  WHERE NOT c.relispartition OR c.oid = ANY ($2::oid[]) OR c.oid IN (SELECT confrelid FROM key)
), above AS MATERIALIZED (
  SELECT oid AS node, place, oid AS member FROM node
  UNION
  SELECT oid, place, relid::oid FROM node, pg_partition_ancestors(oid) WHERE relispartition
), source AS (
  SELECT key.oid AS key, above.node, above.place FROM key JOIN above ON member = key.conrelid
  UNION
  SELECT key.oid, node.oid, node.place
  FROM key
  CROSS JOIN pg_partition_ancestors(key.conrelid) AS ancestor
  JOIN node ON node.oid = ancestor.relid::oid
)
SELECT DISTINCT ON (source.place, target.place, pairs.list)
       source.place AS source, target.place AS target, key.conname AS name,
       pairs.list::json AS pairs, pairs.readable,
       (SELECT indisprimary FROM pg_catalog.pg_index WHERE indexrelid = key.conindid) AS to_primary
FROM source
JOIN key ON key.oid = source.key
JOIN above AS target ON target.member = key.confrelid,
LATERAL (
  SELECT json_agg(json_build_object(
           'own', own.attname,
           'own_sql', quote_ident(own.attname),
           'referenced', referenced.attname,
           'referenced_sql', quote_ident(referenced.attname),
           -- It is && for a PERIOD, and an extension's = may lie outside the search path.
           'operator', CASE WHEN pg_operator_is_visible(o.oid) THEN o.oprname::text
                            ELSE format('OPERATOR(%s.%s)', o.oprnamespace::regnamespace, o.oprname)
                       END) ORDER BY k.place)::text AS list,
         bool_and(has_column_privilege(source.node, own.attname, 'SELECT, INSERT, UPDATE'))
           AS visible,
         bool_and(has_column_privilege(source.node, own.attname, 'SELECT')
                  AND has_column_privilege(target.node, referenced.attname, 'SELECT')) AS readable
  FROM unnest(key.conkey, key.confkey, key.conpfeqop)
       WITH ORDINALITY AS k (own, referenced, operator, place)
  JOIN pg_catalog.pg_attribute AS own ON own.attrelid = key.conrelid AND own.attnum = k.own
  JOIN pg_catalog.pg_attribute AS referenced
    ON referenced.attrelid = key.confrelid AND referenced.attnum = k.referenced
  JOIN pg_catalog.pg_operator AS o ON o.oid = k.operator
) AS pairs
WHERE pairs.visible AND (NOT $3::boolean OR target.node = ANY ($2))
ORDER BY source.place, target.place, pairs.list, key.conname
