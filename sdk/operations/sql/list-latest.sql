-- $1 lists the projects within reach, and $2 names one of them; either may be NULL for all.
-- Each half reads an index, since the table holds 30 days.
WITH latest AS (
  (SELECT id FROM howdah.operations
   WHERE NOT cleaned AND ($1::text IS NULL OR project_id = ANY (string_to_array($1, ' ')))
     AND ($2::text IS NULL OR project_id = $2))
  UNION ALL
  (SELECT id FROM howdah.operations
   WHERE cleaned AND ($1::text IS NULL OR project_id = ANY (string_to_array($1, ' ')))
     AND ($2::text IS NULL OR project_id = $2)
   ORDER BY finished_at DESC
   LIMIT $3)
)
SELECT * FROM howdah.described_operations JOIN latest USING (id)
ORDER BY finished_at DESC NULLS FIRST, position DESC
LIMIT $3
