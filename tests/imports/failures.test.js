// All or nothing, and the tools and actions around an import.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { closeGate } from '../operations/support.js';
import { assertHas, range, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { modern } from '../support/peers.js';
import { Importer, save } from './support.js';

const home = Home.ready({ config: '[operations]\nlease=2\n' });
const importer = new Importer(home);
const APPEND = ['--mode', 'append_existing'];
const REPLACE = ['--mode', 'replace_existing'];
const places = (error) => error.details.row_errors.map(({ line, column }) => [line, column]);

await home.sql(`CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS
  $$BEGIN PERFORM pg_advisory_xact_lock_shared(hashtext('row ' || NEW.id)); RETURN NEW; END$$`);

/** A table with one row, whose imports can be held at the gate "row N". */
async function makeGated(name) {
  await home.sql(`CREATE TABLE ${name} (id int); INSERT INTO ${name} VALUES (0);
    CREATE TRIGGER gate BEFORE INSERT ON ${name} FOR EACH ROW EXECUTE FUNCTION pass()`);
  return async () => (await importer.dump(name)).rows.join();
}

test('each bad row is given with its line, column and reason, and nothing changes', async () => {
  await home.sql(`CREATE TABLE shops (id int PRIMARY KEY); INSERT INTO shops VALUES (1);
    CREATE TABLE stock (id int PRIMARY KEY, name varchar(8) NOT NULL, quantity smallint CHECK (quantity >= 0), day date, shop int REFERENCES shops DEFERRABLE INITIALLY DEFERRED);
    INSERT INTO stock VALUES (0, 'old', 0, NULL, 1)`);
  const before = await importer.dump('stock');
  const rows = [
    ['1,"a\nb",1,2026-01-01,1'],
    ['2,b,SECRET,2026-01-01,1', 'quantity', /not a number/],
    ['3,SECRETSECRET,1,,1', 'name', /too long/],
    ['4,,1,,1', 'name', /needs a value/],
    ['1,e,1,,1', 'id', /unique/],
    ['6,f,-1,,1', 'quantity', /stock_quantity_check/],
    ['7,g,99999,,1', 'quantity', /out of range/],
    ['8,h,1.5,,1', 'quantity', /whole/],
    ['9,i,1,today,1', 'day', /not a date/],
    ['10,j,1,2026-01-01 10:00,1', 'day', /time of day/],
    ['11,k,1,,2', 'shop', /does not exist/],
    ['12,l', 'quantity', /ends before/],
    ['13,m,1,,1,more', undefined, /more values/],
  ];
  const content = `id,name,quantity,day,shop\n${rows.map(([line]) => line).join('\n')}\n`;
  for (const mode of [APPEND, REPLACE]) {
    const error = importer.refuse(content, 'stock', ...mode);
    assert.equal(error.code, 'CSV_VALIDATION_FAILED');
    assert.deepEqual(places(error), rows.slice(1).map(([, column], i) => [i + 4, column]));
    error.details.row_errors.forEach(({ message }, i) => assert.match(message, rows[i + 1][2]));
    assert.doesNotMatch(JSON.stringify(error), /SECRET/);
    assert.deepEqual(await importer.dump('stock'), before);
  }
  assert.match(home.complaint(importer.args(content, 'stock', APPEND)), /^line 8, column "quantity": the row breaks/m);
  assert.equal(importer.refuse('id\n1\n', 'shops', ...REPLACE).code, 'IMPORT_TARGET_UNSUPPORTED');
});

test('of many bad rows, the first 20 are given', async () => {
  await home.sql('CREATE TABLE many (id int PRIMARY KEY)');
  const error = importer.refuse(`id\n${range(60000, 1).map((id) => (id % 2000 === 0 ? 1 : id)).join('\n')}`, 'many', ...APPEND);
  assert.deepEqual(places(error), range(20, 1).map((i) => [i * 2000 + 1, 'id']));
});

test('a row may refer to a later one, and is not blamed for it', async () => {
  await home.sql('CREATE TABLE staff (id int PRIMARY KEY, boss int REFERENCES staff)');
  assert.deepEqual(places(importer.refuse('id,boss\n1,3\n1,3\n3,\n', 'staff', ...APPEND)), [[3, 'id']]);
  assert.match(importer.refuse('id,boss\n1,9\n', 'staff', ...APPEND).message, /staff_boss_fkey/);
  assert.equal(importer.load('id,boss\n1,3\n3,\n', 'staff', ...APPEND).status, 'succeeded');
});

test('an agent follows and cancels an import, which leaves the table as it was', async () => {
  const contents = await makeGated('cancelled');
  const server = await home.serve();
  const peer = server.inProject();
  const gate = await closeGate(home.url, 'row 2');
  const { ended } = home.spawn(importer.args('id\n1\n2\n', 'cancelled', REPLACE));
  await gate.holds(1);
  const [running] = (await peer.call('list_imports', { limit: 1 })).imports;
  assertHas(running, { status: 'running', import_type: 'csv', target_table: 'cancelled', mode: 'replace_existing', progress: { rows_imported: 0 } });
  const args = { job_id: running.id };
  assert.equal((await peer.call('cancel_import', args)).confirmation_class, 'destructive');
  await peer.confirmed('cancel_import', args);
  assert.equal((await ended).status, 1);
  await gate.open();
  assertHas((await peer.call('get_import', args)).import, { status: 'cancelled', error_code: 'IMPORT_CANCELLED' });
  assert.equal(await contents(), '0');

  const done = importer.load('id\n1\n', 'cancelled', ...APPEND);
  assert.deepEqual((await peer.call('get_import', { job_id: done.id })).import, done);
  await peer.refused('cancel_import', { job_id: done.id }, 'IMPORT_NOT_CANCELLABLE');
  await peer.refused('get_import', { job_id: 'nonsense' }, 'IMPORT_JOB_NOT_FOUND');
  importer.refuse('id\n1\nx\n', 'cancelled', ...APPEND);
  const [failed] = (await peer.call('list_imports', { limit: 1 })).imports;
  assertHas(failed.row_errors[0], { row_number: 3, column: 'id' });
  await server.stop();
});

async function crash(args) {
  const gate = await closeGate(home.url, 'row 2');
  const { child, ended } = home.spawn(args);
  await gate.holds(1);
  child.kill('SIGKILL');
  await ended;
  await gate.open();
}

const latest = () => home.json('call', 'list_imports', '--project', 'default').imports[0];

test('after a crash the table is as it was, and asking again loads the rows once', async () => {
  const contents = await makeGated('crashed');
  const args = importer.args('id\n1\n2\n', 'crashed', APPEND);
  await crash(args);
  assert.equal(await contents(), '0');
  assert.equal(home.json(...args).joined, true);
  assert.equal(await contents(), '0,1,2');
});

test('a newer import into the table cancels one that was abandoned', async () => {
  await makeGated('superseded');
  await crash(importer.args('id\n1\n2\n', 'superseded', REPLACE));
  const { id } = await until('it is unattended', () => latest().unattended && latest());
  importer.load('id\n5\n', 'superseded', ...REPLACE);
  assert.equal(home.json('call', 'get_import', JSON.stringify({ job_id: id }), '--project', 'default').import.status, 'cancelled');
});

test('three imports may be active in a project', async () => {
  await makeGated('crowded');
  const gate = await closeGate(home.url, 'row 2');
  const running = range(3).map(() => home.spawn(importer.args('id\n2\n', 'crowded', APPEND)));
  await gate.holds(3);
  assert.equal(importer.refuse('id\n3\n', 'crowded', ...APPEND).code, 'IMPORT_CONCURRENCY_LIMIT');
  await gate.open();
  for (const { ended } of running) assert.equal((await ended).status, 0);
});

test('a file is uploaded in pieces, previewed and started', async () => {
  const act = (name, args, project = 'default') => JSON.parse(home.run(['call', name, JSON.stringify(args), '--project', project, '--yes']).stdout);
  const piece = (text) => [Buffer.from(text).toString('base64')];
  const { upload_id: id } = act('upload_import_file', { data: piece('id,na') });
  assert.equal(act('upload_import_file', { upload_id: id, offset: 9, data: piece('x') }).error.details.size, 5);
  assert.equal(act('upload_import_file', { upload_id: id, offset: 5, data: ['not base64!'] }).error.code, 'IMPORT_UPLOAD_INVALID');
  for (const repeat of [1, 2]) assert.equal(act('upload_import_file', { upload_id: id, offset: 5, data: piece('me\n1,a\n') }).size, 12, repeat);
  const args = { upload_id: id, target_table: 'uploaded' };
  assert.deepEqual(act('preview_import', args).sample_rows, [['1', 'a']]);
  assert.equal(act('start_import', args, home.say('project', 'create', 'other')).error.code, 'IMPORT_UPLOAD_NOT_FOUND');
  assert.equal(act('start_import', { ...args, upload_id: '../../howdah.conf' }).error.code, 'IMPORT_UPLOAD_NOT_FOUND');
  assert.equal(act('start_import', args).import.status, 'queued');
  assert.deepEqual((await importer.dump('uploaded')).rows, [['1', 'a']]);
  assert.deepEqual(fs.readdirSync(path.join(home.folder, 'plugin-state/imports')), []);

  const peer = home.stdio(['--project', home.project]);
  const reply = await peer.exchange(modern('tools/call', { name: 'start_import', arguments: { path: save('id\n1\n'), target_table: 'x' } }));
  assert.match(reply.error.message, /start_import/);
  await peer.close();
});

test('a file that does not fit leaves the table as it was, and the project writable', async () => {
  const limited = new Importer(Home.ready({ config: '[plan free]\nstorage_mib=16\n' }));
  const content = `id,body\n${range(20000, 1).map((id) => `${id},${randomBytes(400).toString('hex')}\n`).join('')}`;
  limited.load('id,body\n0,small\n', 'blobs');
  for (const [table, mode] of [['blobs', APPEND], ['blobs', REPLACE], ['fresh', []]]) {
    assert.equal(limited.refuse(content, table, ...mode).code, 'IMPORT_STORAGE_LIMIT_EXCEEDED');
    assert.deepEqual((await limited.dump('blobs')).rows, [['0', 'small']]);
    assert.equal(limited.home.json('call', 'get_project_status', '--project', 'default').status.project, 'ready');
  }
  assert.deepEqual(await limited.home.sql("SELECT to_regclass('fresh') AS found"), [{ found: null }]);
});

test('under masks an import works, and its errors quote no value', async () => {
  const masked = new Importer(Home.ready({ config: '[masking]\ncolumns=public.people.email\n' }));
  masked.load('id,email\n1,a@example.com\n', 'people');
  await masked.home.sql(`CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE '%', (SELECT min(email) FROM people); END$$;
    CREATE TRIGGER tell BEFORE INSERT ON people FOR EACH ROW WHEN (NEW.id = 3) EXECUTE FUNCTION tell()`);
  const error = masked.refuse('id,email\n1,b@example.com\n3,c@example.com\n', 'people', ...APPEND);
  assert.deepEqual(error.details.row_errors.map(({ line }) => line), [2, 3]);
  assert.doesNotMatch(JSON.stringify(error), /example\.com/);
  masked.load('id,email\n2,b@example.com\n', 'people', ...REPLACE);
  assert.deepEqual((await masked.dump('people')).rows, [['2', 'b@example.com']]);
});
