-- What gives the current database's policies for role $1 to role $2; REASSIGN OWNED leaves them.
SELECT format('ALTER POLICY %I ON %s TO %I', polname, polrelid::regclass, $2::text)
FROM pg_catalog.pg_policy JOIN pg_catalog.pg_roles AS r ON r.oid = ANY (polroles)
WHERE rolname = $1
