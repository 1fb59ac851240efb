// execute_sql and explain_sql, on the managed server.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { assertHas, sanitized, until } from '../support/basics.js';
import { modern } from '../support/peers.js';
import { makeHome } from './support.js';

const home = makeHome({ config: '[sql]\ntimeout=5\npool_size=1' });
await home.sql(`CREATE TABLE k (id int PRIMARY KEY); INSERT INTO k VALUES (1); CREATE SEQUENCE s; GRANT ALL ON s TO PUBLIC;
  CREATE FUNCTION wipe() RETURNS void LANGUAGE sql SECURITY DEFINER AS 'DELETE FROM k'`);
const peer = home.stdio(['--project', home.project]);
after(() => peer.close());
const rows = async (sql, more) => (await peer.call('execute_sql', { sql, ...more })).rows;
const refused = (sql, code, more) => peer.refused('execute_sql', { sql, ...more }, code);

test('analytics run, with parameters of any kind', async () => {
  assert.deepEqual(await rows("SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY id) AS p, 'drop; it' AS t FROM k; -- done"), [{ p: 1, t: 'drop; it' }]);
  assert.deepEqual(await rows('WITH RECURSIVE n (i) AS (VALUES (1) UNION SELECT i + 1 FROM n WHERE i < 3) SELECT i, sum(i) OVER (ORDER BY i), i FROM n ORDER BY 1 DESC -- note'),
    [{ i: 3, sum: '6', i_2: 3 }, { i: 2, sum: '3', i_2: 2 }, { i: 1, sum: '1', i_2: 1 }]);
  assert.deepEqual(await rows("SELECT $1::float8 AS a, $2::boolean AS b, $3::int AS c, $4::text AS d, '[1,2]'::vector AS v", { parameters: [1.5, true, null, "'; DROP TABLE k"] }),
    [{ a: 1.5, b: true, c: null, d: "'; DROP TABLE k", v: [1, 2] }]);
  assert.deepEqual(await rows('SHOW transaction_read_only'), [{ transaction_read_only: 'on' }]);
  assert.match((await refused('SELECT $1', 'DATABASE_ERROR')).hint, /parameters/);
  assert.equal((await refused('SELECT nope FROM k', 'DATABASE_ERROR')).details.sqlstate, '42703');
});

test('nothing can be written', async () => {
  for (const sql of ['WITH g AS (DELETE FROM k RETURNING id) SELECT count(*) FROM g', 'DELETE FROM k', 'SELECT wipe()', "SELECT nextval('s')", 'SELECT 1 INTO t', 'DO $$ BEGIN END $$', 'PREPARE p AS SELECT']) {
    await refused(sql, 'SQL_NOT_READ_ONLY');
  }
  for (const sql of ['COMMIT; DELETE FROM k', ' -- nothing']) await refused(sql, 'SQL_SINGLE_STATEMENT_REQUIRED');
  for (const sql of ['EXPLAIN ANALYZE DELETE FROM k', 'SELECT 1) AS a; DELETE FROM k; SELECT (1', "SELECT set_config('transaction_read_only', 'off', true), wipe()"]) {
    assert.equal((await peer.attempt('execute_sql', { sql })).isError, true, sql);
  }
  assert.deepEqual(await home.sql('TABLE k'), [{ id: 1 }]);
});

test('the login is its own, and has no more than it needs', async () => {
  const owner = new URL(home.url).username;
  assert.deepEqual(await rows('SELECT current_user::text AS name'), [{ name: `${owner}_reader` }]);
  await peer.upsert('k', { id: 1 });
  for (const sql of ['TABLE pg_authid', 'TABLE howdah.migrations', `SELECT set_config('role', '${owner}', true)`, 'SELECT pg_terminate_backend(pg_backend_pid())',
    'SELECT pg_cancel_backend(pg_backend_pid())', "SELECT pg_logical_emit_message(false, 'a', 'b')", "SELECT pg_read_file('PG_VERSION')"]) {
    assert.equal((await refused(sql, 'DATABASE_ERROR')).details.sqlstate, '42501', sql);
  }
  await home.sql('SELECT pg_cancel_backend(0); CREATE SCHEMA "Ops"; CREATE TABLE "Ops"."Bin.Log" AS SELECT 1 AS n');
  assert.deepEqual(await rows('TABLE "Ops"."Bin.Log"'), [{ n: 1 }]);
  await home.sql('ALTER TABLE "Ops"."Bin.Log" ADD more int');
  assert.deepEqual(await rows('TABLE "Ops"."Bin.Log"'), [{ n: 1, more: null }]);
});

test('no lock or setting outlives a call, whether or not it fails', async () => {
  const taking = "SELECT pg_advisory_lock(7), set_config('search_path', 'nowhere', false), set_config('DateStyle', 'German', false)";
  await rows(taking);
  await refused(`SELECT 1 / (length(set_config::text) - 7) FROM (${taking.split(', set_config(\'Date')[0]} OFFSET 0) AS taken`, 'DATABASE_ERROR');
  assert.deepEqual(await home.sql("SELECT FROM pg_locks WHERE locktype = 'advisory'"), []);
  assert.deepEqual(await rows("SELECT id, date '2031-03-09' AS day FROM k"), [{ id: 1, day: '2031-03-09' }]);
  const [{ now }] = await rows(`SELECT set_config('DateStyle', 'Postgres', true), set_config('TimeZone', '<a"b>3', true), now()`);
  assert.match(now, /a"b/i);
  await refused("SELECT set_config('client_encoding', 'LATIN1', true), chr(233)", 'DATABASE_ERROR');
});

test('a query is stopped at its timeout, and on request', async () => {
  await refused("SELECT set_config('statement_timeout', '0', false), pg_sleep(60)", 'STATEMENT_TIMEOUT');
  const request = modern('tools/call', { name: 'execute_sql', arguments: { sql: 'SELECT pg_advisory_lock(8), pg_sleep(60)' } });
  peer.send(request);
  await until('it sleeps', async () => (await peer.call('list_activity')).sessions.some((session) => session.waiting_for === 'Timeout: PgSleep'));
  peer.send({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: request.id } });
  await until('it has let go', async () => (await home.sql("SELECT FROM pg_locks WHERE locktype = 'advisory'")).length === 0);
  assert.deepEqual(await rows('TABLE k'), [{ id: 1 }]);
});

test('only a result that was cut says so, and memory stays bounded', async () => {
  for (const [count, truncated] of [[20, false], [21, true], ['1e12', true]]) {
    const result = await peer.call('execute_sql', { sql: `SELECT generate_series(1, ${count})`, limit: 20 });
    assert.deepEqual([result.rows.length, result.truncated], [20, truncated]);
  }
  const wide = await peer.call('execute_sql', { sql: "SELECT repeat('x', 2000000) AS t FROM generate_series(1, 30)" });
  assert.ok(wide.truncated && wide.rows[0].t.$truncated && JSON.stringify(wide).length < 70000);
  await refused("SELECT repeat(repeat('x', 1000), 100000)", 'ROW_TOO_LARGE');
  assert.ok(sanitized || peer.running.memory('VmHWM') < 50);
});

test('explain_sql says where the time goes', async () => {
  await home.sql('CREATE TABLE big AS SELECT n FROM generate_series(1, 200000) AS n; ANALYZE big');
  const args = { sql: 'SELECT count(*) FROM big WHERE md5(n::text) = $1', parameters: ['x'] };
  const { summary, plan, execution_ms: milliseconds } = await peer.call('explain_sql', args);
  assert.match(summary[0], /^Seq Scan on big \(node \d\) takes \d+% of the time\. Its filter discards 200000 rows/);
  assertHas(plan[1], { id: 1, parent: 0 });
  assert.ok(milliseconds > 0);
  const planned = await peer.call('explain_sql', { sql: 'SELECT pg_sleep(60)', analyze: false });
  assert.ok(!('execution_ms' in planned) && /estimated cost/.test(planned.summary[0]));
  await peer.refused('explain_sql', { sql: 'DELETE FROM k' }, 'SQL_NOT_READ_ONLY');
});

test('top queries are those of this project alone, and a deleted project takes its reader along', async () => {
  const other = home.say('project', 'create', 'other');
  const theirs = home.stdio(['--project', other]);
  await theirs.call('execute_sql', { sql: 'SELECT 1 AS theirs' });
  await theirs.close();
  for (const seconds of [0.7, 0.8]) await rows(`SELECT pg_sleep(${seconds}) AS asleep`);
  const { queries } = await peer.call('get_top_queries', { order_by: 'mean_time', limit: 100 });
  const sleeping = queries.find(({ query }) => /asleep/.test(query));
  assertHas(sleeping, { calls: 2, rows: 2 });
  assert.ok(sleeping.total_ms >= 1500 && !queries.some(({ query }) => /theirs/.test(query)));
  const means = queries.map((query) => query.mean_ms);
  assert.deepEqual(means, means.toSorted((first, second) => second - first));
  assert.ok(means[0] >= 750);
  home.say('project', 'delete', 'other', '--yes');
  assert.deepEqual(await home.sql('SELECT FROM pg_roles WHERE strpos(rolname, $1) > 0', [other]), []);
});
