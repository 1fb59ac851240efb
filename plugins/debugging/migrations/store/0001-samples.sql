-- A slot is the start of an interval, in seconds since 1970. Of several hosts, the first to sample in
-- it is kept.
CREATE TABLE howdah.metric_samples (
  project_id text,
  slot bigint,
  metrics json NOT NULL,
  PRIMARY KEY (project_id, slot)
);
CREATE INDEX ON howdah.metric_samples (slot);
