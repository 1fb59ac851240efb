// Masks that are added and removed while a server runs.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { makeFolder, sleep, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { connect, countWaiting } from '../support/postgres.js';

const MARK = { $masked: true };
const BASE = '[server]\nfeatures=projects,database,imports,sql\n';
const masks = (...columns) => `${BASE}[masking]\ncolumns=${columns.map((column) => `public.cust.${column}`).join(';')}\n`;
const home = new Home({ config: BASE });
const file = path.join(home.folder, 'howdah.conf');
home.setUp();
await home.sql("CREATE TABLE cust (id int PRIMARY KEY, email text, phone text); INSERT INTO cust VALUES (1, 'secret', 'private')");
const server = await home.serve();
after(() => server.stop());
const peer = server.inProject();
const row = async (through = peer) => (await through.rows('cust'))[0];
const isMasked = async (column, through) => (await row(through))[column].$masked === true;

async function setMasks(...columns) {
  home.configure(columns.length > 0 ? masks(...columns) : BASE);
  await until(`only ${columns} are masked`, async () => {
    const seen = await row();
    return ['email', 'phone'].every((column) => (seen[column].$masked === true) === columns.includes(column));
  }, 10);
}

test('a mask holds although it comes with the group of a plugin that was installed after the start', async () => {
  const folder = makeFolder();
  const late = await home.serve([], { env: { HOWDAH_PLUGIN_PATH: folder } });
  fs.writeFileSync(path.join(folder, 'garden.so'), '');
  home.configure(`${masks('phone')}[garden]\ncolour=green\n`);
  await until('it holds', () => isMasked('phone', late.inProject()), 10);
  await late.stop();
  await setMasks();
});

test('a mask that is added holds in every running process, and one that is removed ends', async () => {
  const others = [home.stdio(['--project', 'default']), home.stdioOn(home.url, ['--read-only'])];
  const select = async () => JSON.stringify(await peer.attempt('execute_sql', { sql: 'SELECT email FROM cust' }));
  for (const other of others) assert.equal((await row(other)).email, 'secret');
  assert.match(await select(), /secret/);
  await setMasks('email');
  assert.doesNotMatch(await select(), /secret/);
  for (const other of others) await until('it holds there too', () => isMasked('email', other), 10);
  await until('it is logged', () => server.log.includes('the mask [masking] public.cust.email holds from now on'));
  await setMasks();
  assert.match(await select(), /secret/);
  for (const other of others) await until('it ends there too', async () => !(await isMasked('email', other)), 10);
  for (const other of others) await other.close();
});

test('a read that began before a mask does not end without it', async () => {
  await setMasks();
  await home.sql('CREATE VIEW slow AS SELECT id, email FROM cust, pg_advisory_xact_lock_shared(1)');
  const gate = await connect(home.url);
  await gate.query('SELECT pg_advisory_lock(1)');
  const reading = peer.rows('slow');
  await until('it waits', async () => (await countWaiting(home.url)) === 1);
  await setMasks('email').finally(() => gate.end());
  assert.deepEqual(await reading, [{ id: 1, email: MARK }]);
});

test('a file that is missing, malformed or half-written drops no mask, and is logged', async () => {
  await setMasks('email', 'phone');
  const whole = masks('email', 'phone');
  const holdOpen = () => {
    const descriptor = fs.openSync(file, 'w');
    fs.writeSync(descriptor, BASE);
    return () => fs.closeSync(descriptor);
  };
  for (const [damage, logged, alsoAtStart] of [
    [() => fs.rmSync(file), /No such file/, true],
    [() => home.configure(''), /it is empty/, true],
    [() => home.configure(whole.slice(0, -3)), /cut short/, true],
    [() => home.configure(whole.replace('[masking]', '[maskng]')), /no group \[maskng\]/],
    [() => home.configure(whole.replace('public.cust.phone', 'phone')), /phone is not three names/],
    [() => home.configure(`${BASE}[masking]\n`), /may be unfinished/],
    [holdOpen, /still writing/, true],
  ]) {
    const before = server.log.length;
    const mend = damage();
    await until(`${logged} is logged`, () => logged.test(server.log.slice(before)));
    // Longer than a removal takes.
    await sleep(1400);
    assert.deepEqual(await row(), { id: 1, email: MARK, phone: MARK }, String(logged));
    const call = ['call', 'read_table_rows', JSON.stringify({ project_id: home.project, table_name: 'cust' })];
    if (alsoAtStart) assert.deepEqual(home.json(...call).rows[0].phone, MARK, String(logged));
    fs.writeFileSync(`${file}.new`, whole);
    fs.renameSync(`${file}.new`, file);
    mend?.();
  }
});

test('a process that starts on an emptied file keeps the masks, and says why', async () => {
  const lone = new Home();
  const read = () => {
    const { stdout, stderr } = lone.run(['call', 'read_table_rows', '{"table_name":"cust"}', '--project', 'default', '--json']);
    return { email: JSON.parse(stdout).rows[0].email, stderr };
  };
  lone.configure(masks('email'));
  lone.setUp();
  await lone.sql("CREATE TABLE cust (id int PRIMARY KEY, email text); INSERT INTO cust VALUES (1, 'secret')");
  lone.configure('');
  // Longer than a doubtful file takes.
  await sleep(5500);
  const { email, stderr } = read();
  assert.deepEqual(email, MARK);
  assert.match(stderr, /the masks stay.*it is empty/);
  lone.configure('# Nothing is set.\n');
  assert.equal(read().email, 'secret');
});
