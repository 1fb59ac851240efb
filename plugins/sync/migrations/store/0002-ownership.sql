-- What the operator has accepted: {"unlimited_wal": true, "row_security": [{schema_name, table_name}]}.
ALTER TABLE howdah.sync_attempts ADD accepted jsonb NOT NULL DEFAULT '{}';

-- A sync that exists already starts without "accepted", "made" and "copies_known". The first look at
-- its servers fills them in.
ALTER TABLE howdah.syncs
  ADD accepted jsonb,
  ADD made jsonb, -- {name, origin, publication}: the names in use, and what they stood for when they were made
  ADD copies_known boolean NOT NULL DEFAULT false,
  ADD withheld jsonb NOT NULL DEFAULT '[]', -- the tables whose row-level security nobody has accepted
  ADD restored boolean NOT NULL DEFAULT false; -- from a backup, so that the stream may be another home's
ALTER TABLE howdah.syncs ALTER made SET DEFAULT '{}', ALTER copies_known SET DEFAULT true;

-- The tables and columns that Howdah has made in the project's database. Column 0 is the table.
CREATE TABLE howdah.sync_copies (
  project_id text REFERENCES howdah.syncs ON DELETE CASCADE,
  table_oid oid,
  column_number smallint,
  PRIMARY KEY (project_id, table_oid, column_number)
);
