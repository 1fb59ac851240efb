-- The checks of a preflight that the source itself can answer. $1 is whether unlimited WAL fails it.
WITH facts AS (
  SELECT quote_ident(current_user) AS login, quote_ident(current_database()) AS database,
         current_setting('max_replication_slots')::int - (SELECT count(*) FROM pg_replication_slots) AS slots,
         current_setting('max_wal_senders')::int - (SELECT count(*) FROM pg_stat_replication) AS senders
)
SELECT jsonb_strip_nulls(jsonb_build_object('code', code) || CASE
         WHEN passed THEN '{"status": "passed"}'
         ELSE jsonb_build_object('status', CASE WHEN failure IS NULL THEN 'warning' ELSE 'failed' END,
                                 'failure_code', failure, 'message', message, 'fix', fix) END)::text
FROM facts, LATERAL (VALUES
  ('wal_level', current_setting('wal_level') = 'logical', 'SOURCE_WAL_LEVEL_NOT_LOGICAL',
   format('wal_level is %s, not logical', current_setting('wal_level')),
   'ALTER SYSTEM SET wal_level = logical; -- then restart PostgreSQL'),
  ('primary', NOT pg_is_in_recovery(), 'SOURCE_PUBLICATION_PRIVILEGE_MISSING',
   'the server is a standby, where no publication can be made', 'Give the URL of the primary.'),
  ('writable', (SELECT reset_val = 'off' FROM pg_settings WHERE name = 'default_transaction_read_only'),
   'SOURCE_PUBLICATION_PRIVILEGE_MISSING', 'the role''s transactions are read-only, so it can make no publication',
   format('ALTER ROLE %s SET default_transaction_read_only = off;', login)),
  ('publication_privilege', has_database_privilege(current_database(), 'CREATE'),
   'SOURCE_PUBLICATION_PRIVILEGE_MISSING', 'the role may not create a publication',
   format('GRANT CREATE ON DATABASE %s TO %s;', database, login)),
  ('replication_privilege',
   EXISTS (SELECT FROM pg_roles WHERE rolname = current_user AND (rolsuper OR rolreplication)
                                   OR rolname = 'rds_replication' AND pg_has_role(oid, 'USAGE')),
   'SOURCE_REPLICATION_PRIVILEGE_MISSING', 'the role may not replicate',
   format(CASE WHEN to_regrole('rds_replication') IS NULL THEN 'ALTER ROLE %s REPLICATION;'
               ELSE 'GRANT rds_replication TO %s;' END, login)),
  ('slot_capacity', slots >= 2, 'SOURCE_SLOT_CAPACITY_EXHAUSTED',
   format('a sync needs 2 free replication slots while it copies, and there are %s', slots),
   format('ALTER SYSTEM SET max_replication_slots = %s; -- then restart PostgreSQL',
          current_setting('max_replication_slots')::int - slots + 4)),
  ('sender_capacity', senders >= 2, 'SOURCE_SLOT_CAPACITY_EXHAUSTED',
   format('a sync needs 2 free WAL senders while it copies, and there are %s', senders),
   format('ALTER SYSTEM SET max_wal_senders = %s; -- then restart PostgreSQL',
          current_setting('max_wal_senders')::int - senders + 4)),
  ('wal_retention', current_setting('max_slot_wal_keep_size') <> '-1',
   CASE WHEN $1::boolean THEN 'SOURCE_WAL_RETENTION_UNLIMITED' END,
   'max_slot_wal_keep_size is unlimited: while Howdah is off or cut off, nothing keeps a stalled sync from filling the disk with WAL',
   'ALTER SYSTEM SET max_slot_wal_keep_size = ''20GB''; SELECT pg_reload_conf();'
   || CASE WHEN $1 THEN ' -- or an operator accepts the risk with --accept-unlimited-wal' ELSE '' END)
) AS checks (code, passed, failure, message, fix)
