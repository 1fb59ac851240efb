// What a crash, a stop and another process may do to an import, and what a person reads first.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { Importer, save } from '../imports/support.js';
import { assertHas, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { connect } from '../support/postgres.js';
import { closeGate, makeGatedTable, Operator } from './support.js';

const CONFIG = '[server]\nfeatures=projects,imports,console\n[operations]\nlease=2\nworkers=2\n';
const home = new Home({ config: CONFIG });
home.setUp();
const importer = new Importer(home);
const [APPEND, REPLACE] = ['append_existing', 'replace_existing'];
const NOT_REPEATED = { status: 'failed', error_code: 'OPERATION_INTERRUPTED', error_variant: 'not_repeated' };

const command = (table, mode) => importer.args('id\n1\n2\n', table, ['--mode', mode]);
const list = () => home.json('call', 'list_imports', '--project', 'default').imports;
const find = (table) => list().find((each) => each.target_table === table);
const ended = (table) => until(`the import into ${table} ends`, () => [find(table)].find((each) => each.finished_at));
const propose = (values) => home.json('call', 'start_import', JSON.stringify(values), '--project', 'default');

/** Kills a command while it waits at a gate, which is left closed. */
async function crash(args, at) {
  const gate = await closeGate(home.url, at);
  const { child, ended: gone } = home.spawn(args);
  await gate.holds(1);
  child.kill('SIGKILL');
  await gone;
  return gate;
}

test("no host runs a killed command's import again, and the application's rows stay", async () => {
  const tables = {};
  for (const mode of [APPEND, REPLACE]) {
    tables[mode] = await makeGatedTable(home.url, mode);
    await (await crash(command(mode, mode), 'row 2')).open();
    await home.sql(`INSERT INTO ${mode} VALUES (9)`);
  }
  const server = await home.serve();
  for (const mode of [APPEND, REPLACE]) {
    const outcome = await ended(mode);
    assert.equal(await tables[mode](), '0,9');
    assertHas(outcome, NOT_REPEATED);
  }
  await server.stop();
});

test('killed imports leave room for others, even if no host has recorded their end', async () => {
  const names = ['first', 'second', 'third'];
  for (const name of names) {
    await makeGatedTable(home.url, name);
    await (await crash(command(name, APPEND), 'row 2')).open();
  }
  await until('there is room', () => home.run(command('fourth', 'create_table')).status === 0, 10);
  const server = await home.serve();
  for (const name of names) assertHas(await ended(name), NOT_REPEATED);
  await server.stop();
});

test('a person who repeats a killed replace gets it once, although a server runs', async () => {
  const contents = await makeGatedTable(home.url, 'repeated');
  const args = command('repeated', REPLACE);
  const server = await home.serve();
  await (await crash(args, 'row 2')).open();
  assert.equal(home.json(...args).import.status, 'succeeded');
  assert.equal(await contents(), '1,2');
  await server.stop();
});

test('a commit that was in doubt is settled, and repeating the command loads nothing twice', async () => {
  const contents = await makeGatedTable(home.url, 'doubted');
  const args = command('doubted', APPEND);
  await (await crash(args, 'commit')).open();
  await until('the commit has gone through', async () => (await contents()) === '0,1,2');
  const server = await home.serve();
  assertHas(await ended('doubted'), { status: 'succeeded', progress: { rows_imported: 2 } });
  await server.stop();
  assert.equal(home.json(...args).joined, true);
  assert.equal(await contents(), '0,1,2');
  assert.equal(home.json(...args).joined, undefined);
  assert.equal(await contents(), '0,1,1,2,2');
});

test('a replace whose commit was in doubt, and did not happen, is not run again', async () => {
  const contents = await makeGatedTable(home.url, 'undone');
  const gate = await crash(command('undone', REPLACE), 'commit');
  const server = await home.serve();
  await gate.holds(0);
  await gate.open();
  assertHas(await ended('undone'), NOT_REPEATED);
  assert.equal(await contents(), '0');
  await server.stop();
});

test('a lost connection fails a replace, while a command that still waits tries an append again', async () => {
  for (const [mode, status, rows] of [[REPLACE, 1, '0'], [APPEND, 0, '0,1,2']]) {
    const contents = await makeGatedTable(home.url, `cut_${mode}`);
    const gate = await closeGate(home.url, 'row 2');
    const running = home.spawn(command(`cut_${mode}`, mode));
    await gate.holds(1);
    await home.sql('SELECT pg_terminate_backend($1, 10000)', await gate.waiting());
    await gate.open();
    assert.deepEqual([(await running.ended).status, await contents()], [status, rows]);
  }
});

for (const way of ['stop', 'kill']) {
  test(`after a server's ${way}, its replaces fail, whether running or queued, and its append goes on`, async () => {
    const names = ['running', 'queued', 'added'].map((name) => `${name}_${way}`);
    const tables = [];
    for (const name of names) tables.push(await makeGatedTable(home.url, name));
    const first = await home.serve();
    const operator = await Operator.signIn(home, first);
    const gate = await closeGate(home.url, 'row 2');
    await operator.import(home.project, names[0], REPLACE);
    await gate.holds(1);
    await operator.import(home.project, names[1], REPLACE);
    await operator.import(home.project, names[2], APPEND);
    await first[way]();
    await gate.open();
    for (const name of names) await home.sql(`INSERT INTO ${name} VALUES (9)`);
    const next = await home.serve();
    const outcomes = [await ended(names[0]), await ended(names[1]), await ended(names[2])];
    assert.deepEqual(await Promise.all(tables.map((contents) => contents())), ['0,9', '0,9', '0,1,2,9']);
    for (const outcome of outcomes.slice(0, 2)) assertHas(outcome, NOT_REPEATED);
    await next.stop();
  });
}

test('the next server does not start an append over from a file that has changed', async () => {
  const contents = await makeGatedTable(home.url, 'changed');
  const first = await home.serve();
  const operator = await Operator.signIn(home, first);
  const gate = await closeGate(home.url, 'row 2');
  const values = await operator.upload(home.project, 'changed', APPEND);
  await operator.start(values);
  await gate.holds(1);
  await first.stop();
  await gate.open();
  fs.appendFileSync(path.join(home.folder, 'plugin-state/imports', `${home.project}-${values.upload_id}`), '3\n');
  const next = await home.serve();
  assert.match((await ended('changed')).error_message, /has changed/);
  assert.equal(await contents(), '0');
  await next.stop();
});

test('a queued replace waits for its own live server, and empties only the table that was confirmed', async () => {
  const [waiting, swapped] = [await makeGatedTable(home.url, 'waiting'), await makeGatedTable(home.url, 'swapped')];
  await makeGatedTable(home.url, 'ahead');
  const own = await home.serve();
  const operator = await Operator.signIn(home, own);
  const gate = await closeGate(home.url, 'row 7');
  await operator.import(home.project, 'ahead', APPEND, 'id\n7\n');
  await gate.holds(1);
  await operator.import(home.project, 'waiting', REPLACE);
  await operator.import(home.project, 'swapped', REPLACE);
  await home.sql('ALTER TABLE swapped RENAME TO earlier; CREATE TABLE swapped AS SELECT 5 AS id');
  const other = await home.serve();
  await until('more than a lease has passed', () => Date.now() - Date.parse(find('swapped').created_at) > 4000);
  assert.equal(find('waiting').status, 'queued');
  await gate.open();
  assert.equal((await ended('waiting')).status, 'succeeded');
  assert.match((await ended('swapped')).error_message, /another table/);
  assert.deepEqual([await waiting(), await swapped()], ['1,2', '5']);
  await Promise.all([own.stop(), other.stop()]);
});

test('a proposal names the file and the table, counts the rows that go, and holds only for that table', async () => {
  await home.sql(`CREATE TABLE "Sales" (id int) PARTITION BY RANGE (id); CREATE TABLE early PARTITION OF "Sales" DEFAULT;
    INSERT INTO "Sales" SELECT generate_series(1, 1200); ANALYZE "Sales"`);
  const values = { path: save('id\n1\n', 'march.csv'), target_table: 'Sales', mode: REPLACE };
  assert.equal(propose({ ...values, mode: 'create_table' }).summary, 'Make the table public.Sales in the project "default" from the file "march.csv" (5 bytes).');
  assert.match(propose({ ...values, mode: APPEND }).summary, /^Add the rows of the file "march.csv" .* public\.Sales .* stay\.$/);
  const { summary, confirmation } = propose(values);
  assert.match(summary, /^Replace the rows of the table public\.Sales .* deleted for good: 1,200 rows\. .* 1 partition/);

  const locker = await connect(home.url);
  await locker.query('BEGIN; LOCK "Sales"');
  assert.match(propose(values).summary, /1,200 rows, by PostgreSQL's estimate/);
  await locker.end();
  await home.sql('ALTER TABLE "Sales" ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY');
  assert.match(propose(values).summary, /1,200 rows, .* a policy hides/);

  await home.sql('ALTER TABLE "Sales" RENAME TO old_sales; CREATE TABLE "Sales" AS SELECT 5 AS id');
  assertHas(propose({ ...values, confirmation }), { status: 'action_required' });
  assert.deepEqual(await home.sql('TABLE "Sales"'), [{ id: 5 }]);
});

test('the proposals to cancel an import and to store an upload say what they are about', async () => {
  await makeGatedTable(home.url, 'halted');
  const gate = await closeGate(home.url, 'row 2');
  const running = home.spawn(['import', save('id\n1\n2\n', 'april.csv'), '--table', 'halted', '--mode', APPEND]);
  await gate.holds(1);
  const { summary } = home.json('call', 'cancel_import', JSON.stringify({ job_id: find('halted').id }), '--project', 'default');
  await gate.open();
  await running.ended;
  assert.match(summary, /^Stop the import of "april.csv" into the table public\.halted in the project "default"\. .* stays as it was\.$/);
  home.configure(`${CONFIG}[approval]\ntools=upload_import_file\n`);
  assert.match(home.json('call', 'upload_import_file', '{"data": ["aWQK"]}', '--project', 'default').summary, /^Keep 3 bytes of a file/);
});
