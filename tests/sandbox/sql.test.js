// run_sql and explain_query.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { assertHas, sanitized, until } from '../support/basics.js';
import { modern } from '../support/peers.js';
import { countWaiting, Postgres } from '../support/postgres.js';
import { makeHome } from './support.js';

const postgres = await Postgres.create();
const agent = makeHome({ env: { PGSANDBOX_ADMIN_DATABASE_URL: postgres.url(), PGSANDBOX_ALLOWED_EXTENSIONS: 'vector' } }).agent();
after(() => agent.close());
const box = await agent.make({ extensions: ['vector'] });
await box.run('CREATE TABLE k (id int PRIMARY KEY); INSERT INTO k VALUES (1); CREATE SEQUENCE s');
const refused = (sql, code, more) => agent.refused('run_sql', { ...box.id, sql, ...more }, code);

test('each statement has a result, and the last rows stand for all', async () => {
  const result = await box.run(`CREATE TEMP TABLE t (n int); INSERT INTO t VALUES (1), (2), (3);; -- a; comment
    SELECT n FROM t /* ; /* ; */ */ ORDER BY n; WITH g AS (INSERT INTO t VALUES (4) RETURNING n) TABLE g; SELECT n INTO TEMP u FROM t`, { rowLimit: 2 });
  assertHas(result, { rows: [{ n: 4 }], returnedRowCount: 1, affectedRowCount: null, totalRowCountKnown: true, truncated: false });
  assert.deepEqual(result.resultSets.map((set) => [set.statementIndex, set.returnedRowCount, set.affectedRowCount, set.truncated, set.totalRowCountKnown]),
    [[1, 0, 0, false, true], [2, 0, 3, false, true], [3, 2, null, true, false], [4, 1, null, false, true], [5, 0, 4, false, true]]);
  assertHas(await box.run('TABLE k', { rowLimit: 0 }), { rows: [], truncated: true });
  assert.equal((await box.run('SELECT generate_series(1, 2000)', { rowLimit: 5000 })).returnedRowCount, 1000);
  assertHas(await box.run(' -- nothing'), { rows: [], resultSets: [] });
  await refused('SELECT 1', 'invalid_row_limit', { rowLimit: -1 });
});

test('semicolons in bodies, strings and names do not cut a statement', async () => {
  assert.deepEqual(await box.rows('CREATE FUNCTION f() RETURNS int LANGUAGE plpgsql AS $b$ BEGIN PERFORM 1; RETURN 2; END $b$; SELECT f()'), [{ f: 2 }]);
  assert.deepEqual(await box.rows(`CREATE FUNCTION g() RETURNS int BEGIN ATOMIC SELECT 1; SELECT CASE WHEN true THEN 3 END; END;
    CREATE RULE r AS ON UPDATE TO k DO ALSO (SELECT 1; SELECT 2); SELECT g(), E'\\';' AS "a;"""`), [{ g: 3, 'a;"': "';" }]);
});

test("a script's own transaction holds across its reads, and one left open is reported", async () => {
  await box.run('BEGIN; INSERT INTO k VALUES (2); SELECT 1; ROLLBACK; VACUUM k');
  const { warnings } = await agent.envelope('run_sql', { ...box.id, sql: 'BEGIN; INSERT INTO k VALUES (3)' });
  assert.match(warnings[0], /rolled back/);
  assert.deepEqual(await box.rows('TABLE k'), [{ id: 1 }]);
});

test('every type has a value', async () => {
  const [row] = await box.rows(`CREATE TYPE mood AS ENUM ('calm'); SET TimeZone = 'UTC';
    SELECT 1::int2 AS a, 9007199254740995 AS big, 1.10 AS exact, 0.5::float8 AS half, true AS yes, NULL AS none, '{"n": [1]}'::jsonb AS j,
      '\\x00ff'::bytea AS bytes, '2026-01-02 05:04:05+02'::timestamptz AS moment, 'calm'::mood AS mood, '1 day'::interval AS span,
      '10.0.0.1'::inet AS address, '[1,2]'::vector AS v, ARRAY[[1, 2], [3, NULL]] AS grid, ARRAY[1.5] AS exacts, ROW(1, 'x') AS pair, 2 AS a`);
  const { moment, ...rest } = row;
  assert.equal(Date.parse(moment), Date.parse('2026-01-02T03:04:05Z'));
  assert.deepEqual(rest, { a: 1, big: '9007199254740995', exact: '1.10', half: 0.5, yes: true, none: null, j: { n: [1] }, bytes: '\\x00ff', mood: 'calm',
    span: '1 day', address: '10.0.0.1', v: [1, 2], grid: [[1, 2], [3, null]], exacts: ['1.5'], pair: '(1,x)', a_2: 2 });
});

test('readonly is held by PostgreSQL, and refuses no reading', async () => {
  for (const sql of [
    'WITH g AS (DELETE FROM k RETURNING id) SELECT count(*) FROM g',
    'COMMIT; DELETE FROM k',
    'END AND CHAIN; SET TRANSACTION READ WRITE; DELETE FROM k',
    'ROLLBACK; BEGIN READ WRITE; DELETE FROM k; COMMIT',
    'DO $$ BEGIN DELETE FROM k; END $$',
    "SELECT nextval('s')",
  ]) await refused(sql, 'readonly_violation', { readonly: true });
  for (const sql of ['SET TRANSACTION READ WRITE; DELETE FROM k', 'RESET transaction_read_only; DELETE FROM k', 'DO $$ BEGIN COMMIT; DELETE FROM k; END $$']) {
    assert.equal((await agent.envelope('run_sql', { ...box.id, sql, readonly: true })).ok, false, sql);
  }
  const { rows } = await box.run("SET LOCAL work_mem = '8MB'; SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY id) AS p, 'drop; it' AS t, CASE WHEN true THEN 'commit' END AS c FROM k", { readonly: true });
  assert.deepEqual(rows, [{ p: 1, t: 'drop; it', c: 'commit' }]);
});

test('errors have their codes, and say which statement failed', async () => {
  assertHas(await refused('SELECT 1; INSERT INTO k VALUES (1)', 'constraint_violation'), { sqlstate: '23505', statementIndex: 2, detail: 'Key (id)=(1) already exists.' });
  assertHas(await refused('SELECT nope FROM k', 'undefined_column'), { category: 'sql_analysis', resolvedProfile: 'default' });
  await refused('TABLE nope', 'undefined_table');
  assertHas(await refused("SELEC 'open", 'syntax_error'), { category: 'sql_syntax' });
  assertHas(await refused('SELECT 1 / 0', 'pgsandbox_tool_failed'), { category: 'unknown', sqlstate: '22012' });
  assert.match((await refused('COPY k FROM STDIN', 'pgsandbox_tool_failed')).message, /COPY/);
});

test('a script cannot lift its timeout, and is cancelled on request', async () => {
  await refused('SET statement_timeout = 0; SELECT pg_sleep(60)', 'statement_timeout', { timeoutSeconds: 1 });
  const request = modern('tools/call', { name: 'run_sql', arguments: { ...box.id, sql: 'SELECT pg_sleep(60)' } });
  const waiting = () => countWaiting(postgres.url(box.databaseName));
  agent.peer.send(request);
  await until('it sleeps', waiting);
  agent.peer.send({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: request.id } });
  await until('it has stopped', async () => !(await waiting()));
});

test('many rows and long cells cost little memory, and a write runs to its end', async () => {
  assertHas(await box.run("SELECT n, repeat('x', 200) FROM generate_series(1, 300000) AS n"), { returnedRowCount: 100, truncated: true });
  assertHas(await box.run('SELECT generate_series(1, 1e12)', { readonly: true }), { returnedRowCount: 100, truncated: true });
  const { resultSets } = await box.run('CREATE TEMP TABLE t (n int); INSERT INTO t SELECT generate_series(1, 5000) RETURNING n; SELECT count(*) FROM t');
  assert.deepEqual(resultSets[2].rows, [{ count: '5000' }]);
  assert.ok(sanitized || agent.peer.running.memory('VmHWM') < 50);
  assertHas(await box.run("SELECT repeat('é\"', 20000) FROM generate_series(1, 1000)", { rowLimit: 1000 }), { truncated: true });
});

test('explain_query plans one statement and runs none', async () => {
  const { plan, summary } = await agent.call('explain_query', { ...box.id, sql: '/* why */ DELETE FROM k WHERE CASE WHEN id > 0 THEN true END;' });
  assertHas(summary, { topNode: 'ModifyTable', nodeCount: 2, nodeTypes: ['ModifyTable', 'Seq Scan'], relations: ['k'], totalCost: plan[0].Plan['Total Cost'] });
  for (const sql of ['', 'SELECT 1; DELETE FROM k', 'ANALYZE DELETE FROM k', 'DROP TABLE k']) await agent.refused('explain_query', { ...box.id, sql }, 'single_statement_required');
  await agent.refused('explain_query', { ...box.id, sql: '(ANALYZE) DELETE FROM k' }, 'syntax_error');
  assert.deepEqual(await box.rows('TABLE k'), [{ id: 1 }]);
});
