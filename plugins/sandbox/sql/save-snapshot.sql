INSERT INTO howdah.snapshots (sandbox_id, name, summary, digest) VALUES ($1, $2, $3, $4)
ON CONFLICT (sandbox_id, name) DO UPDATE SET summary = excluded.summary, digest = excluded.digest
