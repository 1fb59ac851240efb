-- The slot $1, and the WAL that it and those that match $2 retain. Positions are in bytes.
SELECT jsonb_strip_nulls(jsonb_build_object(
         'position', pg_current_wal_lsn() - '0/0', 'confirmed', confirmed_flush_lsn - '0/0',
         'lag', CASE WHEN confirmed_flush_lsn IS NOT NULL THEN greatest(pg_current_wal_lsn() - confirmed_flush_lsn, 0) END,
         'sound', wal_status <> 'lost' AND to_jsonb(slot) ->> 'invalidation_reason' IS NULL,
         'lag_seconds', (SELECT round(extract(epoch FROM replay_lag), 6) FROM pg_stat_replication WHERE pid = active_pid),
         'retained', (SELECT pg_current_wal_lsn() - min(restart_lsn) FROM pg_replication_slots
                      WHERE slot_name = $1::text OR slot_name ~ $2)))::text
FROM (SELECT) AS one LEFT JOIN pg_replication_slots AS slot ON slot_name = $1::text
