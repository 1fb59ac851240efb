-- The first publication that would pick up any of the JSON array $1 of {schema, table, column?,
-- made?}, and which of them. It goes on from a WITH that guard.c begins with published_schemas.
additions AS (
  SELECT pg_catalog.concat_ws('.', wanted.schema, wanted.table, wanted.column) AS name,
         wanted.column IS NOT NULL AS is_column, n.oid AS namespace, c.oid AS relation
  FROM pg_catalog.jsonb_to_recordset($1) AS wanted (schema text, "table" text, "column" text, made boolean)
  LEFT JOIN pg_catalog.pg_namespace AS n ON n.nspname = wanted.schema
  LEFT JOIN pg_catalog.pg_class AS c ON relnamespace = n.oid AND relname = wanted.table
  WHERE wanted.made OR (c.oid IS NULL) = (wanted.column IS NULL)
),
-- A column is added to every child and partition, and a partition is published with its parents.
descendants (name, member) AS (
  SELECT name, relation FROM additions WHERE is_column
  UNION
  SELECT name, inhrelid FROM descendants JOIN pg_catalog.pg_inherits ON inhparent = member
),
family AS (
  SELECT name, c.oid AS relation, relnamespace AS namespace
  FROM descendants
  JOIN pg_catalog.pg_class AS c
    ON c.oid = ANY (member || ARRAY(SELECT relid::oid FROM pg_catalog.pg_partition_ancestors(member)))
  WHERE relpersistence = 'p'
  UNION ALL
  SELECT name, NULL, namespace FROM additions WHERE NOT is_column
),
accepted AS (
  SELECT pg_catalog.replace(pg_catalog.regexp_replace(pg_catalog.btrim(entry, E' \t\r\n'), E'([\\\\%_])', E'\\\\\\1', 'g'),
                            '*', '%') AS pattern
  FROM pg_catalog.pg_namespace,
       pg_catalog.regexp_split_to_table(
         pg_catalog.substring(pg_catalog.obj_description(oid, 'pg_namespace'), 'Subscribers accept:(.*)'), ',') AS entry
  WHERE nspname = 'howdah'
)
SELECT pubname AS publication, puballtables AS takes_all,
       pg_catalog.string_agg(DISTINCT name, ', ') AS names,
       pg_catalog.jsonb_agg(DISTINCT name)::text AS objects
FROM pg_catalog.pg_publication AS publication, family
WHERE NOT EXISTS (SELECT FROM accepted WHERE name LIKE pattern)
  AND (puballtables
       OR (publication.oid, namespace) IN (SELECT * FROM published_schemas)
       -- Column lists came with PostgreSQL 15.
       OR EXISTS (SELECT FROM pg_catalog.pg_publication_rel AS listed
                  WHERE prpubid = publication.oid AND prrelid = relation
                    AND pg_catalog.to_jsonb(listed) ->> 'prattrs' IS NULL))
GROUP BY pubname, puballtables
ORDER BY pubname
LIMIT 1
