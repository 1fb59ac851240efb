-- The relations $1, as a row numbered -1 for which rows each has, and then one for each column.
-- `sources` is what that is made from, as pairs of an oid and a number. A view has `query` instead.
SELECT c.oid, n.nspname AS schema, c.relname AS table, part.*,
       n.nspname ~ '^(pg_|information_schema$|howdah$)'
         OR n.nspname = 'polygres_embeddings' AND c.relname ~ '^embeddings_[0-9]+$' AS system,
       c.relkind IN ('v', 'm') AS view
FROM pg_catalog.pg_class AS c
JOIN pg_catalog.pg_namespace AS n ON n.oid = c.relnamespace,
LATERAL (
  SELECT -1 AS number, NULL::name AS name, false AS expanded, rule.ev_action::text AS query,
         (
           SELECT pg_catalog.json_object_agg(k.conrelid, k.conkey)
           FROM pg_catalog.pg_constraint AS k
           WHERE k.contype = 'p' AND NOT k.condeferrable AND k.conrelid = ANY (ARRAY(
             SELECT refobjid FROM pg_catalog.pg_depend
             WHERE classid = 'pg_catalog.pg_rewrite'::regclass AND objid = rule.oid))
         ) AS keys,
         pg_catalog.array_to_string(ARRAY(
           -- The primary key,
           SELECT c.oid || ' ' || pg_catalog.unnest(conkey)
           FROM pg_catalog.pg_constraint WHERE conrelid = c.oid AND contype = 'p'
           UNION ALL
           -- the partition key, whose columns are recorded as parts of their table,
           SELECT c.oid || ' ' || objsubid FROM pg_catalog.pg_depend
           WHERE c.relkind = 'p' AND classid = 'pg_catalog.pg_class'::regclass AND objid = c.oid
             AND objsubid > 0 AND refobjid = c.oid AND deptype = 'i'
           UNION ALL
           -- and those of the partitions above and below.
           SELECT inhparent || ' -1' FROM pg_catalog.pg_inherits
           WHERE c.relispartition AND inhrelid = c.oid
           UNION ALL
           SELECT inhrelid || ' -1' FROM pg_catalog.pg_inherits
           WHERE c.relkind = 'p' AND inhparent = c.oid), ' ') AS sources
  FROM (SELECT) AS one
  LEFT JOIN pg_catalog.pg_rewrite AS rule
    ON rule.ev_class = c.oid AND rule.ev_type = '1' AND c.oid >= 16384

  UNION ALL
  SELECT a.attnum, a.attname, c.relkind = 'v' OR a.attgenerated = 'v', NULL, NULL,
         pg_catalog.array_to_string(ARRAY(
           -- What it is generated from,
           SELECT c.oid || ' ' || (pg_catalog.regexp_matches(adbin::text, ':varattno (\d+)', 'g'))[1]
           FROM pg_catalog.pg_attrdef
           WHERE a.attgenerated <> '' AND adrelid = c.oid AND adnum = a.attnum
           UNION ALL
           -- what it refers to, and so repeats,
           SELECT confrelid || ' ' || confkey[pg_catalog.array_position(conkey, a.attnum)]
           FROM pg_catalog.pg_constraint
           WHERE conrelid = c.oid AND contype = 'f' AND a.attnum = ANY (conkey)
           UNION ALL
           -- and its namesakes in parents and children.
           SELECT (SELECT attrelid || ' ' || attnum FROM pg_catalog.pg_attribute
                   WHERE attrelid = kin.oid AND attname = a.attname)
           FROM (SELECT inhparent FROM pg_catalog.pg_inherits
                 WHERE a.attinhcount > 0 AND inhrelid = c.oid
                 UNION ALL
                 SELECT inhrelid FROM pg_catalog.pg_inherits
                 WHERE c.relhassubclass AND inhparent = c.oid) AS kin (oid)), ' ')
  FROM pg_catalog.pg_attribute AS a
  WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
) AS part
WHERE c.oid = ANY ($1::oid[])
ORDER BY n.nspname, c.relname, part.number
