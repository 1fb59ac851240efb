-- A table with row security, or a view whose rows may depend on a setting or on who reads it.
SELECT relname FROM pg_catalog.pg_class
WHERE oid >= 16384
  AND (relrowsecurity
       OR relkind = 'v' AND pg_catalog.pg_get_viewdef (oid) ~* 'current_setting|current_user|current_role|pg_has_role')
LIMIT 1
