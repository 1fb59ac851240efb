-- How many replication workers the server has, and how many of them subscriptions of others take.
SELECT jsonb_build_object(
         'allowed', EXISTS (SELECT FROM pg_roles WHERE rolname = current_user AND rolsuper
                                                    OR rolname = 'pg_create_subscription' AND pg_has_role(oid, 'USAGE')),
         'workers', least(current_setting('max_logical_replication_workers')::int,
                          current_setting('max_worker_processes')::int - 1,
                          coalesce(current_setting('max_active_replication_origins', true),
                                   current_setting('max_replication_slots'))::int),
         'taken', (SELECT count(subname) FROM pg_subscription WHERE subname !~ '^howdah_p[a-z0-9]{23}(_[0-9a-f]{8})?$'))::text
