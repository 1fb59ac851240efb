-- For each of the positions $1, whether reading from it would give keys or ask for a rescan.
SELECT answer.reason IS NOT NULL OR answer.more AS changed
FROM pg_catalog.unnest($1::text[]) WITH ORDINALITY AS asked (place, number),
     howdah.feed_read(asked.place::howdah.feed_position, 0) AS answer
ORDER BY asked.number
