// A mask stays with a column that it has matched, whatever that is called since.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { makeFolder, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { Postgres, sql } from '../support/postgres.js';

const MARK = { $masked: true };
const HIDDEN = [{ id: 1, contact: MARK }];
const CUSTOMERS = "CREATE TABLE cust (id int PRIMARY KEY, email text); INSERT INTO cust VALUES (1, 'secret')";
const RENAME = 'ALTER TABLE cust RENAME email TO contact';
const MASKS = '[masking]\ncolumns=public.cust.email;*.staff.pay;hr.slips.amount;public.visits.ip;public.late.pin\n';
const postgres = await Postgres.create();
const storeConfig = (name) => `[server]\nfeatures=projects,database,sql\n[postgres]\nprofile=main\nstore_database=${name}\n[profile main]\nurl=${postgres.url()}\n`;

async function makeDatabase(name, script = CUSTOMERS) {
  await postgres.sql(`CREATE DATABASE ${name}`);
  await postgres.sql(script, name);
  return postgres.url(name);
}

const read = (home, project, table = 'cust') =>
  home.json('call', 'read_table_rows', JSON.stringify({ project_id: project, table_name: table })).rows;

async function readByUrl(home, url, table = 'cust') {
  const peer = home.stdioOn(url, ['--read-only']);
  const rows = await peer.rows(table);
  await peer.close();
  return rows;
}

const findings = (home) => JSON.parse(home.run(['doctor', '--json']).stdout).checks.filter(({ name }) => name === 'masking');

/** Dumps a database, and restores it under the same name after `first` has used up some OIDs. */
async function restore(name, first) {
  const program = (command) => path.join(process.env.HOWDAH_TEST_BINDIR, command);
  const input = execFileSync(program('pg_dump'), [postgres.url(name)]);
  await postgres.sql(`DROP DATABASE ${name} WITH (FORCE)`);
  await makeDatabase(name, first);
  execFileSync(program('psql'), ['-qX', '-vON_ERROR_STOP=1', postgres.url(name)], { input });
}

test('a mask stays with a column through renames, swaps and restarts, until its pattern is removed', async () => {
  const home = Home.ready();
  await home.sql(`${CUSTOMERS}; CREATE VIEW everyone AS TABLE cust; ALTER TABLE cust ADD UNIQUE (email);
    CREATE TABLE mail (id int, recipient text CONSTRAINT known REFERENCES cust (email), shout text GENERATED ALWAYS AS (upper(recipient)) STORED);
    INSERT INTO mail VALUES (1, 'secret');
    CREATE TABLE staff (id int PRIMARY KEY, pay int); INSERT INTO staff VALUES (1, 7001);
    CREATE SCHEMA hr; CREATE TABLE hr.slips (id int PRIMARY KEY, amount int); INSERT INTO hr.slips VALUES (1, 7002);
    CREATE TABLE visits (id int PRIMARY KEY, ip text) PARTITION BY RANGE (id);
    CREATE TABLE visits_0 PARTITION OF visits DEFAULT; INSERT INTO visits VALUES (1, 'secret')`);
  const base = '[server]\nfeatures=projects,database,sql\n';
  home.configure(base + MASKS);
  let server = await home.serve();
  await home.sql(`${RENAME}; CREATE VIEW newer AS SELECT id, contact FROM cust;
    CREATE TABLE staff_new AS TABLE staff; ALTER TABLE staff RENAME TO staff_old; ALTER TABLE staff_new RENAME TO staff;
    ALTER SCHEMA hr RENAME TO "H ""R"""; ALTER TABLE "H ""R""".slips ALTER amount TYPE text;
    ALTER TABLE mail DROP CONSTRAINT known, ALTER shout DROP EXPRESSION;
    ALTER TABLE visits DETACH PARTITION visits_0; CREATE TABLE late (id int, pin int); INSERT INTO late VALUES (1, 7003)`);
  assert.deepEqual(await server.inProject().rows('late'), [{ id: 1, pin: MARK }]);
  await home.sql('ALTER TABLE late RENAME pin TO code');

  const check = async (peer) => {
    for (const [table, column, schema = 'public'] of [
      ['cust', 'contact'], ['everyone', 'email'], ['newer', 'contact'], ['staff', 'pay'], ['staff_old', 'pay'],
      ['slips', 'amount', 'H "R"'], ['visits_0', 'ip'], ['late', 'code'],
    ]) assert.deepEqual(await peer.rows(table, { schema_name: schema }), [{ id: 1, [column]: MARK }], table);
    assert.deepEqual(await peer.rows('mail'), [{ id: 1, recipient: MARK, shout: MARK }]);
    await peer.refused('read_table_rows', { table_name: 'cust', order_by: [{ column: 'contact' }] }, 'COLUMN_MASKED');
    for (const statement of ['SELECT contact FROM cust', 'SELECT pay FROM staff_old']) {
      assert.doesNotMatch(JSON.stringify(await peer.attempt('execute_sql', { sql: statement })), /secret|7001/);
    }
  };
  await check(server.inProject());
  await until('it is logged', () => /"cust"\."contact" stays masked, since a pattern matched it as "public"\."cust"\."email"/.test(server.log));
  await server.kill();
  server = await home.serve();
  await check(server.inProject());
  await server.stop();
  const told = findings(home).map(({ message }) => message).join('\n');
  assert.match(told, /"staff_old"\."pay" stays masked/);
  assert.doesNotMatch(told, /matches no column/);
  assert.deepEqual(await home.sql("SELECT nspname FROM pg_namespace WHERE nspname = 'howdah'"), []);

  const copy = new Home();
  const backup = path.join(makeFolder(), 'backup');
  home.say('backup', backup);
  copy.say('restore', backup);
  assert.deepEqual(read(copy, home.project), HIDDEN);

  home.configure(`${base}[masking]\ncolumns=*.*.email\n`);
  assert.deepEqual(read(home, home.project), HIDDEN, 'a wider pattern takes over');
  assert.deepEqual(read(home, home.project, 'staff_old'), [{ id: 1, pay: 7001 }]);
  home.configure(base + MASKS);
  assert.deepEqual(read(home, home.project, 'staff_old'), [{ id: 1, pay: 7001 }], 'what was lifted is forgotten');
});

test('any process notes a match before a call needs it, and every other one honours that', async () => {
  const home = new Home({ config: storeConfig('noting') + MASKS });
  const ways = {
    attach: async () => {},
    doctor: async () => home.run(['doctor']),
    command: async (project) => read(home, project, 'other'),
    stdio: async (project) => {
      const peer = home.stdio(['--read-only', '--project', project]);
      await peer.tools();
      await peer.close();
    },
    url: (project, url) => readByUrl(home, url, 'other'),
  };
  const neighbour = new Home({ config: storeConfig('noting') + MASKS });
  for (const [name, look] of Object.entries(ways)) {
    const url = await makeDatabase(`by_${name}`, `CREATE TABLE other (id int); ${name === 'attach' ? CUSTOMERS : ''}`);
    const project = home.attach(name, url);
    if (name !== 'attach') await sql(url, CUSTOMERS);
    await look(project, url);
    await sql(url, RENAME);
    assert.deepEqual(await readByUrl(home, url.replace('127.0.0.1', 'localhost')), HIDDEN, name);
    assert.deepEqual(read(home, project), HIDDEN, name);
    fs.copyFileSync(path.join(home.folder, 'secret.key'), path.join(neighbour.folder, 'secret.key'));
    assert.deepEqual(read(neighbour, project), HIDDEN, name);
  }
});

test('a server notes a table that is made while nobody calls, and keeps no connection for that', async () => {
  const home = new Home({ config: MASKS });
  const url = await makeDatabase('idle', 'SELECT');
  const peer = home.stdioOn(url);
  await peer.tools();
  await sql(url, CUSTOMERS);
  await until('it is noted', () => fs.readFileSync(path.join(home.folder, 'masks.json'), 'utf8').includes('"cust"'));
  await sql(url, RENAME);
  await until('no connection is left', async () => (await postgres.sql("SELECT FROM pg_stat_activity WHERE datname = 'idle'")).length === 0);
  assert.deepEqual(await peer.rows('cust'), HIDDEN);
  await peer.close();
  assert.ok(!fs.existsSync(path.join(home.folder, 'postgres.state')));
});

test('a database that is restored under new OIDs keeps its masks, and gains none', async () => {
  const home = new Home({ config: MASKS });
  const url = await makeDatabase('restored', `CREATE TABLE cust (id int PRIMARY KEY, gone int, email text, city text);
    INSERT INTO cust VALUES (1, 0, 'secret', 'Oslo'); ALTER TABLE cust DROP gone`);
  await readByUrl(home, url);
  await sql(url, RENAME);
  await readByUrl(home, url);
  await restore('restored', 'SELECT');
  assert.deepEqual(await readByUrl(home, url), [{ id: 1, contact: MARK, city: 'Oslo' }]);

  await sql(url, 'ALTER TABLE cust RENAME contact TO address');
  await restore('restored', 'SELECT');
  assert.deepEqual(await readByUrl(home, url), [{ id: 1, address: MARK, city: 'Oslo' }], 'a column renamed unseen');
  await sql(url, 'ALTER TABLE cust RENAME TO clients');
  await restore('restored', 'SELECT');
  assert.deepEqual(await readByUrl(home, url, 'clients'), [{ id: 1, address: MARK, city: 'Oslo' }], 'a table renamed unseen');
});

test("another server's table with the same OID is not taken for the masked one", async () => {
  const home = new Home({ config: MASKS });
  const [first, second] = [await Postgres.create(), await Postgres.create()];
  const findOid = async (server, table) => (await server.sql(`SELECT '${table}'::regclass::oid`))[0].oid;
  await first.sql(CUSTOMERS);
  await readByUrl(home, first.url());
  await first.sql(RENAME);
  assert.deepEqual(await readByUrl(home, first.url()), HIDDEN);
  await second.sql(`${CUSTOMERS.replaceAll('cust', 'shops').replace('secret', 'open')}; ${CUSTOMERS}; ${RENAME};
    ALTER TABLE shops RENAME email TO contact`);
  assert.equal(await findOid(second, 'shops'), await findOid(first, 'cust'));
  first.stop();
  second.stop();
  second.port = first.port;
  second.configure('');
  second.start();
  assert.deepEqual(await readByUrl(home, second.url(), 'shops'), [{ id: 1, contact: 'open' }]);
  assert.deepEqual(await readByUrl(home, second.url()), HIDDEN);
});

test('a role that may not ask which server this is still has its columns followed', async () => {
  const home = new Home({ config: MASKS });
  const admin = await makeDatabase('anonymous', `${CUSTOMERS}; CREATE ROLE guest LOGIN PASSWORD 'guest';
    GRANT SELECT ON cust TO guest; REVOKE EXECUTE ON FUNCTION pg_control_system FROM PUBLIC`);
  const url = postgres.url('anonymous', 'guest:guest');
  await readByUrl(home, url);
  await sql(admin, RENAME);
  assert.deepEqual(await readByUrl(home, url), HIDDEN);
});

test('nothing is read while the list of masked columns is damaged', async () => {
  const home = new Home({ config: storeConfig('damaged_store') + MASKS });
  const url = await makeDatabase('damaged');
  const project = home.attach('damaged', url);
  read(home, project);
  await sql(url, RENAME);
  const file = path.join(home.folder, 'masks.json');
  fs.truncateSync(file, 40);
  const peer = home.stdioOn(url);
  assert.match((await peer.refused('read_table_rows', { table_name: 'cust' }, 'MASKS_UNREADABLE')).message, /masks\.json.*damaged/);
  await peer.close();
  assert.ok(findings(home).some(({ status, message }) => status === 'fail' && /masks\.json/.test(message)));
  fs.rmSync(file);
  assert.deepEqual(read(home, project), HIDDEN, 'the store has it too');
  await postgres.sql("UPDATE howdah.mask_sightings SET sighting = '{'", 'damaged_store');
  assert.match(home.complaint(['call', 'read_table_rows', JSON.stringify({ project_id: project, table_name: 'cust' })]), /mask_sightings/);
});

test('a project keeps its group when it is renamed, or attached again under another name', async () => {
  const home = new Home({ config: `${storeConfig('groups_store')}[masking shop]\ncolumns=public.cust.email\n` });
  const url = await makeDatabase('shop');
  const [shop, twin] = [home.attach('shop', url), home.attach('twin', url)];
  const masked = [{ id: 1, email: MARK }];
  assert.deepEqual(read(home, twin), [{ id: 1, email: 'secret' }]);
  await postgres.sql("UPDATE howdah.projects SET name = 'store' WHERE name = 'shop'", 'groups_store');
  assert.deepEqual(read(home, shop), masked);
  await sql(url, RENAME);
  home.say('project', 'delete', 'store', '--yes');
  const again = home.attach('again', url);
  assert.deepEqual(read(home, again), HIDDEN);
  assert.ok(findings(home).some(({ message }) => /\[masking shop\] public\.cust\.email holds for project again/.test(message)));
  assert.deepEqual(read(home, home.attach('unrelated', await makeDatabase('unrelated'))), [{ id: 1, email: 'secret' }]);
});
