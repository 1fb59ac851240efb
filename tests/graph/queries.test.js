// What the five queries answer, and what they refuse.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { assertHas, range } from '../support/basics.js';
import { Home } from '../support/home.js';
import { at, Graph, link, nameOf, namesOf, SHOP, SHOP_LINKS, SHOP_TABLES, table } from './support.js';

const home = Home.ready();
const server = await home.serve();
after(() => server.stop());

const filter = (name, column, type) => ({ table: name, column, type });
const shop = await Graph.create(home, server, SHOP);
await shop.build(SHOP_TABLES, SHOP_LINKS, [
  filter('customer', 'vip', 'boolean'), filter('customer', 'name', 'text'), filter('product', 'name', 'text'),
  filter('product', 'status', 'numeric'), filter('purchase', 'status', 'text'), filter('purchase', 'total', 'numeric'),
]);
const { peer } = shop;

test('an expansion has each node once, by depth, table and id, with its path and row', async () => {
  const result = await shop.expand('customer:1');
  assert.deepEqual(namesOf(result), ['customer:2', 'purchase:9', 'purchase:10', 'customer:3', 'product:ink', 'product:pen']);
  assertHas(result, { has_more: false, truncated: false });
  assert.deepEqual(result.results.at(-1), {
    node: { schema: 'public', table: 'product', id: 'pen' },
    depth: 2,
    rank: 6,
    path: [{ table: 'public.customer', id: '1' }, { table: 'public.purchase', id: '9' }, { table: 'public.product', id: 'pen' }],
    edge_path: ['buyer', 'item'],
    readable_path: 'customer:1 <--buyer-- purchase:9 --item--> product:pen',
    properties: { id: 'pen', name: 'Pen', status: 1 },
    graph_score: 1 / 3,
  });
});

test('direction and labels choose the edges', async () => {
  assert.deepEqual(await shop.around('customer:3', { direction: 'out', max_depth: 9 }), ['customer:2', 'customer:1']);
  assert.deepEqual(await shop.around('customer:2', { direction: 'in', max_depth: 9 }), ['customer:3', 'purchase:11']);
  assert.deepEqual(await shop.around('customer:1', { relationship_types: ['buyer'], max_depth: 9 }), ['purchase:9', 'purchase:10']);
  assert.deepEqual(await shop.around('customer:4'), []);
});

test('related records lie one hop away, and a neighborhood counts its page', async () => {
  assert.deepEqual(namesOf(await peer.call('find_related_records', { start: { table: 'purchase', id: 9 } })), ['customer:1', 'product:pen']);
  const { groups } = await peer.call('get_graph_neighborhood', { start: at('customer:1'), radius: 3, limit: 4 });
  assert.deepEqual(groups, [{ depth: 1, table: 'customer', count: 1 }, { depth: 1, table: 'purchase', count: 2 }, { depth: 2, table: 'customer', count: 1 }]);
});

test('pages add up to the whole, and a cursor fits only its own request', async () => {
  const args = { start: at('customer:1'), max_depth: 3, limit: 2 };
  const pages = await peer.pages('expand_graph', args);
  assert.equal(pages.length, 4);
  assert.deepEqual(pages.flatMap(({ results }) => results), (await shop.expand('customer:1', { max_depth: 3 })).results);
  await shop.refused('customer:2', { ...args, start: at('customer:2'), cursor: pages[0].next_cursor }, 'CURSOR_INVALID');
});

test('filters choose what is returned, and do not stop the walk', async () => {
  const around = (filters, more) => shop.around('customer:2', { max_depth: 4, filters, ...more });
  assert.deepEqual(await around({ total: 1.5 }), ['purchase:9']);
  assert.deepEqual(await around({ status: 'paid' }, { target_table: { table: 'purchase' } }), ['purchase:9', 'purchase:11']);
  assert.deepEqual(await around({ vip: false, name: 'Cy' }), ['customer:3']);
  assert.deepEqual(await around({ vip: false, name: "' OR true --" }), []);
  assert.deepEqual(await around({}, { target_table: { table: 'product' } }), ['product:ink', 'product:pen']);
});

test('a path is a shortest one, with a step for each row', async () => {
  const found = await shop.path('product:ink', 'customer:3');
  assertHas(found, { depth: 4, readable_path: 'product:ink <--item-- purchase:10 --buyer--> customer:1 <--referrer-- customer:2 <--referrer-- customer:3' });
  assert.deepEqual(found.steps.map(({ step, edge_label, properties }) => [step, edge_label, properties.name]), [
    [0, null, 'Ink'], [1, 'item', undefined], [2, 'buyer', 'Ada'], [3, 'referrer', 'Bo'], [4, 'referrer', 'Cy'],
  ]);
  assert.equal(await shop.path('product:ink', 'customer:3', { max_depth: 3 }), undefined);
  assert.equal(await shop.path('customer:1', 'customer:3', { direction: 'out' }), undefined);
  assertHas(await shop.path('customer:1', 'customer:3', { direction: 'in' }), { depth: 2 });
  assertHas(await shop.path('customer:4', 'customer:4'), { depth: 0, readable_path: 'customer:4' });
});

test('a connection has a path for each pair in turn', async () => {
  const { connections } = await peer.call('find_graph_connection', { entities: ['product:pen', 'customer:1', 'customer:4'].map(at) });
  assert.deepEqual(connections.map(({ source, target, depth }) => [nameOf(source), nameOf(target), depth]), [['product:pen', 'customer:1', 2], ['customer:1', 'customer:4', null]]);
  assertHas(connections[1], { path: [], steps: [], readable_path: null });
});

test("what is unknown gets the contract's code", async () => {
  for (const [start, more, code, expected = {}] of [
    ['nothing:1', {}, 'GRAPH_TABLE_NOT_FOUND'],
    ['customer:99', {}, 'GRAPH_NODE_NOT_FOUND'],
    ['customer:one', {}, 'GRAPH_NODE_NOT_FOUND'],
    ['customer:99999999999999999999', {}, 'GRAPH_NODE_NOT_FOUND'],
    ["product:'; DROP TABLE product; --", {}, 'GRAPH_NODE_NOT_FOUND'],
    ['customer:1', { relationship_types: ['owns'] }, 'GRAPH_RELATIONSHIP_TYPE_NOT_FOUND'],
    ['customer:1', { max_depth: 21 }, 'MCP_VALIDATION_ERROR', { details: { field: 'max_depth' } }],
    ['customer:1', { limit: 1001 }, 'MCP_VALIDATION_ERROR', { details: { field: 'limit' } }],
    ['customer:1', { filters: { referrer: 1 } }, 'GRAPH_FILTER_NOT_REGISTERED'],
    ['customer:1', { filters: { total: [1] } }, 'GRAPH_FILTER_INVALID'],
    ['customer:4', { filters: { total: 'much' } }, 'GRAPH_FILTER_INVALID'],
    ['customer:1', { filters: { name: 'Bo' } }, 'GRAPH_FILTER_SCOPE_REQUIRED', { details: { candidate_tables: ['customer', 'product'].map((name) => ({ schema: 'public', table: name })) } }],
    ['customer:1', { filters: { status: 1 } }, 'GRAPH_FILTER_SCOPE_UNSAFE'],
    ['customer:1', { filters: { vip: true, total: 1 } }, 'GRAPH_FILTER_SCOPE_INVALID', { variant: 'filters_do_not_share_target_table' }],
    ['customer:1', { filters: { vip: true }, target_table: { table: 'product' } }, 'GRAPH_FILTER_SCOPE_INVALID', { variant: 'filters_not_registered_requested_target' }],
    ['customer:1', { target_table: { table: 'nothing' } }, 'GRAPH_FILTER_SCOPE_INVALID', { variant: 'target_not_registered_graph_table' }],
  ]) {
    assertHas(await shop.refused(start, more, code), expected);
  }
  await peer.refused('find_graph_path', { source: at('customer:1'), target: at('customer:99') }, 'GRAPH_NODE_NOT_FOUND');
});

test('a hub gives an answer that is marked as truncated, and a path through it is still found', async () => {
  const star = await Graph.create(home, server, `
    CREATE TABLE spoke (id int PRIMARY KEY, hub int);
    INSERT INTO spoke SELECT n, nullif(0, n) FROM generate_series(0, 120000) AS n`);
  await star.build([table('spoke')], [link('spoke.hub', 'spoke.id')]);
  const result = await star.expand('spoke:0', { limit: 5 });
  assertHas(result, { truncated: true, has_more: true });
  assert.deepEqual(namesOf(result), range(5, 1).map((n) => `spoke:${n}`));
  assertHas(await star.path('spoke:7', 'spoke:120000'), { depth: 2 });
});

test('long values are cut, and long pages go on with a cursor', async () => {
  const wordy = await Graph.create(home, server, `
    CREATE TABLE page (id int PRIMARY KEY, parent int REFERENCES page, body text);
    INSERT INTO page SELECT n, nullif(0, n), repeat('"', CASE n WHEN 1 THEN 3000000 ELSE 20000 END) FROM generate_series(0, 100) AS n`);
  const pages = await (await wordy.build()).peer.pages('expand_graph', { start: at('page:0'), limit: 100 });
  assert.ok(pages.length > 1);
  assert.deepEqual(pages.flatMap(namesOf), range(100, 1).map((n) => `page:${n}`));
  assertHas(await wordy.path('page:1', 'page:2'), { depth: 2 });
});

test('a bare date filters by its whole day, and a key that may still hold NULL is none', async () => {
  const graph = await Graph.create(home, server, `CREATE TABLE visit (id int PRIMARY KEY, after int REFERENCES visit, at timestamp);
    INSERT INTO visit VALUES (1, NULL, NULL), (2, 1, '2031-03-31 15:00'), (3, 1, '2031-04-01');
    CREATE TABLE loose (u int UNIQUE); INSERT INTO loose VALUES (NULL); ALTER TABLE loose ADD CONSTRAINT later NOT NULL u NOT VALID`);
  await graph.build();
  assert.deepEqual(await graph.around('visit:1', { filters: { at: '2031-03-31' } }), ['visit:2']);
  await graph.peer.refused('configure_graph', { registered_tables: [{ table: 'loose', id_columns: ['u'] }] }, 'GRAPH_ID_NOT_STABLE');
});
