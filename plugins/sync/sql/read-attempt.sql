SELECT jsonb_strip_nulls(to_jsonb(attempt) || jsonb_build_object(
         'status', CASE WHEN status <> 'consumed' AND expires_at < now() THEN 'expired' ELSE status END,
         'expires_at', to_char(expires_at AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"')))::text
FROM howdah.sync_attempts AS attempt WHERE id = $1
