-- Waits until an earlier attempt with key $1 has ended.
SELECT pg_catalog.pg_advisory_xact_lock(pg_catalog.hashtextextended('howdah row ' || $1, 0))::text
