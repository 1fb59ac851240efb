-- Waits until an earlier attempt with key $1 has ended, and says which transaction this one is.
-- After a crash or a failover an unfinished transaction's id can go to another, so the id is only
-- good together with the incarnation: a restart changes its first part, and a crash its second.
SELECT pg_catalog.pg_advisory_xact_lock(pg_catalog.hashtextextended('howdah row ' || $1, 0))::text,
       pg_catalog.pg_current_xact_id()::text AS transaction_id,
       pg_catalog.concat(extract(epoch FROM pg_catalog.pg_postmaster_start_time()), ' ',
                         extract(epoch FROM pg_catalog.pg_stat_get_bgwriter_stat_reset_time()))
         AS incarnation
