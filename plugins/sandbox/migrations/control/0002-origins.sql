-- What was made is known by its identity: whatever takes its name later is someone else's. NULL is
-- for an identity that has not been recorded, and 0 for an object that was gone by then.
ALTER TABLE howdah.sandboxes
  ADD database_oid oid,
  ADD role_oid oid,
  ADD group_oid oid,
  -- What it is a copy of, as origin.c writes that. NULL if nobody recorded it.
  ADD origin jsonb,
  -- Whether its password may be known outside Howdah.
  ADD handed_out boolean NOT NULL DEFAULT true;

-- Those of each sandbox's objects that are still there under their names. CREATE DATABASE cannot
-- commit together with its record, so where an identity is missing, the marks of the making decide:
-- the role is in the group, and the database is the role's and closed.
CREATE VIEW howdah.holdings AS
SELECT s.id, d.oid AS database_oid, r.oid AS role_oid, g.oid AS group_oid,
  d.datname AS database_name, r.rolname AS role_name, g.rolname AS group_name
FROM howdah.sandboxes AS s
CROSS JOIN LATERAL (
  SELECT EXISTS (
    SELECT FROM pg_catalog.pg_auth_members AS m
    JOIN pg_catalog.pg_roles AS member ON member.oid = m.member
    JOIN pg_catalog.pg_roles AS parent ON parent.oid = m.roleid
    WHERE member.rolname = s.role_name AND parent.rolname = s.database_name)) AS roles (paired)
LEFT JOIN pg_catalog.pg_roles AS r
  ON r.rolname = s.role_name AND coalesce(r.oid = s.role_oid, paired)
LEFT JOIN pg_catalog.pg_roles AS g
  ON g.rolname = s.database_name AND coalesce(g.oid = s.group_oid, paired)
LEFT JOIN pg_catalog.pg_database AS d
  ON d.datname = s.database_name AND coalesce(
    d.oid = s.database_oid,
    d.datdba = r.oid AND (d.datacl IS NOT NULL OR NOT d.datallowconn)
      -- A finished template database belongs to the administrator.
      OR s.dump_path IS NOT NULL AND d.datacl IS NOT NULL AND NOT d.datallowconn);

UPDATE howdah.sandboxes AS s
SET role_oid = coalesce(h.role_oid, 0), group_oid = coalesce(h.group_oid, 0),
  database_oid = coalesce(h.database_oid, CASE WHEN s.state <> 'making' THEN 0::oid END)
FROM howdah.holdings AS h
WHERE h.id = s.id;
