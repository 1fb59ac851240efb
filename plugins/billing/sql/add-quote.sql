-- $3 is an object of amounts, each under the name of its resource's column. Plugins declare the
-- resources, so the columns are matched by name, and one without an amount gets 0, for no limit.
WITH forgotten AS (
  -- An expired quote stays for a week, so that its user learns that it expired.
  DELETE FROM howdah.quotes
  WHERE id IN (
    SELECT id FROM howdah.quotes
    WHERE bought_at IS NULL AND expires_at < now() - interval '7 days'
    LIMIT 100 FOR UPDATE SKIP LOCKED)
), unlimited AS (
  SELECT jsonb_object_agg(attname, 0) AS amounts
  FROM pg_catalog.pg_attribute
  WHERE attrelid = 'howdah.quotes'::regclass AND atttypid = 'bigint'::regtype
)
INSERT INTO howdah.quotes
SELECT quote.*
FROM unlimited,
     jsonb_populate_record(NULL::howdah.quotes, amounts || $3::jsonb || jsonb_build_object(
       'id', gen_random_uuid(), 'project_id', $1::text, 'plan', $2::text,
       'monthly_cents', $4::bigint, 'due_cents', $5::bigint, 'currency', $6::text,
       'expires_at', now() + make_interval(secs => $7))) AS quote
RETURNING *
