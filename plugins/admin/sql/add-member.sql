-- No row is added if the name is taken.
INSERT INTO howdah.members (id, name, email, role, projects)
VALUES ($1, $2, nullif($3, ''), $4, string_to_array($5, ' '))
ON CONFLICT DO NOTHING
