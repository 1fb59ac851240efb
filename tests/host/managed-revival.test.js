// A managed server that dies under a running host is started again.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { afterEach, beforeEach, test } from 'node:test';
import { sleep, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { connect, findOlderBindir, sql } from '../support/postgres.js';

const home = new Home({ config: '[server]\nfeatures=projects,database,sandbox\n' });
home.setUp();
await home.sql('CREATE TABLE k (id int PRIMARY KEY); INSERT INTO k VALUES (1)');
// Each test has hosts of its own, since a host pauses longer with each start.
let hosts;
beforeEach(async () => {
  hosts = await Promise.all([home.serve(), home.serve()]);
  // A host that has yet to open the store would start the server as on any first use, without a word.
  for (const host of hosts) await fetch(new URL('/readyz', host.url));
});
afterEach(() => Promise.all(hosts.map((host) => host.stop())));

const status = () => home.json('postgres', 'status');
const data = status().data_directory;
const readPid = (folder) => (fs.existsSync(`${folder}/postmaster.pid`) ? parseInt(fs.readFileSync(`${folder}/postmaster.pid`, 'utf8')) : 0);
const countLogged = (pattern) => hosts.flatMap(({ log }) => log.match(pattern) ?? []).length;

async function kill(folder, signal) {
  const before = readPid(folder);
  process.kill(before, signal);
  await until('there is another', () => ![0, before].includes(readPid(folder)), 60);
}

async function answers() {
  await until('the host is ready', async () => (await fetch(new URL('/readyz', hosts[0].url))).ok, 60);
  assert.deepEqual(await hosts[0].inProject().rows('k'), [{ id: 1 }]);
}

test('after kill -9 it is started again, although a busy backend has outlived it', async () => {
  await answers();
  const busy = await connect(home.url);
  const spinning = busy.query('DO $$BEGIN LOOP END LOOP; END$$').catch(() => {});
  await until('it spins', async () => (await home.sql("SELECT FROM pg_stat_activity WHERE state = 'active' AND query LIKE 'DO%'")).length);
  try {
    await kill(data, 'SIGKILL');
  } catch (error) {
    process.kill(busy.processID, 'SIGKILL');
    throw error;
  }
  await spinning;
  await answers();
  await until('one host has said so', () => countLogged(/was started again/g) === 1);
});

test('a plain kill, which leaves it waiting for its clients, is mended too', async () => {
  await answers();
  await kill(data, 'SIGTERM');
  await answers();
});

test("a sandbox's server of another version is started again", async () => {
  const version = findOlderBindir().split('/').at(-2);
  const created = await hosts[0].peer().attempt('create_database', { postgresVersion: version });
  assert.ok(!created.isError, created.content[0].text);
  await kill(path.join(home.folder, `postgres-${version}/data`), 'SIGKILL');
});

test('one that cannot start is tried less and less often, and comes back once it can', async () => {
  await answers();
  const settings = path.join(data, 'postgresql.auto.conf');
  const original = fs.readFileSync(settings);
  fs.appendFileSync(settings, 'shared_buffers = nonsense\n');
  process.kill(readPid(data), 'SIGQUIT');
  await until('a host says why', () => countLogged(/could not be started again[^]*shared_buffers/g) > 0, 60);
  const before = countLogged(/could not be started again/g);
  await sleep(5000);
  assert.ok(countLogged(/could not be started again/g) - before <= 3 * hosts.length);
  fs.writeFileSync(settings, original);
  await answers();
});

test('what `howdah postgres stop` has stopped stays stopped, until `howdah postgres start`', async () => {
  await answers();
  home.say('postgres', 'stop');
  await sleep(3000);
  const folders = fs.readdirSync(home.folder).filter((name) => /^postgres(-\d+)?$/.test(name));
  assert.deepEqual(folders.map((name) => readPid(path.join(home.folder, name, 'data'))), [0, 0]);
  assert.equal(home.json('postgres', 'start').daemon_pid, undefined);
  await answers();
  assert.deepEqual(await sql(home.url, 'TABLE k'), [{ id: 1 }]);
});
