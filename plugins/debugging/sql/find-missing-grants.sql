-- What would let this role read table $2 of schema $1, if it may not.
SELECT concat_ws(' ',
  CASE WHEN NOT usable THEN format('GRANT USAGE ON SCHEMA %I TO %I;', nspname, current_user) END,
  CASE WHEN NOT readable THEN format('GRANT SELECT ON %I.%I TO %I;', nspname, relname, current_user) END)
FROM pg_catalog.pg_class AS c
JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace,
LATERAL (SELECT has_schema_privilege(n.oid, 'USAGE') AS usable,
  has_table_privilege(c.oid, 'SELECT') AS readable) AS rights
WHERE nspname = $1 AND relname = $2 AND NOT (usable AND readable)
