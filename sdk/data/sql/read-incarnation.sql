-- This run of the server. A restart changes the first part, and a crash the second.
SELECT pg_catalog.concat(extract(epoch FROM pg_catalog.pg_postmaster_start_time()), ' ',
                         extract(epoch FROM pg_catalog.pg_stat_get_bgwriter_stat_reset_time()))
