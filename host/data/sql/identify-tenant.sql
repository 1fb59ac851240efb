-- What has the name $1 now, and whether the database belongs to the role.
SELECT database.oid AS database_oid, role.oid AS role_oid, database.datdba = role.oid AS owned
FROM (SELECT $1::name) AS tenant (name)
LEFT JOIN pg_catalog.pg_database AS database ON datname = name
LEFT JOIN pg_catalog.pg_roles AS role ON rolname = name
