SELECT place::text, howdah.feed_obstacle(place) AS reason
FROM (
  SELECT ROW($1::bigint, $2::uuid, howdah.feed_snapshot(), NULL, NULL, NULL, NULL)::howdah.feed_position
) AS taken (place)
