WITH entry AS (
  INSERT INTO howdah.ledger (kind, microcredits, project_id, note) VALUES ($1, $2, $3, $4)
)
UPDATE howdah.balance SET microcredits = microcredits + $2
