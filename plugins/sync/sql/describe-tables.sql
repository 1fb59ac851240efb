-- The source's tables: those of the JSON array $1, by name or by oid, or else all; after ($3, $4),
-- and at most $5. "published" is the table's entry in the publication $2. The JSON array $6 names the
-- tables whose row-level security the operator has accepted.
--
-- A "version" differs after anything that could have changed values and sent no rows, even if that was
-- undone since: it is made of the ids of the transactions that last wrote the catalog's rows.
SELECT jsonb_strip_nulls(jsonb_build_object(
         'schema_name', nspname, 'table_name', relname, 'oid', c.oid, 'file', relfilenode,
         -- The row type is renamed along with the table, and maintenance leaves it alone. A new timeline
         -- is a failover or a recovery, which may have lost rows that were sent.
         'version', (SELECT concat_ws('/', t.xmin, p.xmin, left(pg_walfile_name(pg_current_wal_lsn()), 8))
                     FROM pg_type AS t, pg_publication AS p WHERE t.oid = reltype AND pubname = $2),
         'row_security', nullif(row_security, false),
         'column_grants', nullif(EXISTS (SELECT FROM pg_attribute, aclexplode(attacl)
                                         WHERE attrelid = c.oid AND NOT attisdropped AND privilege_type = 'SELECT'), false),
         'estimated_rows', greatest(reltuples, pg_stat_get_live_tuples(c.oid), 0)::bigint,
         -- pg_total_relation_size() would wait behind a migration's lock.
         'estimated_total_bytes', (
           SELECT sum(part.relpages) * current_setting('block_size')::int FROM pg_class AS part
           WHERE part.oid = ANY (ARRAY[c.oid, c.reltoastrelid] || ARRAY(SELECT indexrelid FROM pg_index WHERE indrelid = c.oid))),
         'whole_rows', relreplident = 'f', 'sync_key', sync_key, 'sync_key_candidates', coalesce(candidates, '[]'),
         'columns', coalesce(columns, '[]'), 'foreign_keys', coalesce(foreign_keys, '[]'),
         'ineligible_code', obstacle.code, 'ineligible_reason', obstacle.reason, 'fix', obstacle.fix,
         'published', (SELECT entry.oid FROM pg_publication_rel AS entry JOIN pg_publication AS p ON p.oid = prpubid
                       WHERE prrelid = c.oid AND pubname = $2 AND pubinsert AND pubupdate AND pubdelete AND pubtruncate)))::text
FROM (SELECT c.*, nspname, format('%I.%I', nspname, relname) AS name
      FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = relnamespace
      WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^(pg_|information_schema$)'
        AND ($1::jsonb IS NULL
             OR (nspname::text, relname::text) IN (SELECT value ->> 'schema_name', value ->> 'table_name' FROM jsonb_array_elements($1))
             OR c.oid IN (SELECT (value ->> 'oid')::oid FROM jsonb_array_elements($1)))
        AND ($3::text IS NULL OR (nspname, relname) > ($3::name, $4::name))
      ORDER BY nspname, relname LIMIT $5) AS c
-- From 18 on, publishing such a table makes the source refuse its own updates.
CROSS JOIN LATERAL (
  SELECT relreplident = 'f' AND current_setting('server_version_num')::int >= 180000
         AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attgenerated <> '' AND NOT attisdropped)
) AS hazard (generated_identity)
-- A parent's policies hold for all who read a partition or a child through it.
CROSS JOIN LATERAL (
  WITH RECURSIVE lineage (id) AS (SELECT c.oid UNION SELECT inhparent FROM lineage JOIN pg_inherits ON inhrelid = id)
  SELECT bool_or((SELECT relrowsecurity FROM pg_class WHERE oid = id)) AS row_security FROM lineage
) AS protection
-- From 18 on, a column can be NOT NULL and yet have NULLs in old rows.
CROSS JOIN LATERAL (
  SELECT ARRAY(SELECT conkey[1] FROM pg_constraint WHERE conrelid = c.oid AND contype = 'n' AND NOT convalidated)
) AS unproven (maybe_null)
CROSS JOIN LATERAL (
  SELECT jsonb_agg(key ORDER BY NOT indisprimary, index.relname) AS candidates,
         jsonb_agg(key ORDER BY NOT indisprimary, index.relname) FILTER (WHERE
           CASE c.relreplident WHEN 'd' THEN indisprimary WHEN 'i' THEN indisreplident
                               WHEN 'f' THEN NOT generated_identity END) -> 0 AS sync_key
  FROM pg_index JOIN pg_class AS index ON index.oid = indexrelid,
  LATERAL (SELECT jsonb_build_object('kind', CASE WHEN indisprimary THEN 'primary_key' ELSE 'unique_index' END,
                                     'index_name', index.relname, 'columns', jsonb_agg(attname ORDER BY place)) AS key
           FROM unnest(indkey[:indnkeyatts - 1]) WITH ORDINALITY AS part (number, place)
           JOIN pg_attribute ON attrelid = indrelid AND attnum = number
           HAVING bool_and(attnotnull AND attnum <> ALL (maybe_null) AND attgenerated = '') AND count(DISTINCT attnum) = count(*)) AS described
  WHERE indrelid = c.oid AND indisunique AND indisvalid AND indimmediate AND NOT indisexclusion
    AND indpred IS NULL AND indexprs IS NULL
) AS keys
CROSS JOIN LATERAL (
  SELECT jsonb_agg(jsonb_build_object(
           'number', attnum, 'name', attname, 'type', format_type(atttypid, atttypmod), 'base', base,
           'version', concat_ws('/', a.xmin, type_version),
           'missing', CASE WHEN atthasmissing THEN array_to_string(attmissingval, '') END,
           'generated', CASE WHEN attgenerated <> '' THEN pg_get_expr(adbin, adrelid) END,
           -- PostgreSQL sends no generated value, and the project has only built-in functions to compute it with.
           'omitted', nullif(attgenerated <> '' AND EXISTS (
             SELECT FROM pg_depend
             WHERE (classid, objid, objsubid) IN (('pg_attrdef'::regclass, d.oid, 0), ('pg_class'::regclass, c.oid, attnum))
               AND (refclassid, refobjid) <> ('pg_class'::regclass, c.oid)), false)) ORDER BY attnum) AS columns
  FROM pg_attribute AS a
  LEFT JOIN pg_attrdef AS d ON (adrelid, adnum) = (attrelid, attnum),
  LATERAL (
    WITH RECURSIVE chain (id, modifier, arrays, step) AS (
      SELECT atttypid, atttypmod, 0, 0
      UNION ALL
      SELECT CASE WHEN typtype = 'd' THEN typbasetype ELSE typelem END,
             CASE WHEN typtype = 'd' THEN typtypmod ELSE modifier END, arrays + (typtype <> 'd')::int, step + 1
      FROM chain JOIN pg_type AS t ON t.oid = id
      WHERE typtype = 'd' OR t.oid = (SELECT typarray FROM pg_type WHERE oid = t.typelem)
    )
    -- The type beneath domains and arrays. With neither "sql", "enum" nor "extension", it becomes text.
    SELECT CASE
             WHEN arrays > 1 THEN '{}'
             WHEN home.nspname = 'pg_catalog' AND typtype <> 'c' AND typname !~ '^(reg|aclitem|pg_node_tree)'
               THEN jsonb_build_object('sql', format_type(id, modifier), 'array', arrays = 1)
             WHEN typtype = 'e' AND home.nspname <> 'howdah' THEN jsonb_build_object(
               'array', arrays = 1, 'schema', home.nspname, 'enum', typname,
               'labels', ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = id ORDER BY enumsortorder))
             ELSE jsonb_build_object(
               'array', arrays = 1 AND typdelim = ',', 'name', typname,
               'modifier', substring(format_type(id, modifier) FROM '\([\w,]*\)$'),
               'extension', (SELECT extname FROM pg_depend JOIN pg_extension AS e ON e.oid = refobjid
                             WHERE (classid, objid, deptype) = ('pg_type'::regclass, id, 'e') AND (arrays = 0 OR typdelim = ',')))
           END AS base
    FROM chain JOIN pg_type AS t ON t.oid = id JOIN pg_namespace AS home ON home.oid = typnamespace
    ORDER BY step DESC LIMIT 1
  ) AS type,
  -- How a value reads depends on the labels and the fields of every type within its own.
  LATERAL (
    WITH RECURSIVE within (id) AS (
      SELECT a.atttypid WHERE a.atttypid >= 16384
      UNION
      SELECT part FROM within JOIN pg_type AS t ON t.oid = id,
      LATERAL (VALUES (typbasetype), (typelem)
               UNION ALL SELECT rngsubtype FROM pg_range WHERE id IN (rngtypid, rngmultitypid)
               UNION ALL SELECT field.atttypid FROM pg_attribute AS field WHERE field.attrelid = typrelid) AS parts (part)
      WHERE part >= 16384
    )
    SELECT hashtextextended(string_agg(written, ' ' ORDER BY written), 0) AS type_version
    FROM within JOIN pg_type AS t ON t.oid = id,
    LATERAL (SELECT xmin::text FROM pg_enum WHERE enumtypid = id
             UNION ALL SELECT xmin::text FROM pg_attribute AS field WHERE field.attrelid = typrelid) AS writes (written)
  ) AS nested
  WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped
) AS described
CROSS JOIN LATERAL (
  SELECT jsonb_agg(jsonb_build_object(
           'from_schema', c.nspname, 'from_table', c.relname, 'from_columns', own_names,
           'to_schema', other_schema.nspname, 'to_table', other.relname, 'to_columns', other_names,
           'label', conname, 'certain', convalidated) ORDER BY conname) AS foreign_keys
  FROM pg_constraint AS link JOIN pg_class AS other ON other.oid = confrelid
  JOIN pg_namespace AS other_schema ON other_schema.oid = other.relnamespace,
  LATERAL (SELECT jsonb_agg(mine.attname ORDER BY place) AS own_names, jsonb_agg(theirs.attname ORDER BY place) AS other_names
           FROM unnest(conkey, confkey) WITH ORDINALITY AS pair (own_number, other_number, place)
           JOIN pg_attribute AS mine ON (mine.attrelid, mine.attnum) = (conrelid, own_number)
           JOIN pg_attribute AS theirs ON (theirs.attrelid, theirs.attnum) = (confrelid, other_number)) AS pairs
  -- One with PERIOD joins rows that overlap, and not rows that are equal.
  WHERE conrelid = c.oid AND contype = 'f' AND to_jsonb(link) -> 'conperiod' IS DISTINCT FROM 'true'
) AS related
LEFT JOIN LATERAL (
  SELECT * FROM (VALUES
    (relkind = 'p', 'TABLE_KIND_UNSUPPORTED', 'it is partitioned, and PostgreSQL would not tell when a partition comes or goes',
     'Select its partitions.'),
    (relkind <> 'r', 'TABLE_KIND_UNSUPPORTED', 'it is a view or a foreign table', 'Select the tables that it reads.'),
    (relpersistence <> 'p', 'TABLE_KIND_UNSUPPORTED', 'it is unlogged', format('ALTER TABLE %s SET LOGGED;', name)),
    (nspname ~ '^(howdah$|polygres_)', 'TABLE_NAME_UNSUPPORTED', 'the name of its schema is reserved', 'Move it to another schema.'),
    (sync_key IS NULL AND EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisunique AND indkey::int2[] && maybe_null),
     'SYNC_KEY_UNAVAILABLE', 'the NOT NULL of a column of its unique index is NOT VALID, so old rows may have no key',
     (SELECT string_agg(format('ALTER TABLE %s VALIDATE CONSTRAINT %I;', name, conname), ' ' ORDER BY conname) FROM pg_constraint
      WHERE conrelid = c.oid AND contype = 'n' AND NOT convalidated)),
    (candidates IS NULL, 'SYNC_KEY_UNAVAILABLE',
     'it has no unique key that is never NULL, deferred or generated, so publishing it could make the source refuse its own updates',
     format('ALTER TABLE %s ADD PRIMARY KEY (...);', name)),
    (sync_key IS NULL, 'SYNC_KEY_UNAVAILABLE', 'with its replica identity, publishing it would make the source refuse its own updates',
     format('ALTER TABLE %s REPLICA IDENTITY USING INDEX %I;', name, candidates -> 0 ->> 'index_name')),
    (NOT pg_has_role(relowner, 'USAGE'), 'SOURCE_PUBLICATION_PRIVILEGE_MISSING', 'only its owner may publish it',
     format('GRANT %s TO %I;', relowner::regrole, current_user)),
    (NOT has_schema_privilege(relnamespace, 'USAGE') OR NOT has_table_privilege(c.oid, 'SELECT'),
     'SOURCE_PUBLICATION_PRIVILEGE_MISSING', 'the role may not read it',
     format('GRANT USAGE ON SCHEMA %1$I TO %3$I; GRANT SELECT ON %2$s TO %3$I;', nspname, name, current_user)),
    (row_security AND NOT coalesce($6::jsonb, '[]') @> jsonb_build_array(jsonb_build_object('schema_name', nspname, 'table_name', relname)),
     'SYNC_ROW_SECURITY_UNACCEPTED',
     'it or a parent has row-level security, which the copy would lack, so all who can read the project would see every row',
     'Only an operator can accept that: with `howdah sync preflight --accept-row-security` or, once the sync exists, `howdah sync accept-row-security`.'),
    (row_security_active(c.oid), 'SOURCE_PUBLICATION_PRIVILEGE_MISSING', 'row-level security would hide rows from the first copy',
     format('ALTER ROLE %I BYPASSRLS;', current_user))
  ) AS obstacles (applies, code, reason, fix)
  WHERE applies LIMIT 1
) AS obstacle ON true
ORDER BY nspname, relname
