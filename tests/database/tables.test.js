// list_tables, and names of every kind.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { range } from '../support/basics.js';
import { Home } from '../support/home.js';
import { upsertOf } from '../support/peers.js';

const home = Home.ready();
const server = await home.serve();
after(() => server.stop());
const peer = server.inProject();
const list = async (args) => (await peer.pages('list_tables', args)).flatMap((page) => page.tables);

test('mixed case, dots and keywords in names', async () => {
  await home.sql('CREATE SCHEMA "Ops"; CREATE TABLE "Ops"."Bin.Log" ("Id" serial PRIMARY KEY, "order" text)');
  const [table] = await list({ search: 'ops.bin' });
  assert.deepEqual([table.schema_name, table.table_name, table.primary_key], ['Ops', 'Bin.Log', ['Id']]);
  assert.equal(table.columns[0].sequence, '"Ops"."Bin.Log_Id_seq"');
  await peer.upsert('Bin.Log', { Id: 7, order: 'x' }, { schema: 'Ops', conflict_columns: ['Id'] });
  assert.deepEqual(await peer.rows('Bin.Log', { schema_name: 'Ops', order_by: [{ column: 'order' }] }), [{ Id: 7, order: 'x' }]);
});

test('a name that looks like SQL is only a name', async () => {
  const name = `x"; DROP TABLE t; -- %V $1 é'`;
  const quoted = `"${name.replaceAll('"', '""')}"`;
  await home.sql(`CREATE TABLE ${quoted} (${quoted} text PRIMARY KEY CHECK (${quoted} <> ''), substr text, t text)`);
  const row = { [name]: name, substr: 'a', t: 'b' };
  await peer.call('validate_row_write', { table: name, row, conflict_columns: [name] });
  await peer.upsert(name, row, { conflict_columns: [name] });
  const args = { filter: { must: [{ key: name, match: name }] }, order_by: [{ column: 'substr' }] };
  assert.deepEqual(await peer.rows(name, args), [row]);
  assert.equal((await list({ search: '%v $1' })).length, 1);
});

test('a long name does not find the table that it begins with', async () => {
  await home.sql(`CREATE TABLE "${'é'.repeat(31)}" (id int)`);
  await peer.refused('read_table_rows', { table_name: 'é'.repeat(32) }, 'ROW_TARGET_NOT_FOUND');
});

test('a two-column foreign key is one key', async () => {
  await home.sql(`CREATE TABLE shelf (aisle int, slot int, label text UNIQUE, PRIMARY KEY (aisle, slot));
                  CREATE TABLE box (id int PRIMARY KEY, s int, a int, FOREIGN KEY (a, s) REFERENCES shelf)`);
  const [{ foreign_keys: keys }] = await list({ search: 'box' });
  assert.deepEqual(keys.map((key) => [key.columns, key.referenced_table, key.referenced_columns]), [[['a', 's'], 'shelf', ['aisle', 'slot']]]);
  assert.deepEqual((await list({ search: 'shelf' }))[0].unique_keys, [{ name: 'shelf_label_key', columns: ['label'] }]);
});

test('400 partitions are folded into their parent, and listed on request', async () => {
  const partitions = range(400).map((i) => `CREATE TABLE ping_${i} PARTITION OF ping FOR VALUES FROM (date '2030-01-01' + ${i}) TO (date '2030-01-02' + ${i});`);
  await home.sql(`CREATE TABLE ping (day date) PARTITION BY RANGE (day); ${partitions.join('')}
                  INSERT INTO ping VALUES ('2030-01-01'), ('2030-06-01'); ANALYZE ping`);
  const folded = await list({ search: 'ping' });
  assert.deepEqual(folded.map((table) => [table.kind, table.partition_count, table.estimated_rows]), [['partitioned_table', 400, 2]]);
  const all = await list({ search: 'ping', include_partitions: true, limit: 100 });
  assert.equal(new Set(all.filter((table) => table.partition_of === 'ping').map((table) => table.table_name)).size, 400);
});

test('views and materialized views are listed with their comments, and can be read', async () => {
  await home.sql(`CREATE VIEW seen_plain AS SELECT 1 n; CREATE MATERIALIZED VIEW seen_stored AS SELECT 1 n;
                  COMMENT ON VIEW seen_plain IS 'one'; COMMENT ON MATERIALIZED VIEW seen_stored IS 'two';
                  COMMENT ON COLUMN seen_plain.n IS 'three'`);
  const views = await list({ search: 'seen_' });
  assert.deepEqual(views.map((view) => [view.kind, view.comment, view.columns[0].name]), [['view', 'one', 'n'], ['materialized_view', 'two', 'n']]);
  assert.equal(views[0].columns[0].comment, 'three');
  for (const view of views) assert.deepEqual(await peer.rows(view.table_name), [{ n: 1 }]);
});

test('500 keyless tables come in pages that fit', async () => {
  const columns = range(20).map((i) => `column_with_a_long_name_${i} text`);
  await home.sql(`CREATE SCHEMA many; ${range(500).map((i) => `CREATE TABLE many.t${i} (${columns});`).join('')}`);
  const pages = await peer.pages('list_tables', { schema_name: 'many', limit: 100 });
  assert.ok(pages.length > 5 && pages.every((page) => JSON.stringify(page).length <= 65536));
  assert.equal(new Set(pages.flatMap((page) => page.tables.map((table) => table.table_name))).size, 500);
  await peer.refused('list_tables', { cursor: pages[0].next_cursor }, 'CURSOR_INVALID');
});

test("PostgreSQL's and Howdah's own tables are out of reach", async () => {
  assert.ok((await list()).every((table) => !/^(pg_|howdah|information)/.test(table.schema_name)));
  for (const [schema, table] of [['pg_catalog', 'pg_roles'], ['information_schema', 'tables'], ['howdah', 'row_writes']]) {
    await peer.refused('read_table_rows', { schema, table }, 'ROW_TARGET_UNSUPPORTED');
    await peer.refused('upsert_row', upsertOf(table, { id: 1 }, { schema }), 'ROW_TARGET_UNSUPPORTED');
  }
  for (const args of [{ table: 'BOX' }, { table: 'box_pkey' }, { table: 'Bin.Log_Id_seq', schema: 'Ops' }, { table: 'box', schema: 'nope' }]) {
    await peer.refused('read_table_rows', args, 'ROW_TARGET_NOT_FOUND');
  }
});
