SELECT EXISTS (
  SELECT FROM pg_catalog.pg_tables WHERE schemaname = 'howdah' AND tablename = 'feed_watches'
) AS installed
