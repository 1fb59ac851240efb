-- Of the operations $1, those that are no longer at the versions $2.
SELECT operation.*
FROM unnest(string_to_array($1, ',')::uuid[], string_to_array($2, ',')) AS known (id, version)
JOIN howdah.described_operations AS operation USING (id)
WHERE operation.version <> known.version
