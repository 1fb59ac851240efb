-- A project has one graph, and so this has at most one row.
CREATE TABLE howdah.graph (
  single boolean PRIMARY KEY DEFAULT true CHECK (single),
  id uuid NOT NULL DEFAULT gen_random_uuid(),
  configuration jsonb,
  settings jsonb NOT NULL DEFAULT '{}', -- those that differ from their defaults
  applied jsonb, -- the definition of the last build that succeeded
  watches text[] NOT NULL DEFAULT '{}', -- of the change feed; all that there may be
  build_id text,
  last_built_at timestamptz,
  created_at timestamptz NOT NULL DEFAULT now(),
  updated_at timestamptz NOT NULL DEFAULT now()
);
