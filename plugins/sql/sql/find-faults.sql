-- Defines `findings`, of what can be seen in the catalog and the statistics. Severity is 1 to 3.
WITH relation AS (
  SELECT c.oid, format('%I.%I', nspname, relname) AS name, nspname, relname, relkind, relispartition, relpages,
    reltuples, relfrozenxid, reloptions
  FROM pg_catalog.pg_class AS c JOIN pg_catalog.pg_namespace AS n ON n.oid = relnamespace
  WHERE nspname !~ '^pg_' AND nspname NOT IN ('information_schema', 'howdah', 'polygres_embeddings')
), index AS (
  SELECT i.*, name, relkind, relispartition, indisunique OR indisexclusion OR indisreplident AS needed,
    concat_ws(' ', indrelid, indkey, indclass, indcollation, indoption, pg_catalog.pg_get_expr(indexprs, indrelid),
      pg_catalog.pg_get_expr(indpred, indrelid)) AS shape
  FROM pg_catalog.pg_index AS i JOIN relation ON oid = indexrelid
), width AS (
  SELECT schemaname, tablename, sum(avg_width * (1 - null_frac)) + 32 AS bytes
  FROM pg_catalog.pg_stats
  WHERE NOT inherited AND (schemaname, tablename) IN (SELECT nspname, relname FROM relation WHERE relpages > 128)
  GROUP BY 1, 2
), counter AS (
  SELECT relation.name, seqtypid, refobjid, attname, pg_catalog.pg_sequence_last_value(seqrelid) AS last,
    CASE WHEN seqincrement > 0 THEN least(seqmax, bound) ELSE greatest(seqmin, -bound) END AS final, seqstart
  FROM pg_catalog.pg_sequence JOIN relation ON oid = seqrelid
  LEFT JOIN pg_catalog.pg_depend ON classid = 'pg_catalog.pg_class'::regclass AND objid = seqrelid
    AND refobjsubid > 0 AND deptype IN ('a', 'i')
  LEFT JOIN pg_catalog.pg_attribute ON (attrelid, attnum) = (refobjid, refobjsubid),
  LATERAL (SELECT CASE atttypid WHEN 'int2'::regtype THEN 32767 WHEN 'int4'::regtype THEN 2147483647 END AS bound) AS b
  WHERE NOT seqcycle AND pg_catalog.has_sequence_privilege(seqrelid, 'SELECT, USAGE')
), findings ("check", severity, object, detail, fix) AS (
  SELECT 'invalid_index', 2, name, 'Its build failed: writes keep it up, and no query uses it.',
    format('REINDEX INDEX CONCURRENTLY %s;', name)
  FROM index WHERE NOT indisvalid AND relkind = 'i'
    AND indexrelid NOT IN (SELECT index_relid FROM pg_catalog.pg_stat_progress_create_index WHERE index_relid IS NOT NULL)
  UNION ALL
  SELECT 'unused_index', 1, name,
    format('It has %s, and no scan on this server since the statistics were reset.', pg_catalog.pg_size_pretty(pg_catalog.pg_relation_size(indexrelid))),
    format('DROP INDEX CONCURRENTLY %s;', name)
  FROM index WHERE indisvalid AND NOT needed AND relkind = 'i' AND NOT relispartition AND name !~ '\.howdah_'
    AND pg_catalog.pg_stat_get_numscans(indexrelid) = 0
    AND NOT EXISTS (SELECT FROM pg_catalog.pg_constraint WHERE contype = 'f' AND conrelid = indrelid AND indkey[0] = ANY (conkey))
  UNION ALL
  SELECT 'duplicate_index', 2, name, format('It is the same as %s.', first),
    coalesce((SELECT format('ALTER TABLE %s DROP CONSTRAINT %I;', conrelid::regclass, conname) FROM pg_catalog.pg_constraint
      WHERE conindid = indexrelid AND contype <> 'f'), format('DROP INDEX %s;', name))
  FROM (SELECT *, first_value(name) OVER (PARTITION BY shape ORDER BY indisprimary DESC, needed DESC, indexrelid) AS first
    FROM index WHERE indisvalid AND NOT relispartition) AS ranked
  WHERE name <> first
  UNION ALL
  SELECT 'unindexed_foreign_key', 2, format('%s.%I', name, conname),
    format('Each delete in %s reads all of this table.', confrelid::regclass),
    format('CREATE INDEX ON %s (%s);', name, (SELECT string_agg(quote_ident(attname), ', ' ORDER BY array_position(conkey, attnum))
      FROM pg_catalog.pg_attribute WHERE attrelid = conrelid AND attnum = ANY (conkey)))
  FROM pg_catalog.pg_constraint JOIN relation ON relation.oid = conrelid
  WHERE contype = 'f' AND conparentid = 0 AND NOT EXISTS (
    SELECT FROM pg_catalog.pg_index WHERE indrelid = conrelid AND indisvalid AND indpred IS NULL AND indkey[0] = ANY (conkey))
  UNION ALL
  SELECT 'missing_primary_key', 1, name, 'Without a key, its rows cannot be upserted, synced or searched.',
    format('ALTER TABLE %s ADD PRIMARY KEY (...);', name)
  FROM relation WHERE relkind IN ('r', 'p') AND NOT relispartition
    AND oid NOT IN (SELECT indrelid FROM pg_catalog.pg_index WHERE indisprimary)
  UNION ALL
  SELECT 'bloat', 2, name, format('%s of its rows are dead, and %s live.', dead, live), format('VACUUM ANALYZE %s;', name)
  FROM relation, pg_catalog.pg_stat_get_dead_tuples(oid) AS dead, pg_catalog.pg_stat_get_live_tuples(oid) AS live
  WHERE relkind IN ('r', 'm') AND dead > 1000 + live / 4
  UNION ALL
  SELECT 'bloat', 2, name,
    format('It has %s pages, where its statistics suggest that %s would do. The fix locks it meanwhile.', relpages, ceil(needed)),
    format('VACUUM (FULL, ANALYZE) %s;', name)
  FROM relation JOIN width ON (schemaname, tablename) = (nspname, relname),
  LATERAL (SELECT reltuples * bytes / pg_catalog.current_setting('block_size')::int AS needed) AS estimate
  WHERE relkind IN ('r', 'm') AND reltuples >= 0 AND relpages > 128 + 3 * needed
  UNION ALL
  -- Autovacuum begins at the limit, so a table well past it is one that autovacuum cannot finish.
  SELECT 'wraparound', CASE WHEN age > 1.5e9 THEN 3 ELSE 2 END, name,
    format('Its oldest rows are %s transactions old; at 2 billion, writes stop. End old transactions and slots first.', age),
    format('VACUUM FREEZE %s;', name)
  FROM relation, pg_catalog.age(relfrozenxid) AS age
  WHERE relkind IN ('r', 'm') AND age > least(1e9, 1.2 * coalesce(
    (SELECT option_value FROM pg_catalog.pg_options_to_table(reloptions) WHERE option_name = 'autovacuum_freeze_max_age'),
    pg_catalog.current_setting('autovacuum_freeze_max_age'))::bigint)
  UNION ALL
  SELECT 'sequence_exhaustion', CASE WHEN used > 0.9 THEN 3 ELSE 2 END, name, format('It is at %s, and ends at %s.', last, final),
    concat(CASE WHEN attname IS NOT NULL THEN format('ALTER TABLE %s ALTER %I TYPE bigint; ', refobjid::regclass, attname) END,
      format('ALTER SEQUENCE %s AS bigint NO MINVALUE NO MAXVALUE;', name))
  FROM counter, LATERAL (SELECT (last::numeric - seqstart) / nullif(final::numeric - seqstart, 0) AS used) AS share
  WHERE used > 0.75
  UNION ALL
  SELECT 'connections', CASE WHEN used >= 0.95 * allowed THEN 3 ELSE 2 END, object, format('%s of %s connections are in use.', used, allowed),
    'Close idle sessions, which list_activity shows, or put a pooler in front.'
  FROM (
    SELECT 'max_connections', sum(numbackends), pg_catalog.current_setting('max_connections')::int FROM pg_catalog.pg_stat_database
    UNION ALL
    SELECT quote_ident(datname), pg_catalog.pg_stat_get_db_numbackends(oid), datconnlimit
    FROM pg_catalog.pg_database WHERE datname = pg_catalog.current_database()) AS limits (object, used, allowed)
  WHERE allowed > 0 AND used >= 0.8 * allowed
  UNION ALL
  SELECT 'connections', 2, 'pid ' || pid, format('It has been idle in a transaction for %s, which holds back vacuum.', date_trunc('second', now() - state_change)),
    format('SELECT pg_terminate_backend(%s);', pid)
  FROM pg_catalog.pg_stat_activity
  WHERE datname = pg_catalog.current_database() AND state LIKE 'idle in transaction%' AND state_change < now() - interval '5 minutes'
  UNION ALL
  SELECT 'stale_slot', CASE WHEN held > 1e9 THEN 3 ELSE 2 END, slot_name,
    format('Nothing reads it, and it holds %s of WAL. Drop it only if its reader is gone for good.', pg_catalog.pg_size_pretty(coalesce(held, 0))),
    format('SELECT pg_drop_replication_slot(%L);', slot_name)
  FROM pg_catalog.pg_replication_slots, LATERAL (SELECT CASE WHEN pg_catalog.pg_is_in_recovery()
    THEN pg_catalog.pg_last_wal_replay_lsn() ELSE pg_catalog.pg_current_wal_lsn() END - restart_lsn AS held) AS wal
  WHERE NOT active AND coalesce(database = pg_catalog.current_database(), true)
)
