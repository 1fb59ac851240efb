SELECT jsonb_strip_nulls(jsonb_build_object(
         'enabled', subenabled,
         'detached', subslotname IS NULL,
         'running', EXISTS (SELECT FROM pg_stat_subscription WHERE subid = s.oid AND relid IS NULL AND pid IS NOT NULL),
         'errors', (SELECT apply_error_count + sync_error_count FROM pg_stat_subscription_stats WHERE subid = s.oid),
         'copy_slots', format('^pg_%s_sync_\d+_%s$', s.oid, (pg_control_system()).system_identifier),
         'ready', (SELECT count(*) FROM pg_subscription_rel WHERE srsubid = s.oid AND srsubstate = 'r'),
         'tables', (
           SELECT jsonb_agg(jsonb_build_object('schema_name', nspname, 'table_name', relname, 'state', srsubstate,
                                               'copied_rows', tuples_processed))
           FROM pg_subscription_rel JOIN pg_class AS c ON c.oid = srrelid JOIN pg_namespace AS n ON n.oid = relnamespace
           LEFT JOIN pg_stat_progress_copy ON datid = subdbid AND relid = srrelid AND command = 'COPY FROM'
           WHERE srsubid = s.oid)))::text
FROM pg_subscription AS s WHERE subname = $1
