-- The database and the role that Howdah made for a project, by identity: whatever takes their name
-- later is someone else's. NULL is for one that was not there.
CREATE TABLE howdah.tenants (
  project_id text PRIMARY KEY REFERENCES howdah.projects,
  database_oid oid,
  role_oid oid
);
