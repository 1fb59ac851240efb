-- Unless $2, it spares one that is ready and has not expired: it was still being made when listed.
UPDATE howdah.sandboxes SET state = 'dropping'
WHERE id = $1 AND ($2 OR state <> 'ready' OR expires_at <= now())
