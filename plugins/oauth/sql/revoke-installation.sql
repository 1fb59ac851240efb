UPDATE howdah.installations SET revoked_at = coalesce(revoked_at, now())
WHERE id = $1
RETURNING revoked_at = now() AS just_now
