-- After readable.sql: what a clone must not or cannot copy as it is. $1 names the tables to exclude,
-- $2 is what hw_masks_list() gave, $3 names the schemas that stay behind, $4 is whether rows are
-- wanted, and $5 whether the source has masks.
, dumped AS (
  -- The second spelling is also a pattern that pg_dump takes literally.
  SELECT *,
    pg_catalog.format('"%s"."%s"', replace(nspname, '"', '""'), replace(relname, '"', '""')) AS sql
  FROM relation
  WHERE NOT $3::jsonb ? nspname AND oid NOT IN (
    SELECT objid FROM pg_catalog.pg_depend
    WHERE classid = 'pg_catalog.pg_class'::regclass AND deptype = 'e'
    EXCEPT SELECT pg_catalog.unnest(extconfig) FROM pg_catalog.pg_extension)
), named AS (
  SELECT given, oid
  FROM pg_catalog.json_array_elements_text($1) AS given
  LEFT JOIN relation ON relkind IN ('r', 'p') AND (given IN (nspname || '.' || relname, shown)
    OR given IN (relname, pg_catalog.quote_ident(relname)) AND pg_catalog.pg_table_is_visible(oid))
), excluded AS (
  SELECT oid FROM named WHERE oid IS NOT NULL
  UNION SELECT inhrelid FROM excluded JOIN pg_catalog.pg_inherits ON inhparent = oid
), ancestry (oid, ancestor, depth) AS (
  SELECT oid, oid, 0 FROM dumped WHERE relkind IN ('r', 'p')
  UNION SELECT inhrelid, ancestor, depth + 1 FROM ancestry JOIN pg_catalog.pg_inherits ON inhparent = oid
), absent (classid, objid) AS (
  -- pg_dump cannot even describe a table that it may not read, so what rests on one stays behind too.
  SELECT 'pg_catalog.pg_class'::regclass::oid, oid FROM dumped WHERE relkind IN ('r', 'p') AND NOT readable
  UNION
  SELECT next.* FROM absent, LATERAL (
    SELECT d.classid, d.objid FROM pg_catalog.pg_depend AS d
    WHERE (refclassid, refobjid) = (absent.classid, absent.objid) AND NOT EXISTS (
      SELECT FROM pg_catalog.pg_sequence
      WHERE seqrelid = d.objid AND d.classid = 'pg_catalog.pg_class'::regclass AND deptype = 'a')
    UNION ALL
    SELECT refclassid, refobjid FROM pg_catalog.pg_depend AS d
    WHERE (d.classid, d.objid) = (absent.classid, absent.objid) AND deptype = 'i'
      AND d.classid = 'pg_catalog.pg_rewrite'::regclass) AS next
), route AS (
  -- A partition's rows are those that the policies of the table above it show.
  SELECT DISTINCT ON (ancestry.oid) ancestry.oid, above.sql AS through
  FROM ancestry JOIN dumped AS above ON above.oid = ancestor
  WHERE depth > 0 AND above.relkind = 'p' AND above.filter IS NOT NULL
  ORDER BY ancestry.oid, depth DESC
), fate AS (
  SELECT dumped.*, mask.columns AS masked, through, oid IN (TABLE excluded) AS excluded,
    oid IN (SELECT objid FROM absent WHERE classid = 'pg_catalog.pg_class'::regclass) AS absent,
    oid IN (TABLE excluded) OR mask.blocked IS NOT NULL AS emptied
  FROM dumped LEFT JOIN route USING (oid)
  LEFT JOIN pg_catalog.jsonb_to_recordset($2)
    AS mask (schema_name text, table_name text, columns jsonb, blocked text)
    ON (schema_name, table_name) = (nspname, relname)
), source_table AS (
  SELECT * FROM fate JOIN (SELECT oid, max(depth) AS depth FROM ancestry GROUP BY oid) AS d USING (oid)
), thinned AS (
  SELECT oid FROM source_table WHERE absent OR emptied OR (filter IS NOT NULL OR through IS NOT NULL) AND $4
), omitted AS (
  SELECT tableoid, oid FROM pg_catalog.pg_constraint
  WHERE contype = 'f'
    AND confrelid IN (TABLE thinned UNION SELECT pg_catalog.pg_partition_ancestors(oid) FROM thinned)
  UNION ALL
  SELECT t.tableoid, t.oid FROM pg_catalog.pg_trigger AS t
  JOIN pg_catalog.pg_proc AS p ON p.oid = tgfoid
  JOIN pg_catalog.pg_namespace AS n ON n.oid = pronamespace
  WHERE $3::jsonb ? nspname
  UNION ALL
  TABLE absent
), gap AS (
  SELECT shown, sql, 'unreadable' AS reason, NULL::jsonb AS columns FROM source_table
  WHERE absent AND NOT excluded
  UNION ALL
  SELECT shown, sql, 'masked_key', NULL FROM source_table
  WHERE $4 AND emptied AND NOT absent AND NOT excluded
  UNION ALL
  SELECT shown, sql, 'masked_columns', masked FROM source_table
  WHERE $4 AND masked IS NOT NULL AND NOT absent AND NOT emptied
  UNION ALL
  SELECT shown, sql, 'row_security', NULL FROM source_table
  WHERE $4 AND filter IS NOT NULL AND NOT absent AND NOT emptied
  UNION ALL
  SELECT shown, sql, 'unlogged', NULL FROM source_table
  WHERE $4 AND relpersistence = 'u' AND pg_catalog.pg_is_in_recovery() AND NOT absent AND NOT emptied
  UNION ALL
  SELECT 'pg_largeobject', 'pg_largeobject', 'masked_large_objects', NULL
  WHERE $4 AND $5 AND EXISTS (SELECT FROM pg_catalog.pg_largeobject_metadata)
  UNION ALL
  SELECT shown, sql, 'unreadable_sequence', NULL FROM fate
  WHERE $4 AND relkind = 'S' AND NOT readable AND NOT EXISTS (
    SELECT FROM pg_catalog.pg_depend JOIN source_table AS owner ON owner.oid = refobjid
    WHERE objid = fate.oid AND classid = 'pg_catalog.pg_class'::regclass AND refclassid = classid
      AND (owner.absent OR owner.excluded))
)
SELECT pg_catalog.json_build_object(
  'unknown', (SELECT min(given) FROM named WHERE oid IS NULL),
  'omitted', (SELECT pg_catalog.json_agg(tableoid || ' ' || oid) FROM omitted),
  'absent', (SELECT pg_catalog.json_agg(sql) FROM fate WHERE absent),
  'unset', (SELECT pg_catalog.json_agg(sql) FROM fate WHERE relkind = 'S' AND NOT readable),
  'bypassed', (SELECT pg_catalog.json_agg(sql ORDER BY sql) FROM source_table
               WHERE $4 AND bypassed AND NOT absent AND NOT excluded),
  'gaps', (
    SELECT pg_catalog.json_agg(pg_catalog.json_strip_nulls(pg_catalog.json_build_object(
      'table', shown, 'sql', sql, 'reason', reason, 'columns', columns)) ORDER BY reason DESC, shown)
    FROM gap),
  'contents', (
    SELECT pg_catalog.json_agg(pg_catalog.json_build_object(
      'id', oid, 'schema_name', nspname, 'table_name', relname, 'shown_rows', filter,
      'columns', (
        SELECT pg_catalog.json_object_agg(attname, attnum) FROM pg_catalog.pg_attribute
        WHERE attrelid = source_table.oid AND attnum > 0 AND NOT attisdropped
          AND (masked ? attname) IS NOT TRUE)))
    FROM source_table WHERE $4 AND NOT absent AND NOT emptied),
  -- Those whose rows pg_dump must not copy. Parents come before their children.
  'tables', (
    SELECT pg_catalog.json_agg(pg_catalog.json_build_object(
      'sql', sql, 'id', oid, 'through', through, 'excluded', excluded,
      'copied', relkind = 'r' AND NOT emptied,
      'columns', (
        SELECT pg_catalog.json_agg(pg_catalog.json_build_object('name', attname,
          'masked', masked ? attname, 'generated', attgenerated <> '', 'identity', attidentity <> '')
          ORDER BY attnum)
        FROM pg_catalog.pg_attribute
        WHERE attrelid = source_table.oid AND attnum > 0 AND NOT attisdropped AND NOT emptied))
      ORDER BY depth, nspname, relname)
    FROM source_table WHERE NOT absent AND (masked IS NOT NULL OR excluded OR through IS NOT NULL)))
