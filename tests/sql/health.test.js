// Faults are made for real. Each must be found, and its fix must mend it.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { assertHas, range, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { connect, Postgres, sql } from '../support/postgres.js';

const postgres = await Postgres.create({ settings: 'autovacuum=off\nmax_connections=20' });
const url = await postgres.database('shop');
const peer = new Home().stdioOn(url, ['--features', 'sql']);
after(() => peer.close());
const find = async (check) => (await peer.call('check_database_health', { check })).findings;

for (const [check, object, ...steps] of [
  ['invalid_index', 'public.twice', 'CREATE TABLE a AS SELECT 1 AS n FROM generate_series(1, 2)', 'CREATE UNIQUE INDEX CONCURRENTLY twice ON a (n)', 'DELETE FROM a'],
  ['duplicate_index', 'public."Same one"', 'CREATE UNIQUE INDEX "Same one" ON k (id); CREATE UNIQUE INDEX other ON k (id) WHERE v IS NULL'],
  ['unused_index', 'public.idle', "CREATE INDEX idle ON k (v); CREATE INDEX used ON k (lower(v)); SET enable_seqscan = off; SELECT FROM k WHERE lower(v) = 'a'; SELECT pg_stat_force_next_flush()"],
  ['unindexed_foreign_key', 'public.b.b_order_fkey', 'CREATE TABLE b (id int PRIMARY KEY REFERENCES k, "order" int REFERENCES k)'],
  ['sequence_exhaustion', '"Ops"."Bin.Log_Id_seq"', `CREATE SCHEMA "Ops"; CREATE TABLE "Ops"."Bin.Log" ("Id" serial PRIMARY KEY, "order" text);
    ALTER SEQUENCE "Ops"."Bin.Log_Id_seq" AS bigint; SELECT setval('"Ops"."Bin.Log_Id_seq"', 2100000000)`],
  ['bloat', 'public.c', 'CREATE TABLE c AS SELECT n FROM generate_series(1, 5000) AS n', 'DELETE FROM c; SELECT pg_stat_force_next_flush()'],
  ['bloat', 'public.d', 'CREATE TABLE d AS SELECT n FROM generate_series(1, 90000) AS n', 'DELETE FROM d WHERE n % 50 > 0; SELECT pg_stat_force_next_flush()', 'VACUUM ANALYZE d'],
  ['wraparound', 'public.e', 'CREATE TABLE e (n int) WITH (autovacuum_freeze_max_age = 100000)',
    'DO $$ BEGIN FOR i IN 1..121000 LOOP PERFORM pg_current_xact_id(); COMMIT; END LOOP; END $$'],
  ['stale_slot', 'forgotten', "SELECT pg_create_physical_replication_slot('forgotten', true)"],
]) {
  test(`${check}: ${object}`, async () => {
    assert.deepEqual(await find(check), []);
    for (const step of steps) await sql(url, step).catch((error) => assert.match(error.message, /could not create unique index/));
    const findings = await until('it is found', async () => (await find(check)).length === 1 && find(check));
    assert.equal(findings[0].object, object);
    await sql(url, findings[0].fix);
    await until('it is mended', async () => (await find(check)).length === 0);
  });
}

test('connections that run short', async () => {
  const clients = await Promise.all(range(16).map(() => connect(url)));
  assertHas((await find('connections'))[0], { object: 'max_connections', severity: 'warning' });
  await Promise.all(clients.map((client) => client.end()));
});

test('500 findings come as a summary and pages', async () => {
  await sql(url, "DO $$ BEGIN FOR i IN 1..500 LOOP EXECUTE format('CREATE TABLE keyless_%s ()', i); END LOOP; END $$");
  const first = await peer.call('check_database_health');
  assert.ok(first.summary.missing_primary_key >= 500 && first.has_more && first.status === 'notice' && JSON.stringify(first).length < 10000);
  const pages = await peer.pages('check_database_health', { check: 'missing_primary_key', limit: 100 });
  assert.equal(new Set(pages.flatMap(({ findings }) => findings.map(({ object }) => object))).size, first.summary.missing_primary_key);
});

test('who blocks whom', async () => {
  const [idle, holder, waiter] = await Promise.all(range(3).map(() => connect(url)));
  await holder.query('BEGIN; LOCK k');
  const waiting = waiter.query('TABLE k');
  const sessions = await until('it waits', async () => {
    const listed = (await peer.call('list_activity')).sessions;
    return listed[1]?.blocked_by && listed;
  });
  assertHas(sessions[0], { pid: holder.processID, state: 'idle in transaction', blocking: [waiter.processID] });
  assertHas(sessions[1], { pid: waiter.processID, blocked_by: [holder.processID], query: 'TABLE k', wanted_lock: 'AccessShareLock on k' });
  assert.ok(!sessions.some(({ pid }) => pid === idle.processID));
  await holder.end();
  await waiting;
  await Promise.all([idle.end(), waiter.end()]);
});
