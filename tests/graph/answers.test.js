// Ranking by paths, routes, the choice of columns, and answers that fit a page.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { assertHas, data, needsData, range } from '../support/basics.js';
import { Home } from '../support/home.js';
import { at, Graph, link, nameOf, namesOf, SHOP, SHOP_LINKS, SHOP_TABLES, table } from './support.js';

const PAGE_SIZE = 16384;
const home = Home.ready({ server: `page_size=${PAGE_SIZE}`, config: '[masking]\ncolumns=public.gift.note' });
const server = await home.serve();
after(() => server.stop());

const wideColumns = range(600).map((i) => `a_column_with_a_long_name_${i} int DEFAULT 1`);
const narrowColumns = range(600).map((i) => `c${i} int`);
const spokes = range(60).map((i) => `spoke_${i}_${'x'.repeat(50)}`);
const shop = await Graph.create(home, server, `${SHOP};
  INSERT INTO purchase VALUES (12, 2, 'pen'), (13, 2, 'ink'), (14, 2, 'ink'), (15, 4, 'ink'), (16, 1, 'pen');
  CREATE TABLE gift (id int PRIMARY KEY, giver int, taker int, note text); INSERT INTO gift VALUES (1, 4, 4, 'x'), (2, 4, 3, 'y');
  CREATE TABLE banned (id int); ALTER TABLE purchase ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
  CREATE POLICY allowed ON purchase USING (id NOT IN (SELECT id FROM banned));
  CREATE TABLE wide (id int PRIMARY KEY, up int, ${wideColumns}); INSERT INTO wide SELECT n, n - 1 FROM generate_series(1, 200) AS n;
  CREATE TABLE narrow (id int PRIMARY KEY, up int, ${narrowColumns}); INSERT INTO narrow VALUES (1, NULL), (2, 1);
  CREATE TABLE long (id text PRIMARY KEY, up text); INSERT INTO long SELECT lpad(n::text, 500, '0'), lpad((n - 1)::text, 500, '0') FROM generate_series(1, 21) AS n;
  CREATE TABLE hub (id int PRIMARY KEY); INSERT INTO hub VALUES (1), (2);
  CREATE TABLE fan (id int PRIMARY KEY, hub int); INSERT INTO fan SELECT n, CASE WHEN n <= 100 THEN 1 ELSE 2 END FROM generate_series(1, 60000) AS n;
  ${spokes.map((name) => `CREATE TABLE ${name} (id int PRIMARY KEY, owner int); INSERT INTO ${name} VALUES (1, 1);`).join('')}`);
await shop.build(
  [...SHOP_TABLES, table('gift', { columns: ['note', 'giver'] }), ...['wide', 'narrow', 'long', 'hub', 'fan', ...spokes].map((name) => table(name))],
  [...SHOP_LINKS, link('gift.giver', 'customer.id'), link('gift.taker', 'customer.id'), link('fan.hub', 'hub.id'),
    ...['wide', 'narrow', 'long'].map((name) => link(`${name}.up`, `${name}.id`)), ...spokes.map((name) => link(`${name}.owner`, 'narrow.id'))],
  [{ table: 'customer', column: 'name', type: 'text' }, { table: 'customer', column: 'vip', type: 'boolean' }],
);
const { peer } = shop;

const ALSO_BOUGHT = ['purchase', 'product', 'purchase', 'customer'];
const countsOf = ({ results }) => results.map(({ node, path_count: count }) => [nameOf(node), count]);
const rank = async (start, more) => countsOf(await shop.expand(start, { rank_by: 'paths', ...more }));

function fitting(result) {
  assert.ok(Buffer.byteLength(JSON.stringify(result)) <= PAGE_SIZE - 100);
  return result;
}

test('a route ranks by its own paths, whatever shorter ones there are', async () => {
  assert.deepEqual(await rank('customer:1', { route: ALSO_BOUGHT }), [['customer:2', 4], ['customer:3', 2], ['customer:4', 1]]);
  assert.deepEqual(await rank('customer:1', { route: ['buyer', 'item', 'item', 'public.customer'], filters: { vip: false } }), [['customer:2', 4], ['customer:3', 2]]);
  assert.deepEqual(await rank('customer:1', { route: [...ALSO_BOUGHT, 'purchase', 'product'] }), [['product:pen', 16], ['product:ink', 14]]);
  assert.deepEqual(countsOf(await shop.expand('customer:3', { route: ['purchase', 'product'] })), [['product:pen', undefined]]);
});

test('without a route, the shortest paths count', async () => {
  const customers = { max_depth: 4, target_table: { table: 'customer' } };
  assert.deepEqual(await rank('customer:1', { ...customers, relationship_types: ['buyer', 'item'] }), await rank('customer:1', { route: ALSO_BOUGHT }));
  assert.deepEqual(await rank('customer:1', { relationship_types: ['buyer', 'item'] }), [['product:pen', 2], ['purchase:9', 1], ['purchase:10', 1], ['purchase:16', 1], ['product:ink', 1]]);
});

test('parallel edges count apart, and a hop can have a direction', async () => {
  assert.deepEqual(await rank('customer:4', { route: ['gift'] }), [['gift:1', 2], ['gift:2', 1]]);
  assert.deepEqual(await rank('customer:4', { max_depth: 1, target_table: { table: 'gift' } }), [['gift:1', 2], ['gift:2', 1]]);
  assert.deepEqual(await rank('customer:2', { route: ['out:referrer'] }), [['customer:1', 1]]);
  assert.deepEqual(await rank('customer:2', { route: ['in:customer'] }), [['customer:3', 1]]);
  assert.match((await shop.refused('customer:1', { route: ['purchase', 'gift'] }, 'GRAPH_RELATIONSHIP_TYPE_NOT_FOUND')).hint, /product \(out:item\)/);
  await shop.refused('customer:1', { route: ALSO_BOUGHT, target_table: { table: 'product' } }, 'GRAPH_FILTER_SCOPE_INVALID');
});

test('a path through a hidden row is not counted', async () => {
  await shop.sql('INSERT INTO banned VALUES (12), (15), (16)');
  assert.deepEqual(await rank('customer:1', { route: ALSO_BOUGHT }), [['customer:2', 2], ['customer:3', 1]]);
  await shop.sql('DELETE FROM banned');
});

test('a count that would be partial or inexact is refused', async () => {
  const bounce = (times) => range(times).flatMap(() => ['fan', 'hub']);
  assertHas(await shop.refused('hub:2', { rank_by: 'paths', route: bounce(10) }, 'LIMIT_OUT_OF_RANGE'), { variant: 'graph_walk_too_large' });
  assertHas(await shop.refused('hub:1', { rank_by: 'paths', route: [...bounce(8), 'fan'] }, 'LIMIT_OUT_OF_RANGE'), { variant: 'graph_too_many_paths' });
  assert.deepEqual(await rank('hub:1', { route: [...bounce(7), 'fan'], limit: 1 }), [['fan:1', 1e14]]);
});

test('on Chinook, who else bought what a customer bought is the plain join', needsData('chinook'), async () => {
  const chinook = await (await Graph.create(home, server, fs.readFileSync(path.join(data, 'chinook/chinook.sql'), 'utf8'))).build();
  const route = ['invoice', 'invoice_line', 'track', 'invoice_line', 'invoice', 'customer'];
  const labels = ['invoice_customer_id_fkey', 'invoice_line_invoice_id_fkey', 'invoice_line_track_id_fkey'];
  for (const id of [1, 17, 59]) {
    const expected = await chinook.sql(`SELECT theirs.customer_id, count(*)::int FROM invoice AS own JOIN invoice_line AS a USING (invoice_id)
      JOIN invoice_line AS b USING (track_id) JOIN invoice AS theirs ON theirs.invoice_id = b.invoice_id
      WHERE own.customer_id = $1 AND theirs.customer_id <> $1 GROUP BY 1 ORDER BY 2 DESC, 1`, [id]);
    for (const way of [{ route }, { relationship_types: labels, max_depth: 6, target_table: { table: 'customer' } }]) {
      const pages = await chinook.peer.pages('expand_graph', { start: at(`customer:${id}`), rank_by: 'paths', limit: 3, ...way });
      assert.deepEqual(pages.flatMap(countsOf), expected.map(({ customer_id: other, count }) => [`customer:${other}`, count]));
      assert.deepEqual(pages.flatMap(({ results }) => results.map((hit) => hit.rank)), range(expected.length, 1));
    }
  }
});

test('columns chooses the properties, for all tables or for one', async () => {
  const columns = ['name', 'purchase.status', 'public.product.embedding'];
  const expected = [{ name: 'Cy' }, { status: 'paid' }, { name: 'Pen', embedding: [1, 0] }];
  assert.deepEqual((await shop.path('customer:3', 'product:pen', { columns })).steps.map(({ properties }) => properties), expected);
  const { results } = await shop.expand('customer:3', { max_depth: 1, columns: ['note', 'total'], omit_paths: true });
  assert.deepEqual(results.map(({ properties }) => Object.keys(properties)), [[], ['note'], ['total']]);
  assertHas(results[1], { depth: 1, path: [], readable_path: '', properties: { note: { $masked: true } } });
  for (const column of ['nmae', 'customer.total', 'gift.taker']) await shop.refused('customer:1', { columns: [column] }, 'GRAPH_COLUMN_NOT_FOUND');
});

test('columns shows nothing that needs rows:read to a caller without it', async () => {
  const reader = shop.through(server.peer(`?project_id=${shop.project}`, home.say('token', 'create', '--role', 'viewer', '--scopes', 'mcp:graph:read')));
  const { steps } = await reader.path('customer:3', 'product:pen', { columns: ['name'] });
  assert.deepEqual(steps.map(({ properties }) => properties), [{ name: 'Cy' }, {}, {}]);
  assert.match((await reader.peer.attempt('expand_graph', { start: at('customer:1'), columns: ['total'] })).content[0].text, /"error".*mcp:rows:read/);
});

test('filters take contains and starts_with, and null for what is not wanted', async () => {
  const around = (filters) => shop.around('product:ink', { max_depth: 3, filters });
  assert.deepEqual(await around({ name: { contains: 'D', starts_with: null } }), ['customer:1', 'customer:4']);
  assert.deepEqual(await around({ name: { starts_with: 'd' } }), ['customer:4']);
  assert.deepEqual(await around({ name: { contains: '%' } }), []);
  assert.deepEqual(await around({ vip: null }), ['customer:4']);
  await shop.refused('customer:1', { filters: { name: { like: 'a' } } }, 'GRAPH_FILTER_INVALID');
  assert.deepEqual(await shop.around('customer:3', { route: null, rank_by: null, columns: null, omit_paths: null }), await shop.around('customer:3'));
});

test('filters take the conditions of other tools too', async () => {
  const around = (filter) => shop.around('product:ink', { max_depth: 3, filter });
  const named = (condition) => [{ key: 'name', match: null, ...condition }];
  assert.deepEqual(await around({ must: named({ contains: 'D' }), should: null, must_not: [] }), ['customer:1', 'customer:4']);
  assert.deepEqual(await around({ must_not: named({ starts_with: 'd' }), vip: false }), ['customer:2', 'customer:3']);
  assert.deepEqual(await around({ should: [...named({ range: { gte: 'D' } }), { key: 'vip', match: true }] }), ['customer:1', 'customer:4']);
  assert.deepEqual(await around({ must: null, should: [] }), await around(null));
  for (const [filters, code, words] of [
    [{ should: [{ key: 'referrer', match: 1 }] }, 'GRAPH_FILTER_NOT_REGISTERED', /"referrer"/],
    [{ must: [{ match: 1 }] }, 'GRAPH_FILTER_INVALID', /no key/],
    [{ name: { contains: 'x'.repeat(1001) } }, 'GRAPH_FILTER_INVALID', /1,000 characters/],
  ]) {
    assert.match((await shop.refused('customer:1', { filters }, code)).message, words);
  }
});

test('a full page says so, and fits with its groups', async () => {
  const pages = (await peer.pages('get_graph_neighborhood', { start: at('narrow:1'), limit: 1000, columns: ['id'], omit_paths: true })).map(fitting);
  assert.equal(pages.flatMap(namesOf).length, 61);
  assert.match(pages[0].hint, /next_cursor/);
});

test('a wide row gives up columns, which can then be named', async () => {
  for (const start of ['wide:5', 'narrow:2']) {
    const { results: [hit], hint } = fitting(await shop.expand(start, { relationship_types: ['up'] }));
    assert.equal(Object.keys(hit.properties).length + hit.omitted_columns, 602);
    assert.match(hint, /columns/);
  }
  const { results, hint } = await shop.expand('wide:5', { columns: ['a_column_with_a_long_name_599'] });
  assert.deepEqual([results[0].properties, hint], [{ a_column_with_a_long_name_599: 1 }, undefined]);
});

test('paths fit too: they share the page, and say which pairs are left', async () => {
  const { paths } = fitting(await peer.call('find_graph_path', { source: at('wide:1'), target: at('wide:21'), max_depth: 20 }));
  assert.deepEqual(paths[0].steps.map(({ properties }) => properties.id), range(21, 1));
  const entities = range(10).map((i) => at(`wide:${1 + 20 * i}`));
  const { connections, has_more: hasMore, hint } = fitting(await peer.call('find_graph_connection', { entities, max_depth: 20 }));
  assert.deepEqual([hasMore, Number(hint.match(/first (\d+) of entities/)[1])], [true, connections.length]);

  const long = (n) => `long:${String(n).padStart(500, '0')}`;
  assert.equal(fitting(await peer.call('find_graph_path', { source: at(long(1)), target: at(long(21)), max_depth: 20 })).paths[0].path.length, 21);
  assert.deepEqual(namesOf(fitting(await shop.expand(long(1), { route: range(20).map(() => 'in:up') }))), [long(21)]);
});
