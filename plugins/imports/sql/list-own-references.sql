-- The foreign keys by which rows of the table $1 refer to one another.
SELECT conname AS name
FROM pg_catalog.pg_constraint
WHERE conrelid = $1::text::regclass AND confrelid = conrelid AND conparentid = 0
