-- The table or index that was given the mark $1 under the name $2. Its comment ends in the OID that
-- it had then, which tells it from a copy if it has been renamed. A restore or a rebuild changes the
-- OID and keeps the name. Release 1.1 set no marks, so there $3 must fit instead: a column of the
-- table, or the options of the index.
SELECT c.oid, pg_catalog.format('%I.%I', nspname, relname) AS name
FROM (
  SELECT 1, objoid FROM pg_catalog.pg_description
  WHERE classoid = 'pg_catalog.pg_class'::regclass AND objsubid = 0 AND description = $1::text || objoid
  UNION ALL
  SELECT 2, oid FROM pg_catalog.pg_class, pg_catalog.obj_description(oid, 'pg_class') AS comment
  WHERE oid = pg_catalog.to_regclass($2)
    AND (pg_catalog.starts_with(comment, $1)
         OR comment IS NULL AND relkind IN ('i', 'I') AND pg_catalog.array_to_string(reloptions, ', ') = $3
         OR comment IS NULL AND relkind = 'r'
            AND EXISTS (SELECT FROM pg_catalog.pg_attribute WHERE attrelid = pg_class.oid AND attname = $3))
) AS found (rank, oid)
JOIN pg_catalog.pg_class AS c USING (oid)
JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace
ORDER BY rank
LIMIT 1
