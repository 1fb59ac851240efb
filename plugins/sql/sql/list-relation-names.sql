-- All that a statement could read if it wrote its own SQL, but for what belongs to extensions.
SELECT DISTINCT relname FROM pg_catalog.pg_class AS c
WHERE oid >= 16384 AND relkind IN ('r', 'p', 'v', 'm', 'f')
  AND (relkind <> 'v' OR NOT EXISTS (
    SELECT FROM pg_catalog.pg_depend WHERE (classid, objid, deptype) = (c.tableoid, c.oid, 'e')))
