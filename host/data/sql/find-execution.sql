SELECT binding = $2 AS same_request, result, grounds, lease_until > now() AS running
FROM howdah.executions
WHERE id = $1 AND expires_at >= now()
