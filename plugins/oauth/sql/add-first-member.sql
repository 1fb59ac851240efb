INSERT INTO howdah.members (id, name, role)
SELECT $1, 'owner', 'owner'
WHERE NOT EXISTS (SELECT FROM howdah.members WHERE removed_at IS NULL)
ON CONFLICT DO NOTHING
RETURNING id
