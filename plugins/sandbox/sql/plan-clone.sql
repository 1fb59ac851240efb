-- What a clone must not copy as it is. $1 names the tables to exclude, $2 is what hw_masks_list()
-- gave, and $3 names the schemas that stay behind. Parents come before their children.
WITH RECURSIVE relation AS (
  SELECT c.oid, nspname, relname, relkind
  FROM pg_catalog.pg_class AS c JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace
  WHERE relkind IN ('r', 'p')
), named AS (
  SELECT given, oid
  FROM pg_catalog.json_array_elements_text($1) AS given
  LEFT JOIN relation ON given IN (nspname || '.' || relname, pg_catalog.format('%I.%I', nspname, relname))
    OR (given IN (relname, pg_catalog.quote_ident(relname)) AND pg_catalog.pg_table_is_visible(oid))
), excluded AS (
  SELECT oid FROM named WHERE oid IS NOT NULL
  UNION SELECT inhrelid FROM excluded JOIN pg_catalog.pg_inherits ON inhparent = oid
), ancestry (oid, depth) AS (
  SELECT oid, 0 FROM relation
  UNION SELECT inhrelid, depth + 1 FROM ancestry JOIN pg_catalog.pg_inherits ON inhparent = oid
), special AS (
  SELECT relation.*, mask.columns, oid IN (TABLE excluded) AS excluded,
    oid IN (TABLE excluded) OR mask.blocked IS NOT NULL AS emptied
  FROM relation
  LEFT JOIN pg_catalog.jsonb_to_recordset($2)
    AS mask (schema_name text, table_name text, columns jsonb, blocked text)
    ON (schema_name, table_name) = (nspname, relname)
  WHERE mask.columns IS NOT NULL OR oid IN (TABLE excluded)
), omitted AS (
  SELECT tableoid, oid FROM pg_catalog.pg_constraint
  WHERE contype = 'f' AND confrelid IN (
    SELECT oid FROM special WHERE emptied
    UNION SELECT pg_catalog.pg_partition_ancestors(oid) FROM special WHERE emptied)
  UNION ALL
  SELECT t.tableoid, t.oid FROM pg_catalog.pg_trigger AS t
  JOIN pg_catalog.pg_proc AS p ON p.oid = tgfoid
  JOIN pg_catalog.pg_namespace AS n ON n.oid = pronamespace
  WHERE $3::jsonb ? nspname
)
SELECT pg_catalog.json_build_object(
  'unknown', (SELECT min(given) FROM named WHERE oid IS NULL),
  'omitted', (SELECT pg_catalog.json_agg(tableoid || ' ' || oid) FROM omitted),
  'tables', (
    SELECT pg_catalog.json_agg(pg_catalog.json_build_object(
      'sql', pg_catalog.format('"%s"."%s"', replace(nspname, '"', '""'), replace(relname, '"', '""')),
      'excluded', excluded, 'copied', relkind = 'r' AND NOT emptied,
      'columns', (
        SELECT pg_catalog.json_agg(pg_catalog.json_build_object('name', attname,
          'masked', columns ? attname, 'generated', attgenerated <> '', 'identity', attidentity <> '')
          ORDER BY attnum)
        FROM pg_catalog.pg_attribute
        WHERE attrelid = special.oid AND attnum > 0 AND NOT attisdropped AND NOT emptied))
      ORDER BY depth, nspname, relname)
    FROM special JOIN (SELECT oid, max(depth) AS depth FROM ancestry GROUP BY oid) AS d USING (oid)))
