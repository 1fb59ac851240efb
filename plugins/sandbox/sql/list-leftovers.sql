-- What is no sandbox and is due to go: whatever is half made or half dropped, and old template databases.
SELECT id FROM howdah.sandboxes
WHERE profile = $1 AND ($2::text IS NULL OR caller = $2)
  AND (state <> 'ready' OR (dump_path IS NOT NULL AND expires_at <= now()))
ORDER BY created_at
