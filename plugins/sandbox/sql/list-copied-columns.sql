-- Those of the columns $3 that the table $1.$2 has here. `hidden` ones cannot be searched for values.
SELECT attname AS name, pg_catalog.row_security_active(c.oid) AS hidden
FROM pg_catalog.pg_class AS c JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace
JOIN pg_catalog.pg_attribute ON attrelid = c.oid
WHERE nspname = $1 AND relname = $2 AND relkind IN ('r', 'p') AND $3::jsonb ? attname
  -- A clone numbers a masked identity anew, and computes a generated column.
  AND attidentity = '' AND attgenerated = ''
