-- The columns that masks have matched, so that a mask stays with one that is renamed. JSON is kept
-- as text, since PostgreSQL never looks inside it.
CREATE TABLE howdah.mask_sightings (
  position bigint GENERATED ALWAYS AS IDENTITY,
  hash text PRIMARY KEY,
  origin text NOT NULL, -- the name by which a pattern first matched the column
  sighting text NOT NULL
);

-- The [masking NAME] groups that have held for a project, so that it keeps them under another name.
CREATE TABLE howdah.mask_groups (
  project_id text NOT NULL,
  name text NOT NULL,
  place text NOT NULL, -- where the project's database is, which outlasts its deletion
  PRIMARY KEY (project_id, name)
);

-- Records of the masks under which an operation has worked. NULL stands for none.
ALTER TABLE howdah.operations ADD masks text[];

-- The scopes, projects and masks that a result rests on, beyond those that its tool declares.
ALTER TABLE howdah.executions ADD grounds text;
