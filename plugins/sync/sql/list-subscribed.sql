-- [oid, column number] for the project's tables and columns that the mirror $2 names; 0 is the table. If
-- the subscription $1 exists, a table that it does not feed has only taken the name of a copy.
WITH copy AS (
  SELECT c.oid, entry FROM jsonb_array_elements($2) AS entry
  JOIN pg_namespace AS n ON nspname = entry ->> 'schema_name'
  JOIN pg_class AS c ON relnamespace = n.oid AND relname = entry ->> 'table_name' AND relkind = 'r'
  WHERE NOT EXISTS (SELECT FROM pg_subscription AS s
                    WHERE subname = $1 AND c.oid NOT IN (SELECT srrelid FROM pg_subscription_rel WHERE srsubid = s.oid))
)
SELECT coalesce(jsonb_agg(jsonb_build_array(oid::bigint, number)), '[]')::text
FROM copy, LATERAL (
  SELECT 0 UNION ALL
  SELECT attnum FROM pg_attribute
  WHERE attrelid = copy.oid AND attname::text IN (SELECT value ->> 'name' FROM jsonb_array_elements(entry -> 'columns'))
) AS part (number)
