-- Notes each [oid, column number] of the JSON array $2 as made by Howdah, in the project $1.
INSERT INTO howdah.sync_copies
SELECT $1, (value ->> 0)::oid, (value ->> 1)::smallint FROM jsonb_array_elements($2)
ON CONFLICT DO NOTHING
