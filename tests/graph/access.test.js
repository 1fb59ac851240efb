// What a walk may not enter or show.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { assertHas } from '../support/basics.js';
import { ALL_FEATURES, Home } from '../support/home.js';
import { Postgres } from '../support/postgres.js';
import { at, Graph, link, SHOP, SHOP_LINKS, SHOP_TABLES, table } from './support.js';

const home = Home.ready();
const server = await home.serve();
after(() => server.stop());

test('a walk stays in its tenant, even through a table that all share', async () => {
  const graph = await Graph.create(home, server, `
    CREATE TABLE tag (id int PRIMARY KEY); CREATE TABLE note (id int PRIMARY KEY, org text, tag int, cites int);
    INSERT INTO tag VALUES (1); INSERT INTO note VALUES (1, 'x', 1, 3), (2, 'x', 1, NULL), (3, 'y', 1, 4), (4, 'x', NULL, NULL), (5, NULL, 1, NULL)`);
  await graph.build([table('tag'), table('note', { tenant_column: 'org' })], [link('note.tag', 'tag.id'), link('note.cites', 'note.id')]);
  assert.deepEqual(await graph.around('note:1', { max_depth: 9 }), ['tag:1', 'note:2']);
  assert.equal(await graph.path('note:1', 'note:4'), undefined);
  assert.deepEqual(await graph.around('tag:1', { tenant: 'y' }), ['note:3']);
  assert.deepEqual(await graph.around('tag:1', { filters: { org: 'x' } }), ['note:1', 'note:2']);
  assert.deepEqual(await graph.around('tag:1', { tenant: 'nobody' }), []);
  await graph.refused('tag:1', {}, 'GRAPH_TENANT_REQUIRED');
  await graph.refused('note:5', {}, 'GRAPH_TENANT_REQUIRED');
  await graph.refused('note:1', { filters: { org: 'y' } }, 'GRAPH_TENANT_MISMATCH');
  await graph.refused('tag:1', { tenant: 'x', filters: { org: 'y' } }, 'GRAPH_TENANT_AMBIGUOUS');
  await graph.peer.refused('find_graph_path', { source: at('note:1'), target: at('note:3') }, 'GRAPH_TENANT_MISMATCH');
  await graph.sql("UPDATE note SET org = 'x' WHERE id = 3");
  assertHas(await graph.path('note:1', 'note:4'), { depth: 2 });
});

test('a row that a policy hides is neither shown nor walked through', async () => {
  const shop = await Graph.create(home, server, `${SHOP};
    CREATE TABLE banned (id int); ALTER TABLE customer ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
    CREATE POLICY welcome ON customer USING (id NOT IN (SELECT id FROM banned))`);
  await shop.build(SHOP_TABLES, SHOP_LINKS);
  const referrals = { relationship_types: ['referrer'] };
  assert.deepEqual(await shop.around('customer:1', referrals), ['customer:2', 'customer:3']);
  await shop.sql('INSERT INTO banned VALUES (2)');
  assert.deepEqual(await shop.around('customer:1', referrals), []);
  assert.equal(await shop.path('customer:1', 'customer:3', referrals), undefined);
  assertHas(await shop.path('customer:1', 'customer:3'), { depth: 4 });
  await shop.refused('customer:2', {}, 'GRAPH_NODE_NOT_FOUND');

  await shop.peer.confirmed('build_graph');
  await shop.sql('ALTER POLICY welcome ON customer USING (id <> 3)');
  assert.deepEqual(await shop.around('customer:1', referrals), ['customer:2']);
  await shop.sql('ALTER TABLE customer DISABLE ROW LEVEL SECURITY');
  assert.deepEqual(await shop.around('customer:1', referrals), ['customer:2', 'customer:3']);
});

test('masked columns are not shown, filtered on or walked', async () => {
  const shop = await (await Graph.create(home, server, SHOP)).build();
  const masking = async (columns, action) => {
    home.configure(`[server]\nfeatures=${ALL_FEATURES}\n[masking]\ncolumns=${columns}`);
    const masked = shop.through(home.stdio(['--project', shop.project]));
    await action(masked).finally(() => home.configure(`[server]\nfeatures=${ALL_FEATURES}`));
    await masked.peer.close();
  };
  await masking('public.customer.name', async (masked) => {
    assert.deepEqual((await masked.expand('customer:1')).results[0].properties.name, { $masked: true });
    assert.deepEqual((await masked.path('customer:1', 'customer:2')).steps[0].properties.name, { $masked: true });
    for (const filters of [{ name: 'Bo' }, { name: { contains: 'B' } }, { must_not: [{ key: 'name', range: { gt: 'B' } }] }]) {
      await masked.refused('customer:1', { filters, target_table: { table: 'customer' } }, 'COLUMN_MASKED');
    }
  });
  await masking('public.purchase.item', async (masked) => {
    await masked.refused('customer:1', {}, 'COLUMN_MASKED');
    await masked.peer.refused('configure_graph', { registered_tables: SHOP_TABLES, registered_relationships: SHOP_LINKS }, 'COLUMN_MASKED');
    await masked.build();
    assert.deepEqual(await masked.around('purchase:9', { max_depth: 1 }), ['customer:1']);
  });
});

test('reading needs only the read scope, and a read-only connection sees fresh rows', async () => {
  const shop = await (await Graph.create(home, server, SHOP)).build();
  const token = home.say('token', 'create', '--role', 'viewer', '--read-only', '--scopes', 'mcp:graph:read');
  const reader = shop.through(server.peer(`?project_id=${shop.project}`, token));
  const names = await reader.peer.names();
  assert.ok(names.includes('expand_graph') && !names.includes('build_graph'));
  await shop.sql('INSERT INTO purchase VALUES (12, 4)');
  assert.deepEqual(await reader.around('customer:4'), ['purchase:12']);
});

test('a table of another owner is left out by discovery, and refused by a build', async () => {
  const postgres = await Postgres.create();
  await postgres.sql("CREATE ROLE app LOGIN PASSWORD 'secret'");
  await postgres.sql('CREATE DATABASE shared OWNER app');
  await postgres.sql('CREATE TABLE theirs (id int PRIMARY KEY); GRANT SELECT ON theirs TO app', 'shared');
  const peer = server.inProject(home.attach('shared', postgres.url('shared', 'app:secret')));
  const { node_tables, skipped_tables } = await peer.call('discover_graph_schema');
  assert.deepEqual([node_tables, skipped_tables.map((each) => each.table)], [[], ['theirs']]);
  await peer.confirmed('configure_graph', { registered_tables: [table('theirs')] });
  await peer.refused('build_graph', { confirmation: (await peer.call('build_graph')).confirmation }, 'GRAPH_SOURCE_PRIVILEGE_REQUIRED');
});

test("nodes and edges count against the project's capacity", async () => {
  const limited = Home.ready({ config: '[plan small]\ngraph_capacity=5\n[capacity]\nwarning_units=1\ngrace_units=1' });
  const own = await limited.serve();
  const shop = await Graph.create(limited, own, SHOP);
  await shop.peer.confirmed('configure_graph', await shop.discover());
  await shop.peer.refused('build_graph', { confirmation: (await shop.peer.call('build_graph')).confirmation }, 'CAPACITY_GRACE_CEILING_EXCEEDED');
  await shop.build([table('customer')]);
  assertHas(await shop.status(), { ready: true, node_count: 4 });
  await own.stop();
});
