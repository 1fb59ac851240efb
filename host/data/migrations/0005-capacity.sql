-- Money is counted in microcredits: a million make a credit, which pays for one cent.

-- One row: the sum of the ledger. Its lock puts all payments in a line.
CREATE TABLE howdah.balance (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  microcredits bigint NOT NULL DEFAULT 0 CHECK (microcredits >= 0)
);
INSERT INTO howdah.balance DEFAULT VALUES;

CREATE TABLE howdah.ledger (
  position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  at timestamptz NOT NULL DEFAULT now(),
  kind text NOT NULL,
  microcredits bigint NOT NULL, -- below zero for what leaves the balance
  project_id text REFERENCES howdah.projects,
  note text
);
CREATE INDEX ON howdah.ledger (project_id, at);

-- What a project may spend in a calendar month. Without a row, it may spend nothing.
CREATE TABLE howdah.spending_limits (
  project_id text PRIMARY KEY REFERENCES howdah.projects,
  microcredits bigint NOT NULL CHECK (microcredits > 0)
);

CREATE VIEW howdah.spending AS
SELECT project_id, microcredits AS limit_microcredits,
       (SELECT coalesce(-sum(microcredits), 0)::bigint FROM howdah.ledger
        WHERE project_id = limits.project_id AND at >= date_trunc('month', now(), 'UTC'))
         AS spent_microcredits
FROM howdah.spending_limits AS limits;

-- In these two, a capacity of 0 is no limit.
CREATE TABLE howdah.quotes (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  project_id text NOT NULL REFERENCES howdah.projects,
  plan text NOT NULL,
  storage_mib bigint NOT NULL,
  context_capacity bigint NOT NULL,
  graph_capacity bigint NOT NULL,
  monthly_cents bigint NOT NULL,
  due_cents bigint NOT NULL,
  currency text NOT NULL,
  expires_at timestamptz NOT NULL,
  bought_at timestamptz
);
CREATE INDEX ON howdah.quotes (expires_at) WHERE bought_at IS NULL;

CREATE TABLE howdah.subscriptions (
  project_id text PRIMARY KEY REFERENCES howdah.projects,
  plan text NOT NULL,
  storage_mib bigint NOT NULL,
  context_capacity bigint NOT NULL,
  graph_capacity bigint NOT NULL,
  monthly_cents bigint NOT NULL,
  paid_cents bigint NOT NULL, -- for the month that ends at paid_until
  paid_until timestamptz NOT NULL,
  lapsed boolean NOT NULL DEFAULT false -- a renewal was not paid, so the default plan applies
);

-- Points and graph units, as the plugins that hold them report.
CREATE TABLE howdah.holdings (
  project_id text REFERENCES howdah.projects,
  resource text CHECK (resource IN ('context', 'graph')),
  holder text,
  units bigint NOT NULL CHECK (units > 0),
  PRIMARY KEY (project_id, resource, holder)
);
