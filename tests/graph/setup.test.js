// Discovery and configuration, on schemas as people have them.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { assertHas, data, needsData } from '../support/basics.js';
import { Home } from '../support/home.js';
import { loadPagila } from '../support/postgres.js';
import { Graph, link, SHOP, SHOP_LINKS, SHOP_TABLES, table } from './support.js';

const home = Home.ready();
const server = await home.serve();
after(() => server.stop());

const create = (schema) => Graph.create(home, server, schema);

async function assertSame(graph, start, more, query) {
  const expected = (await graph.sql(query)).map(({ name }) => name);
  assert.ok(expected.length > 0);
  assert.deepEqual((await graph.around(start, more)).sort(), expected.sort());
}

test('Chinook works from discovery alone, in one command', needsData('chinook'), async () => {
  const chinook = await create(fs.readFileSync(path.join(data, 'chinook/chinook.sql'), 'utf8'));
  assert.match(home.say('graph', 'build', '--project', chinook.project), /15607\. Edges: 33244\./);
  await assertSame(chinook, 'artist:1', { target_table: { table: 'track' } }, "SELECT 'track:' || track_id AS name FROM track JOIN album USING (album_id) WHERE artist_id = 1");
  await assertSame(chinook, 'track:1', { target_table: { table: 'playlist' } }, "SELECT 'playlist:' || playlist_id AS name FROM playlist_track WHERE track_id = 1");
  assert.deepEqual(await chinook.around('playlist_track:["1","3402"]', { max_depth: 1 }), ['playlist:1', 'track:3402']);
  assert.deepEqual((await chinook.path('employee:8', 'employee:3')).path.map(({ id }) => id), ['8', '6', '1', '2', '3']);
});

test('Pagila does too, with the foreign keys that only its partitions have', needsData('pagila'), async () => {
  const pagila = await create();
  loadPagila(pagila.url);
  await pagila.build();
  await assertSame(pagila, 'actor:1', { target_table: { table: 'film' } }, "SELECT 'film:' || film_id AS name FROM film_actor WHERE actor_id = 1");
  const payments = async () => (await pagila.expand('customer:1', { max_depth: 1, target_table: { table: 'payment' } })).results;
  const ids = (await pagila.sql('SELECT payment_id FROM payment WHERE customer_id = 1')).map(({ payment_id }) => payment_id);
  const found = await payments();
  assert.deepEqual(found.map(({ properties }) => properties.payment_id).sort(), ids.sort());
  assertHas(await pagila.path(`payment:${found[0].node.id}`, 'customer:1'), { depth: 1 });
  await pagila.sql('DELETE FROM payment WHERE payment_id = $1', [ids[0]]);
  assert.equal((await payments()).length, ids.length - 1);
});

test('a foreign key of two columns is one relationship, which joins on both', async () => {
  const graph = await create(`
    CREATE TABLE shelf (aisle int, slot int, PRIMARY KEY (aisle, slot));
    CREATE TABLE box (id int PRIMARY KEY, s int, a int, CONSTRAINT on_shelf FOREIGN KEY (a, s) REFERENCES shelf);
    CREATE TABLE heap (thing text);
    INSERT INTO shelf VALUES (1, 2), (2, 1), (1, 1); INSERT INTO box VALUES (1, 2, 1), (2, 1, 2), (3, NULL, 1)`);
  const { relationships, skipped_tables } = await graph.peer.call('discover_graph_schema');
  assert.equal(relationships.length, 1);
  assertHas(relationships[0], { label: 'on_shelf', from_columns: ['a', 's'], to_columns: ['aisle', 'slot'], cardinality: 'N:1' });
  assert.deepEqual(skipped_tables.map((each) => each.table), ['heap']);
  await graph.build();
  assert.deepEqual(await graph.around('box:1'), ['shelf:["1","2"]']);
  assert.deepEqual(await graph.around('shelf:[2, 1]'), ['box:2']);
  assert.deepEqual(await graph.around('box:3'), []);
  await graph.refused('shelf:1', {}, 'GRAPH_NODE_NOT_FOUND');
});

test('keys of any type and names of any spelling work, built or followed', async () => {
  const kinds = {
    uuid: ['a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'],
    numeric: ['1.50', '1.500'],
    timestamptz: ['2020-01-02 03:04:05.5+02', '2020-01-02T01:04:05.5Z'],
    date: ['2020-01-02', '2020-1-2'],
    'char(4)': ['ab', 'ab '],
    bytea: ['\\x00ff', '\\x00FF'],
    text: ['é "\\\t,\n]', 'é "\\\t,\n]'],
    smallint: ['-7', '-7'],
    bigint: ['-9223372036854775808', '-9223372036854775808'],
    'double precision': ['0.1', '1e-1'],
    boolean: ['true', 't'],
    inet: ['10.0.0.1', '10.0.0.1/32'],
    mood: ['glad', 'glad'],
    code: ['x', 'x'],
  };
  const graph = await create(`CREATE TYPE mood AS ENUM ('glad'); CREATE DOMAIN code AS varchar(3); CREATE SCHEMA "o'dd"; CREATE TABLE "o'dd"."a ""%s"" b" ("i.d" int PRIMARY KEY)`);
  const odd = `"o'dd"."a ""%s"" b"`;
  const each = async (action) => {
    for (const [type, spellings] of Object.entries(kinds)) await action(type, ...spellings);
  };
  await each((type) => graph.sql(`
    CREATE TABLE "${type} keyed" (id ${type} PRIMARY KEY); CREATE TABLE "${type} pair" (n int, id ${type} REFERENCES "${type} keyed", PRIMARY KEY (id, n));
    ALTER TABLE ${odd} ADD "${type}" ${type} REFERENCES "${type} keyed"`));
  await graph.sql(`INSERT INTO ${odd} VALUES (1)`);
  await graph.build();
  await each(async (type, one, other) => {
    await graph.sql(`INSERT INTO "${type} keyed" VALUES ($1)`, [one]);
    await graph.sql(`INSERT INTO "${type} pair" VALUES (1, $1)`, [other]);
    await graph.sql(`UPDATE ${odd} SET "${type}" = $1`, [other]);
  });
  for (const rebuilt of [false, true]) {
    if (rebuilt) await graph.peer.confirmed('build_graph');
    await each(async (type, one, other) => {
      const { results } = await graph.expand(`${type} keyed:${other}`, { max_depth: 1 });
      assert.deepEqual(results.map(({ node }) => node.table), ['a "%s" b', `${type} pair`], type);
      const back = await graph.peer.call('find_related_records', { start: results[1].node });
      assert.deepEqual(back.results.map(({ node }) => node.table), [`${type} keyed`]);
    });
  }
});

test('a relationship needs no foreign key, and may end in any column', async () => {
  const graph = await create(`
    CREATE TABLE person (id int PRIMARY KEY, city text); CREATE TABLE shop (id int PRIMARY KEY, town varchar(9), owner bigint);
    INSERT INTO person VALUES (1, 'Oslo'), (2, 'Oslo'), (3, NULL); INSERT INTO shop VALUES (1, 'Oslo', 8), (2, 'Oslo', 5000000000), (3, NULL, 3)`);
  await graph.build([table('person'), { table: 'shop', id_column: 'id', columns: ['town'] }], [link('person.city', 'shop.town'), link('shop.owner', 'person.id', { bidirectional: true })]);
  assertHas(await graph.status(), { node_count: 6, edge_count: 5 });
  assert.deepEqual(await graph.around('person:1', { direction: 'out' }), ['shop:1', 'shop:2']);
  assert.deepEqual((await graph.expand('person:3', { direction: 'out' })).results.map(({ properties }) => properties), [{ town: null }]);
  await graph.sql('INSERT INTO person VALUES (8, NULL)');
  assert.deepEqual(await graph.around('person:8', { max_depth: 1 }), ['shop:1']);
});

test('a configuration that does not fit is refused, and the saved one stays', async () => {
  const shop = await create(`${SHOP}; CREATE VIEW everyone AS SELECT * FROM customer; CREATE TABLE loose (id int UNIQUE, j point)`);
  assert.deepEqual(await shop.peer.call('get_graph_configuration'), { configuration: null });
  await shop.peer.refused('build_graph', {}, 'GRAPH_CONFIGURATION_NOT_FOUND');
  await shop.refused('customer:1', {}, 'GRAPH_NOT_READY');
  await shop.build(SHOP_TABLES, SHOP_LINKS);
  const before = await shop.peer.call('get_graph_configuration');
  assertHas(before.configuration, { project_id: shop.project, build_status: 'ready', needs_rebuild: false });
  for (const [code, tables, links, filters] of [
    ['GRAPH_TABLE_NOT_FOUND', [table('nothing')]],
    ['GRAPH_CONFIGURATION_INVALID', [{ table: 'customer' }]],
    ['GRAPH_CONFIGURATION_INVALID', [table('customer', { id_column: 'id' })]],
    ['GRAPH_CONFIGURATION_INVALID', [table('customer'), table('customer')]],
    ['GRAPH_COLUMN_NOT_FOUND', [table('customer', { columns: ['age'] })]],
    ['GRAPH_COLUMN_NOT_FOUND', SHOP_TABLES, [link('purchase.seller', 'customer.id')]],
    ['GRAPH_ID_NOT_STABLE', [{ table: 'customer', id_column: 'name' }]],
    ['GRAPH_ID_NOT_STABLE', [table('loose')]],
    ['GRAPH_ID_NOT_STABLE', [table('everyone')]],
    ['GRAPH_COLUMN_NOT_SYNCABLE', [{ table: 'loose', id_column: 'j' }]],
    ['GRAPH_SCHEMA_NOT_ALLOWED', [{ schema: 'pg_catalog', table: 'pg_class', id_column: 'oid' }]],
    ['GRAPH_SCHEMA_NOT_ALLOWED', [{ schema: 'howdah', table: 'graph', id_column: 'single' }]],
    ['GRAPH_RELATIONSHIP_NOT_FOUND', [table('purchase')], [link('purchase.buyer', 'customer.id')]],
    ['GRAPH_FILTER_TYPE_UNSUPPORTED', SHOP_TABLES, [], [{ table: 'customer', column: 'name', type: 'date' }]],
  ]) {
    await shop.peer.refused('configure_graph', { registered_tables: tables, registered_relationships: links, filter_columns: filters }, code);
  }
  assert.deepEqual(await shop.peer.call('get_graph_configuration'), before);
});

test('a graph without tables is removed, with its triggers and its file', async () => {
  const shop = await (await create(SHOP)).build();
  const triggers = () => shop.sql('SELECT tgname FROM pg_trigger WHERE NOT tgisinternal');
  assert.ok(shop.file && (await triggers()).length > 0);
  assertHas(await shop.peer.call('get_project_status'), { status: { graph: { ready: true } } });
  await shop.peer.confirmed('configure_graph');
  assert.deepEqual([shop.file, await triggers()], [undefined, []]);
  assertHas(await shop.status(), { ready: false, build_status: 'not_built' });
  assertHas(await shop.peer.call('get_project_status'), { status: { graph: { ready: false } } });
  await shop.peer.refused('build_graph', {}, 'GRAPH_CONFIGURATION_EMPTY');
});

test('the command keeps a saved configuration, unless it is told to discover', async () => {
  const shop = await create();
  const build = ['graph', 'build', '--project', shop.project];
  assert.match(home.complaint(build), /no table with a key/);
  await shop.sql(SHOP);
  await shop.build([table('customer')]);
  assertHas(home.json(...build), { graph: { ready: true, node_count: 4, edge_count: 0 } });
  assertHas(home.json(...build, '--discover'), { graph: { node_count: 9, edge_count: 8 } });
});
