-- The roles whose names would make them helpers of the role $1. `marked` ones are in the group $2 or
-- have the comment $3; `lends` is for one whose rights $1 inherits.
SELECT helper.rolname AS name,
       pg_catalog.shobj_description(helper.oid, 'pg_authid') IS NOT DISTINCT FROM $3 OR EXISTS (
         SELECT FROM pg_catalog.pg_auth_members
         WHERE member = helper.oid AND pg_catalog.pg_get_userbyid(roleid) = $2) AS marked,
       EXISTS (
         SELECT FROM pg_catalog.pg_auth_members
         WHERE roleid = helper.oid AND pg_catalog.pg_get_userbyid(member) = $1) AS lends
FROM pg_catalog.pg_roles AS helper
WHERE pg_catalog.starts_with(helper.rolname, $1 || '_')
