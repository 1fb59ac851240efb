-- Moves installation $1 from the refresh token $2 (NULL for its code) on to $3, and adds the access
-- token $5. No row means that $2 was already used, and more than $8 seconds ago.
WITH rotated AS (
  UPDATE howdah.installations
  SET refresh_hash = $3, family_hash = $4,
      refreshed_at = CASE WHEN refresh_hash = $3 THEN refreshed_at ELSE now() END,
      expires_at = now() + make_interval(secs => $7)
  WHERE id = $1 AND revoked_at IS NULL
    AND (refresh_hash IS NOT DISTINCT FROM $2
         OR refresh_hash = $3 AND refreshed_at > clock_timestamp() - make_interval(secs => $8))
  RETURNING id
), surplus AS (
  DELETE FROM howdah.access_tokens
  WHERE hash IN (SELECT hash FROM howdah.access_tokens
                 WHERE installation_id = (TABLE rotated)
                 ORDER BY expires_at DESC
                 OFFSET 15)
)
INSERT INTO howdah.access_tokens (hash, installation_id, expires_at)
SELECT $5, id, now() + make_interval(secs => $6) FROM rotated
RETURNING installation_id
