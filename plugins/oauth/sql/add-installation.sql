WITH unclaimed AS (
  DELETE FROM howdah.installations
  WHERE refresh_hash IS NULL AND expires_at < now() - interval '1 day'
)
INSERT INTO howdah.installations (id, member_id, client_id, client_name, parameters, projects,
                                  features, scopes, read_only, code_hash, code_challenge,
                                  redirect_uri, expires_at)
VALUES ($1, $2, $3, $4, $5, string_to_array($6, ' '), string_to_array($7, ' '),
        string_to_array($8, ' '), $9, $10, $11, $12, now() + interval '5 minutes')
