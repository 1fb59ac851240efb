-- The template database of dump $2 as of stamp $3. The lock keeps it from being dropped during a copy.
SELECT * FROM (
  SELECT id, h.database_name, h.role_name FROM howdah.sandboxes JOIN howdah.holdings AS h USING (id)
  WHERE profile = $1 AND dump_path = $2 AND dump_stamp = $3 AND state = 'ready'
    AND h.database_oid IS NOT NULL AND h.role_oid IS NOT NULL
  ORDER BY created_at DESC LIMIT 1) AS template
WHERE pg_catalog.pg_try_advisory_xact_lock_shared(pg_catalog.hashtextextended(id, 0))
