-- The password of each project's reader, which all hosts of this store share.
CREATE TABLE howdah.sql_readers (
  project_id text PRIMARY KEY,
  sealed_password text NOT NULL
);
