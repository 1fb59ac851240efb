-- $1 is an array of the hashes that go, and $2 an array of the rows that come.
WITH gone AS (
  DELETE FROM howdah.mask_sightings WHERE hash IN (SELECT json_array_elements_text($1))
)
INSERT INTO howdah.mask_sightings (hash, origin, sighting)
SELECT * FROM json_to_recordset($2) AS new (hash text, origin text, sighting text)
ORDER BY hash -- so that two processes with the same news cannot deadlock
ON CONFLICT DO NOTHING
