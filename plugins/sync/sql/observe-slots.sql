-- The slot and the publication $1, and the WAL that the slot and those that match $2 retain. Positions
-- are in bytes. "origin" tells this database from any other; "abandoned" are the idle slots that the
-- project $3 had under other names.
SELECT jsonb_strip_nulls(jsonb_build_object(
         'origin', format('%s/%s', (pg_control_system()).system_identifier, here.oid),
         'started', extract(epoch FROM pg_postmaster_start_time()),
         'unlimited', current_setting('max_slot_wal_keep_size') = '-1',
         'publication', (SELECT oid FROM pg_publication WHERE pubname = $1::text),
         'name_taken', EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = $1::text),
         'active', active, 'sender', active_pid,
         'decoded', (SELECT total_bytes FROM pg_stat_replication_slots AS counts WHERE counts.slot_name = slot.slot_name),
         'position', pg_current_wal_lsn() - '0/0', 'confirmed', confirmed_flush_lsn - '0/0',
         'lag', CASE WHEN confirmed_flush_lsn IS NOT NULL THEN greatest(pg_current_wal_lsn() - confirmed_flush_lsn, 0) END,
         'sound', wal_status <> 'lost' AND to_jsonb(slot) ->> 'invalidation_reason' IS NULL,
         'lag_seconds', (SELECT round(extract(epoch FROM replay_lag), 6) FROM pg_stat_replication WHERE pid = active_pid),
         'retained', (SELECT pg_current_wal_lsn() - min(restart_lsn) FROM pg_replication_slots
                      WHERE datoid = here.oid AND (slot_name = $1::text OR slot_name ~ $2)),
         'abandoned', ARRAY(SELECT slot_name FROM pg_replication_slots
                            WHERE starts_with(slot_name, 'howdah_' || $3) AND slot_name <> $1::text AND NOT active)))::text
FROM pg_database AS here
LEFT JOIN pg_replication_slots AS slot ON slot_name = $1::text AND datoid = here.oid AND plugin = 'pgoutput'
WHERE datname = current_database()
