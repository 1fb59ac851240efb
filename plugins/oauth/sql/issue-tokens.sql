-- Moves installation $1 from the refresh token $2 (NULL for its code) on to $3, and adds the access
-- token $5. For $8 seconds after such a move, the token before it and the one after it both give
-- the one after it. Returns the hash of the refresh token that holds; no row means that $2 was
-- already used, and longer ago.
WITH rotated AS (
  UPDATE howdah.installations
  SET (refresh_hash, rotated_at) = (
        SELECT CASE WHEN in_grace THEN refresh_hash ELSE $3 END,
               CASE WHEN in_grace THEN rotated_at WHEN $2::text IS NOT NULL THEN now() END
        FROM (SELECT refresh_hash = $3
                     OR rotated_at > clock_timestamp() - make_interval(secs => $8))
          AS recent (in_grace)),
      family_hash = $4, refreshed_at = now(), expires_at = now() + make_interval(secs => $7)
  WHERE id = $1 AND revoked_at IS NULL
    AND (refresh_hash IS NOT DISTINCT FROM $2
         OR refresh_hash = $3 AND rotated_at > clock_timestamp() - make_interval(secs => $8))
  RETURNING id, refresh_hash
), surplus AS (
  -- Each of a client's parallel calls may hold a token of its own from the grace.
  DELETE FROM howdah.access_tokens
  WHERE hash IN (
    SELECT hash
    FROM (SELECT hash, expires_at - make_interval(secs => $6) AS issued_at,
                 row_number() OVER (ORDER BY expires_at DESC) AS place
          FROM howdah.access_tokens
          WHERE installation_id = (SELECT id FROM rotated)) AS token
    WHERE place > 1000 OR place > 15 AND issued_at < now() - make_interval(secs => $8))
), issued AS (
  INSERT INTO howdah.access_tokens (hash, installation_id, expires_at)
  SELECT $5, id, now() + make_interval(secs => $6) FROM rotated
)
SELECT refresh_hash FROM rotated
