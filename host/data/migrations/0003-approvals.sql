-- A proposal that a person must approve. It goes when its proposal does.
CREATE TABLE howdah.approvals (
  id text PRIMARY KEY,
  digest text NOT NULL UNIQUE REFERENCES howdah.proposals ON DELETE CASCADE,
  status text NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'approved', 'denied')),
  caller text NOT NULL,
  caller_name text NOT NULL,
  tool text NOT NULL,
  project_id text,
  class text NOT NULL,
  particulars text NOT NULL, -- sealed, since arguments may hold rows' values
  created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON howdah.proposals (binding);

ALTER TABLE howdah.audit
  ADD caller_name text,
  ADD reason text,
  ADD approval_id text;
