-- Leaves to cleanup the template databases of dump $2, but for that of stamp $3.
UPDATE howdah.sandboxes SET expires_at = now(), dump_stamp = NULL
WHERE profile = $1 AND dump_path = $2 AND state = 'ready' AND dump_stamp IS DISTINCT FROM $3::text
