// Learning a schema through list_tables: brief, find, table_names and join.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { assertHas, data, needsData, range } from '../support/basics.js';
import { Home } from '../support/home.js';
import { connect, Postgres } from '../support/postgres.js';

const AREAS = ['billing', 'catalog', 'crm', 'hr', 'inventory', 'marketing', 'shipping', 'support'];
const generated = range(400).map((i) => `${AREAS[i % 8]}_record_${i}`);

const postgres = await Postgres.create();
await postgres.sql(`
  CREATE SCHEMA big; CREATE TABLE big.account (id int PRIMARY KEY);
  ${generated.map((name) => `CREATE TABLE big.${name} (id int, owner_id int REFERENCES big.account, title varchar(9), ${range(12).map((i) => `field_${i} int`)});`).join('')}
  ALTER TABLE big.crm_record_202 ADD "loyaltyTier" int;

  CREATE TABLE address (id int PRIMARY KEY, code text UNIQUE);
  CREATE TABLE person (id int PRIMARY KEY, first_name text, "emailAddress" text DEFAULT 'x', secret_rate int, "Größe" int);
  CREATE TABLE friendship (one int REFERENCES person, other int REFERENCES person);
  CREATE TABLE staff (id int PRIMARY KEY, boss int REFERENCES staff);
  CREATE TABLE "order" (id int PRIMARY KEY, person_id int REFERENCES person, billing int REFERENCES address, shipping text REFERENCES address (code));
  CREATE SCHEMA "Ops"; CREATE TABLE "Ops"."Shelf.A" ("Aisle" int, slot int, PRIMARY KEY ("Aisle", slot));
  CREATE TABLE order_lines (order_id int REFERENCES "order", s int, a int, rebate int, FOREIGN KEY (a, s) REFERENCES "Ops"."Shelf.A");
  COMMENT ON COLUMN order_lines.rebate IS 'Up to 100% off'; COMMENT ON TABLE staff IS 'Everyone on the PAYROLL';
  CREATE TABLE "Ops".person (id int); CREATE TABLE "Ops".twin (id int); CREATE TABLE big.twin (id int);
  CREATE TABLE axb (id int); CREATE TABLE a_b (id int); CREATE VIEW people AS SELECT id FROM person;
  CREATE TABLE event (id int PRIMARY KEY, staff_id int REFERENCES staff, address_id int) PARTITION BY HASH (id);
  ${range(2).map((i) => `CREATE TABLE event_${i} PARTITION OF event FOR VALUES WITH (MODULUS 2, REMAINDER ${i}); ALTER TABLE event_${i} ADD FOREIGN KEY (address_id) REFERENCES address;`).join('')}
  CREATE TABLE remark (event_id int REFERENCES event);
  CREATE TABLE badge (id int PRIMARY KEY); CREATE TABLE locker (badge_id int REFERENCES badge);
  INSERT INTO person VALUES (1), (2); INSERT INTO address VALUES (1, 'a'), (2, 'b'); INSERT INTO "order" VALUES (1, 1, 1, 'b');
  INSERT INTO "Ops"."Shelf.A" VALUES (1, 2), (2, 1); INSERT INTO order_lines VALUES (1, 2, 1); ANALYZE person;

  CREATE SCHEMA app; CREATE TABLE app.tenant (id int PRIMARY KEY); CREATE TABLE app.author (id int PRIMARY KEY, tenant int REFERENCES app.tenant);
  ${Object.entries({ client: [], article: [], sale: ['client'], item: ['sale', 'article'] }).map(([name, parents]) => `CREATE TABLE app.${name} (id int PRIMARY KEY,
    ${['tenant', 'author', ...parents].map((parent) => `${parent} int REFERENCES app.${parent}`)});`).join('')}

  CREATE SCHEMA dense;
  ${range(30).map((i) => `CREATE TABLE dense.t${i} (id int PRIMARY KEY ${range(i ? 4 : 0).map((k) => `, k${k} int REFERENCES dense.t${i - 1}`).join('')});`).join('')}

  CREATE ROLE reader LOGIN PASSWORD 'secret'; GRANT USAGE ON SCHEMA big, "Ops", app, dense TO reader;
  GRANT SELECT ON ALL TABLES IN SCHEMA public, big, "Ops", app, dense TO reader;
  REVOKE SELECT ON person FROM reader; GRANT SELECT (id, first_name, "emailAddress", "Größe") ON person TO reader;
  CREATE TABLE vault (person_id int REFERENCES person, badge_id int REFERENCES badge);
  CREATE TABLE ledger (id int, person_id int REFERENCES person, badge_id int REFERENCES badge); GRANT SELECT (id, badge_id) ON ledger TO reader`);
const url = postgres.url('postgres', 'reader:secret');
const peer = new Home().stdioOn(url);
const oracle = await connect(url);
const ask = async (text) => (await oracle.query(text)).rows;
after(() => Promise.all([peer.close(), oracle.end()]));

const bytes = (value) => Buffer.byteLength(JSON.stringify(value));
const list = (args) => peer.call('list_tables', args);
const find = async (words, more) => (await list({ find: words, ...more })).tables.map(({ table_name, columns }) => [table_name, ...columns.map(({ name }) => name)]);

/** Every clause must run as it is. */
async function join(...tables) {
  const result = await list({ join: tables });
  for (const each of result.joins) each.rows = (await ask(`SELECT count(*)::int ${each.sql}`))[0].count;
  return result;
}

test('400 tables come by name in one answer, which a plain listing points to', async () => {
  const result = await list({ brief: true });
  assert.deepEqual(Object.keys(result.names.big).sort(), [...generated, 'account', 'twin'].sort());
  assertHas(result, { has_more: false, names: { public: { person: 2, people: 'view', vault: undefined, event_0: undefined } } });
  assert.ok(bytes(result) < 11000);
  assert.match((await list({ limit: 1 })).hint, /brief.*find.*table_names.*join/);
  assert.equal((await list({ search: 'staff' })).hint, undefined);
  const { name, description, inputSchema } = (await peer.tools()).find((tool) => tool.name === 'list_tables');
  assert.ok(bytes({ name, description, inputSchema }) < 1600);
});

test('find looks in names and comments, however the words are joined', async () => {
  for (const words of ['loyalty', 'LOYALTY_TIER', 'loyaltytier', 'tiers', 'yalt']) assert.deepEqual(await find(words), [['crm_record_202', 'loyaltyTier']]);
  assert.deepEqual(await find('firstName'), [['person', 'first_name']]);
  assert.deepEqual(await find('GRÖßE'), [['person', 'Größe']]);
  assert.deepEqual(await find('%'), [['order_lines', 'rebate']]);
  assert.deepEqual(await find('a_b'), [['a_b']]);
  assert.deepEqual(await find('_name'), [['person', 'first_name']]);
  assertHas((await list({ find: 'payroll' })).tables[0], { table_name: 'staff', comment: 'Everyone on the PAYROLL', columns: [] });
  assert.match((await list({ find: 'zebra' })).hint, /brief/);
  assert.match((await list({ search: 'loyalty' })).hint, /find/);
  assert.match((await list({ query: 'person', schema: 'ops' })).hint, /schema of that name/);
});

test('the best match comes first, and pages are small', async () => {
  assert.deepEqual(await find('addresses'), [['address'], ['event', 'address_id'], ['person', 'emailAddress']]);
  assert.deepEqual((await find('order line')).map(([name]) => name), ['order_lines', 'order']);
  assert.deepEqual((await find('email person'))[0], ['person', 'emailAddress']);
  assertHas((await list({ find: 'field' })).tables[0], { more_columns: 4 });
  const pages = await peer.pages('list_tables', { find: 'title', search: 'hr_' });
  assert.ok(pages.length > 1 && pages.every((page) => bytes(page) < 6000));
  assert.deepEqual(pages.flatMap(({ tables }) => tables.map((table) => table.table_name)).sort(), generated.filter((name) => name.startsWith('hr_')).sort());
  await peer.refused('list_tables', { find: 'owner', search: 'hr_', cursor: pages[0].next_cursor }, 'CURSOR_INVALID');
});

test('named tables come whole, with the keys that point at them', async () => {
  const { tables } = await list({ table_names: ['address', 'Ops.Shelf.A', 'person', 'event'] });
  assert.deepEqual(tables.map((table) => [table.schema_name, table.referenced_by.sort()]), [
    ['public', ['public."order" (billing)', 'public."order" (shipping) to (code)', 'public.event (address_id)']],
    ['Ops', ['public.order_lines (a, s) to ("Aisle", slot)']],
    ['public', ['public."order" (person_id)', 'public.friendship (one)', 'public.friendship (other)']],
    ['public', ['public.remark (event_id)']],
  ]);
  assertHas(tables[0], (await list({ search: 'public.address' })).tables[0]);
  const [hub] = (await list({ table_names: ['account'] })).tables;
  assert.equal(hub.referenced_by.length + (hub.more_referenced_by ?? 0), 400);
  assertHas((await list({ table_names: ['twin'], schema_name: 'big' })).tables[0], { schema_name: 'big' });
  assertHas((await list({ table: 'STAFF' })).tables[0], { table_name: 'staff' });
  assert.match((await peer.refused('list_tables', { table_names: ['twin'] }, 'MCP_VALIDATION_ERROR')).hint, /"Ops".twin, big.twin/);
});

test('joins go either way, through link tables, other schemas and keys of several columns', async () => {
  assert.deepEqual((await join('person', '"Ops"."Shelf.A"')).joins, [{
    tables: ['public.person', 'public."order"', 'public.order_lines', '"Ops"."Shelf.A"'],
    foreign_keys: ['order_person_id_fkey', 'order_lines_order_id_fkey', 'order_lines_a_s_fkey'],
    sql: 'FROM public.person t1 JOIN public."order" t2 ON t1.id = t2.person_id JOIN public.order_lines t3 ON t2.id = t3.order_id'
      + ' JOIN "Ops"."Shelf.A" t4 ON t4."Aisle" = t3.a AND t4.slot = t3.s',
    rows: 1,
  }]);
});

test('parallel keys, self references and partitions', async () => {
  const keysOf = async (...tables) => (await join(...tables)).joins.map(({ foreign_keys: keys }) => keys.join());
  assert.deepEqual(await keysOf('"public"."order"', 'address'), ['order_billing_fkey', 'order_shipping_fkey']);
  assert.deepEqual(await keysOf('staff', 'staff'), ['staff_boss_fkey']);
  assert.deepEqual(await keysOf('person', 'person'), ['friendship_one_fkey,friendship_other_fkey', 'friendship_other_fkey,friendship_one_fkey']);
  assert.deepEqual((await join('remark', 'address')).joins.map(({ tables }) => tables), [['public.remark', 'public.event', 'public.address']]);
  assert.deepEqual(await keysOf('event_1', 'staff'), ['event_staff_id_fkey']);
  assert.deepEqual(await keysOf('order', 'person', 'friendship'), ['order_person_id_fkey,friendship_one_fkey', 'order_person_id_fkey,friendship_other_fkey']);
});

test('where all tables refer to a tenant and an author, the way past those is shown too', async () => {
  const middles = ({ joins }) => joins.map(({ tables }) => tables.slice(1, -1).join());
  const result = await join('client', 'article');
  assert.deepEqual(middles(result), ['app.author', 'app.sale,app.item', 'app.tenant']);
  assert.match(result.hint, /same row of app.author. The second avoids/);
  assert.deepEqual(middles(await join('client', 'tenant', 'article')), ['app.tenant']);
});

test('a few of very many ways are shown, and none is said plainly', async () => {
  const dense = await list({ join: ['t0', 't29'] });
  assert.ok(dense.joins[0].tables.length === 30 && bytes(dense) < 8192);
  assert.match(dense.hint, /at least 500/);
  assert.match((await list({ join: ['t0', 't29', 't0'] })).hint, /58 joins/);
  assert.match((await join(generated[0], generated[1])).hint, /same row of big.account/);
  for (const ends of [['person', 'axb'], ['people', 'person'], ['axb', 'axb']]) {
    const { joins, hint } = await join(...ends);
    assert.deepEqual([joins, /^No foreign keys/.test(hint)], [[], true]);
  }
  for (const args of [{ join: ['person'] }, { join: ['person', 'order'], find: 'x' }, { find: ' , ' }]) await peer.refused('list_tables', args, 'MCP_VALIDATION_ERROR');
  assertHas(await list({ join: [], table_names: [], find: '', brief: null, search: 'staff' }), { has_more: false, joins: undefined });
});

test('what the login may not use is not found, named or joined through', async () => {
  assert.deepEqual(await find('secret vault'), []);
  assert.deepEqual((await join('person', 'badge')).joins, []);
  await peer.refused('list_tables', { table_names: ['vault'] }, 'TABLE_NOT_FOUND');
  await peer.refused('list_tables', { join: ['person', 'pg_catalog.pg_class'] }, 'TABLE_NOT_FOUND');
});

test('masks are marked, and a masked key joins nothing', async () => {
  const masked = new Home({ config: '[masking]\ncolumns=public.person.emailAddress,public.locker.badge_id' }).stdioOn(url);
  const { tables } = await masked.call('list_tables', { find: 'email' });
  assert.deepEqual(tables[0].columns, [{ name: 'emailAddress', data_type: 'text', nullable: true, masked: true }]);
  assert.equal((await join('locker', 'badge')).joins.length, 1);
  assert.deepEqual((await masked.call('list_tables', { join: ['locker', 'badge'] })).joins, []);
  await masked.close();
});

test('on Chinook, a customer joins an artist through what was bought', needsData('chinook'), async () => {
  const script = fs.readFileSync(path.join(data, 'chinook/chinook.sql'), 'utf8');
  await postgres.sql(`CREATE SCHEMA chinook; SET search_path = chinook; ${script};
    GRANT USAGE ON SCHEMA chinook TO reader; GRANT SELECT ON ALL TABLES IN SCHEMA chinook TO reader`);
  const { joins } = await join('customer', 'artist');
  assert.deepEqual(joins.map(({ tables, rows }) => [tables.length, rows]), [[6, 2240]]);
});
