// What discovery offers is nobody's choice: it opens no column, and takes no direction away.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { assertHas } from '../support/basics.js';
import { Home } from '../support/home.js';
import { at, Graph, link, table } from './support.js';

const STAFF = `CREATE TABLE staff (id int PRIMARY KEY, name text, boss int CONSTRAINT reports_to REFERENCES staff, salary int, mail text NOT NULL UNIQUE, friend int);
  INSERT INTO staff VALUES (1, 'Ada', NULL, 90, 'a', NULL), (2, 'Bo', 1, 80, 'b', NULL), (3, 'Cy', 2, 70, 'c', NULL), (4, 'Di', 1, 60, 'd', 3)`;
const home = Home.ready();
const server = await home.serve();
after(() => server.stop());

const withScopes = (graph, scopes) => graph.through(server.peer(`?project_id=${graph.project}`, home.say('token', 'create', '--role', 'developer', '--scopes', scopes)));
const showBoss = async (graph) => (await graph.expand('staff:2', { direction: 'out' })).results[0].properties;

async function buildByCommand() {
  const graph = await Graph.create(home, server, STAFF);
  home.say('graph', 'build', '--project', graph.project);
  return graph;
}

/** Leaves the configuration as release 1.1 saved it. */
async function makeOld(graph) {
  await graph.sql(`UPDATE howdah.graph SET configuration = replace((configuration - 'intent')::text, '"bidirectional": false', '"bidirectional": true')::jsonb`);
  await graph.sql("UPDATE howdah.graph SET applied = applied || jsonb_build_object('configuration', configuration)");
}

async function assertDirected(graph) {
  assert.deepEqual(await graph.around('staff:2', { direction: 'in' }), ['staff:3']);
  assert.deepEqual(await graph.around('staff:2', { direction: 'out' }), ['staff:1']);
  assert.deepEqual(await graph.around('staff:2', { direction: 'both' }), ['staff:1', 'staff:3', 'staff:4']);
  assertHas(await graph.path('staff:3', 'staff:1', { direction: 'out' }), { depth: 2 });
  assert.equal(await graph.path('staff:1', 'staff:3', { direction: 'out' }), undefined);
}

async function assertNeedsRows({ peer }, tool, args) {
  const { content } = await peer.attempt(tool, args);
  assert.equal(JSON.parse(content[0].text).error?.details?.required_scope, 'mcp:rows:read', content[0].text);
}

async function assertOnlyKeys(graph) {
  const walker = withScopes(graph, 'graph:read');
  assert.deepEqual(await showBoss(walker), { id: 1 });
  assert.deepEqual((await walker.path('staff:2', 'staff:1')).steps.map(({ properties }) => properties), [{ id: 2 }, { id: 1 }]);
  await assertNeedsRows(walker, 'expand_graph', { start: at('staff:2'), filters: { salary: 90 } });
  assertHas(await showBoss(graph), { name: 'Ada', salary: 90 });
  assert.deepEqual(await graph.around('staff:2', { filters: { salary: 90 } }), ['staff:1']);
}

async function passBack(graph) {
  const { registered_tables, registered_relationships, filter_columns } = (await graph.peer.call('get_graph_configuration')).configuration;
  await graph.build(registered_tables, registered_relationships, filter_columns);
}

test('in and out follow the foreign keys that were discovered', async () => {
  await assertDirected(await buildByCommand());
});

test('without rows:read, a discovered graph gives only keys, also once it is saved again', async () => {
  const graph = await buildByCommand();
  await assertOnlyKeys(graph);
  await passBack(graph);
  await assertOnlyKeys(graph);
});

test('the same holds for what the discovery of release 1.1 saved', async () => {
  const graph = await buildByCommand();
  await makeOld(graph);
  await graph.sql('ALTER TABLE staff ADD later text');
  for (let round = 0; round < 2; round++) {
    await assertDirected(graph);
    await assertOnlyKeys(graph);
    await passBack(graph);
  }
});

test('what a person chose stays as it is, whichever release saved it', async () => {
  const graph = await Graph.create(home, server, STAFF);
  await graph.build([table('staff', { columns: ['id', 'name'] })], [link('staff.friend', 'staff.id', { bidirectional: true })]);
  const walker = withScopes(graph, 'graph:read');
  for (let round = 0; round < 2; round++) {
    assert.deepEqual((await walker.expand('staff:3', { direction: 'out' })).results.map(({ properties }) => properties), [{ id: 4, name: 'Di' }]);
    await makeOld(graph);
  }
  await graph.build([table('staff')], [link('staff.boss', 'staff.id')], [{ table: 'staff', column: 'name', type: 'text' }]);
  assert.deepEqual(await showBoss(walker), { id: 1, name: 'Ada' });
  assert.deepEqual(await walker.around('staff:2', { filters: { name: 'Cy' } }), ['staff:3']);
});

test('graph:manage alone builds what was discovered, and opens no column', async () => {
  const graph = await Graph.create(home, server, STAFF);
  const manager = await withScopes(graph, 'graph:read,graph:manage').build();
  assert.deepEqual(await showBoss(manager), { id: 1 });
  for (const configuration of [
    { registered_tables: [table('staff', { columns: ['salary'] })] },
    { registered_tables: [table('staff', { id_columns: ['mail'] })] },
    { registered_tables: [table('staff', { tenant_column: 'salary' })] },
    { registered_tables: [table('staff')], filter_columns: [{ table: 'staff', column: 'salary', type: 'numeric' }] },
    { registered_tables: [table('staff')], registered_relationships: [link('staff.salary', 'staff.id')] },
  ]) {
    await assertNeedsRows(manager, 'configure_graph', configuration);
  }
});

test('every proposal says what it will do, and a build is of the configuration that was read', async () => {
  const graph = await Graph.create(home, server, `${STAFF}; CREATE TABLE desk (id int PRIMARY KEY)`);
  await graph.build([table('staff', { tenant_column: 'name' }), table('desk')], [link('staff.boss', 'staff.id')]);
  for (const [tool, args, summary] of [
    ['configure_graph', { registered_tables: [table('staff', { columns: ['name'] })] }, /1 table \(public\.staff\) and 0 relationships.*leaves out 1 table \(public\.desk\).*tenants apart in 1 table.*1 named column/],
    ['configure_graph', {}, /Remove the graph.* 2 tables \(public\.staff, public\.desk\)/],
    ['build_graph', {}, /triggers on 2 tables \(public\.staff, public\.desk\)/],
    ['run_graph_maintenance', {}, /pending changes of 2 tables/],
    ['update_graph_system', { graph_memory_limit_mb: 100 }, /graph_memory_limit_mb goes from 2048 to 100\./],
  ]) {
    assert.match((await graph.peer.call(tool, args)).summary, summary);
  }
  const { confirmation } = await graph.peer.call('build_graph');
  await graph.peer.confirmed('configure_graph', { registered_tables: [table('desk')] });
  await graph.peer.attempt('build_graph', { confirmation });
  assertHas(await graph.status(), { build_status: 'stale' });
});
