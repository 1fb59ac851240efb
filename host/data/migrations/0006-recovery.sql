-- What recovery may do with an operation. host/operations/recovery.c has the rules.
ALTER TABLE howdah.operations
  ADD starter text, -- the only process that may run it, until that has seen its end; NULL for any
  ADD starter_until timestamptz, -- that process renews this while it lives
  ADD runs_left integer, -- NULL for no limit but that of its attempts; below 0 once it is spent
  ADD contained boolean NOT NULL DEFAULT false,
  ADD rewound boolean NOT NULL DEFAULT false; -- a restore brought it back, and it must not act

-- Release 1.1 did not record who started these, so none of them is run again unasked.
UPDATE howdah.operations
SET starter = 'unknown', starter_until = now(), runs_left = 0
WHERE finished_at IS NULL
  AND (plugin = 'imports' OR (plugin, kind) = ('context', 'collection_delete'));

UPDATE howdah.operations SET contained = true
WHERE NOT cleaned AND plugin IN ('context', 'graph') AND kind <> 'embed';

-- The host, and each plugin, that has dealt with a restore.
CREATE TABLE howdah.restores (
  id text,
  component text,
  at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (id, component)
);
