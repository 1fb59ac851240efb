WITH emptied AS (
  DELETE FROM howdah.holdings
  WHERE (project_id, resource, holder) = ($1, $2, $3) AND $4::bigint = 0
)
INSERT INTO howdah.holdings
SELECT $1, $2, $3, $4 WHERE $4 > 0
ON CONFLICT (project_id, resource, holder) DO UPDATE SET units = excluded.units
