-- Table $1.$2, as one row for each column. Names are compared as text, since a cast to name would
-- cut a long one short and find another table.
WITH target AS MATERIALIZED (
  SELECT c.oid, c.relkind::text AS kind, c.relispartition,
         n.nspname ~ '^(pg_|information_schema$|howdah(_migrations)?$)'
           OR n.nspname = 'polygres_embeddings' AND c.relname ~ '^embeddings_[0-9]+$' AS system,
         c.relhassubclass AND c.relkind = 'r' AS inherited,
         pg_catalog.has_table_privilege(c.oid, 'SELECT') AS table_readable,
         EXISTS (
           SELECT FROM pg_catalog.pg_depend
           WHERE classid = 'pg_catalog.pg_class'::regclass AND objid = c.oid AND deptype = 'e'
         ) AS extension,
         (
           SELECT pg_catalog.json_agg(pg_catalog.json_build_object(
                    'name', index.relname,
                    'primary', i.indisprimary,
                    'deferrable', NOT i.indimmediate,
                    'temporal', i.indisexclusion,
                    -- PostgreSQL 14 has no such column.
                    'nulls_equal', pg_catalog.to_json(i) -> 'indnullsnotdistinct',
                    'columns', ARRAY(
                      SELECT a.attname
                      FROM pg_catalog.unnest(i.indkey::int2[]) WITH ORDINALITY AS k (number, place)
                      JOIN pg_catalog.pg_attribute AS a ON a.attrelid = c.oid AND a.attnum = k.number
                      WHERE k.place <= i.indnkeyatts
                      ORDER BY k.place))
                  ORDER BY i.indisprimary DESC, i.indnkeyatts, index.relname)
           FROM pg_catalog.pg_index AS i
           JOIN pg_catalog.pg_class AS index ON index.oid = i.indexrelid
           WHERE i.indrelid = c.oid AND i.indisunique AND i.indisvalid
             AND i.indpred IS NULL AND i.indexprs IS NULL
             -- Under another collation an index can tell apart values that its column holds equal.
             AND NOT EXISTS (
               SELECT FROM pg_catalog.generate_series(0, i.indnkeyatts - 1) AS place
               JOIN pg_catalog.pg_attribute AS a ON a.attrelid = c.oid AND a.attnum = i.indkey[place]
               WHERE a.attcollation <> i.indcollation[place] AND NOT (
                 SELECT collisdeterministic FROM pg_catalog.pg_collation WHERE oid = a.attcollation))
         ) AS keys
  FROM pg_catalog.pg_class AS c
  JOIN pg_catalog.pg_namespace AS n ON n.oid = c.relnamespace
  WHERE n.nspname = $1::text AND c.relname = $2::text AND c.relkind IN ('r', 'p', 'v', 'm', 'f')
)
SELECT target.*,
       a.attname AS name,
       a.atttypid AS type,
       a.atttypmod AS modifier,
       pg_catalog.format_type(a.atttypid, a.atttypmod) AS type_sql,
       -- varchar(n) and character(n) of a modest length need no cutting.
       a.atttypid IN (1042, 1043) AND a.atttypmod BETWEEN 0 AND 4096 AS short,
       a.attnotnull AS required,
       -- From PostgreSQL 18 on, NOT NULL may be NOT VALID, and then holds only for new rows.
       NOT a.attnotnull OR EXISTS (
         SELECT FROM pg_catalog.pg_constraint
         WHERE conrelid = target.oid AND contype = 'n' AND NOT convalidated AND conkey[1] = a.attnum
       ) AS nullable,
       (t.typtype = 'e' OR a.atttypid = ANY (
          '{bool,int2,int4,int8,text,varchar,bytea,uuid,date,timestamp,timestamptz}'::regtype[]))
         AND o.collisdeterministic IS NOT FALSE AS canonical,
       -- 1574 is nextval().
       t.typcategory = 'N' AND (
         a.attidentity <> '' OR target.relispartition
         OR coalesce(d.adbin, t.typdefaultbin)::text LIKE '%:funcid 1574 %'
         OR EXISTS (
           SELECT FROM pg_catalog.pg_depend
           JOIN pg_catalog.pg_sequence ON seqrelid = objid
           WHERE refclassid = 'pg_catalog.pg_class'::regclass AND refobjid = target.oid
             AND refobjsubid = a.attnum)) AS sequenced,
       t.typcategory = 'S'
         AND coalesce(d.adbin, t.typdefaultbin)::text LIKE '%:funcid 1574 %' AS numbered_text,
       a.atthasdef OR a.attidentity <> '' OR t.typdefaultbin IS NOT NULL AS defaulted,
       a.attgenerated <> '' OR a.attidentity = 'a' AS generated,
       pg_catalog.has_column_privilege(target.oid, a.attnum, 'SELECT') AS readable,
       pg_catalog.has_column_privilege(target.oid, a.attnum, 'INSERT') AS insertable,
       pg_catalog.has_column_privilege(target.oid, a.attnum, 'UPDATE') AS updatable
FROM target
LEFT JOIN pg_catalog.pg_attribute AS a
  ON a.attrelid = target.oid AND a.attnum > 0 AND NOT a.attisdropped
LEFT JOIN pg_catalog.pg_type AS t ON t.oid = a.atttypid
LEFT JOIN pg_catalog.pg_collation AS o ON o.oid = a.attcollation
LEFT JOIN pg_catalog.pg_attrdef AS d ON d.adrelid = target.oid AND d.adnum = a.attnum
ORDER BY a.attnum
