UPDATE howdah.sandboxes AS s SET database_oid = h.database_oid
FROM howdah.holdings AS h
WHERE s.id = $1 AND h.id = s.id
