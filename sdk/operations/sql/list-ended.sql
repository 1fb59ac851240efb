-- Of the operations $1, those that have ended or are gone.
SELECT watched.id
FROM unnest(string_to_array($1, ',')::uuid[]) AS watched (id)
LEFT JOIN howdah.operations AS operation USING (id)
WHERE operation.id IS NULL OR operation.finished_at IS NOT NULL
