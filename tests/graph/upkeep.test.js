// The graph stays true to its tables, whatever happens to them or to its file.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { after, test } from 'node:test';
import { assertHas, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { connect, countWaiting } from '../support/postgres.js';
import { Graph, link, SHOP, SHOP_LINKS, SHOP_TABLES, table } from './support.js';

const home = Home.ready();
const server = await home.serve();
after(() => server.stop());

const createShop = async () => (await Graph.create(home, server, SHOP)).build(SHOP_TABLES, SHOP_LINKS);
const next = (graph, start) => graph.around(start, { max_depth: 1 });
const ADA = ['customer:2', 'purchase:9', 'purchase:10'];

test('a commit shows in the next query with no rebuild, and maintenance folds it in', async () => {
  const shop = await createShop();
  const { build_id } = await shop.status();
  const writer = await connect(shop.url);
  await writer.query("BEGIN; INSERT INTO purchase VALUES (12, 1); UPDATE purchase SET buyer = 4 WHERE id = 9; DELETE FROM customer WHERE id = 2");
  assert.deepEqual(await next(shop, 'customer:1'), ADA);
  await writer.query('COMMIT');
  await writer.end();
  const check = async (pending_changes) => {
    assert.deepEqual([await next(shop, 'customer:1'), await next(shop, 'customer:4')], [['purchase:10', 'purchase:12'], ['purchase:9']]);
    await shop.refused('customer:2', {}, 'GRAPH_NODE_NOT_FOUND');
    assertHas(await shop.status(), { build_id, build_status: 'ready', node_count: 9, edge_count: 7, pending_changes });
  };
  await check(4);
  assertHas(await shop.peer.confirmed('run_graph_maintenance'), { maintenance: { status: 'completed', sync_rows_applied: 4, nodes_after: 9, edges_after: 7, rebuilt: false } });
  await check(0);
});

test('properties are read live, and changing them is no change to the graph', async () => {
  const shop = await createShop();
  await shop.sql("UPDATE customer SET name = 'Bob' WHERE id = 2");
  assert.equal((await shop.expand('customer:1')).results[0].properties.name, 'Bob');
  assertHas(await shop.status(), { pending_changes: 0 });
});

test('a file that is missing, damaged or outrun is rebuilt by the query that needs it', async () => {
  const shop = await createShop();
  const rewrite = (change) => fs.writeFileSync(shop.file, change(fs.readFileSync(shop.file)));
  const older = fs.readFileSync(shop.file);
  await shop.peer.confirmed('update_graph_system', { graph_maintenance_ingest_max_rows: 3 });
  for (const harm of [
    () => fs.rmSync(shop.file),
    () => rewrite((bytes) => bytes.subarray(0, 100)),
    () => rewrite(() => ''),
    () => rewrite((bytes) => bytes.fill(0x7f, bytes.length - 20, bytes.length - 19)),
    () => rewrite((bytes) => bytes.fill(9, 8, 9)),
    () => shop.sql('INSERT INTO customer SELECT generate_series(100, 103)'),
    () => shop.sql('TRUNCATE purchase; INSERT INTO purchase VALUES (9, 1), (10, 1)'),
    () => rewrite(() => older),
  ]) {
    const { build_id } = await shop.status();
    await harm();
    assert.deepEqual(await next(shop, 'customer:1'), ADA, String(harm));
    assert.notEqual((await shop.status()).build_id, build_id, String(harm));
  }
});

test('drift makes the graph stale and says why, for as long as it lasts', async () => {
  const shop = await createShop();
  for (const [change, undo, reason, code] of [
    ['ALTER TABLE purchase RENAME buyer TO client', 'ALTER TABLE purchase RENAME client TO buyer', /"buyer" of public.purchase/, 'GRAPH_COLUMN_NOT_FOUND'],
    ['ALTER TABLE product RENAME TO ware', 'ALTER TABLE ware RENAME TO product', /public.product has been dropped/, 'GRAPH_TABLE_NOT_FOUND'],
    ['ALTER TABLE purchase ALTER buyer TYPE bigint', 'ALTER TABLE purchase ALTER buyer TYPE int', /another type/],
  ]) {
    await shop.sql(change);
    const status = await shop.status();
    assertHas(status, { ready: false, build_status: 'stale', needs_rebuild: true });
    assert.match(status.invalid_reason, reason);
    assert.match((await shop.refused('customer:1', {}, 'GRAPH_NOT_READY')).message, reason);
    await shop.peer.refused('run_graph_maintenance', {}, 'GRAPH_REBUILD_REQUIRED');
    if (code) await shop.peer.refused('build_graph', {}, code);
    await shop.sql(undo);
    assert.deepEqual(await next(shop, 'customer:1'), ADA);
  }
  await shop.sql('ALTER TABLE customer ADD age int');
  assert.deepEqual(await next(shop, 'customer:1'), ADA);
  assertHas(await shop.peer.confirmed('configure_graph', { registered_tables: [table('customer')] }), { configuration: { build_status: 'stale' } });
});

test('queries go on during a rebuild, and lose no write that is made meanwhile', async () => {
  const shop = await createShop();
  const blocker = await connect(shop.url);
  await blocker.query('BEGIN; LOCK product');
  const { operation, operation_id } = await shop.peer.confirmed('build_graph', { concurrent: true });
  assert.equal(operation, 'queued');
  await until('the build waits', () => countWaiting(shop.url));
  await shop.sql('UPDATE customer SET referrer = 1 WHERE id = 4');
  const expected = ['customer:2', 'customer:4', ...ADA.slice(1)];
  assert.deepEqual(await next(shop, 'customer:1'), expected);
  assertHas(await shop.status(), { ready: true, build_status: 'building' });
  await blocker.end();
  assertHas(await shop.peer.call('wait_for_operation', { operation_kind: 'graph', operation_id }), { operation: { status: 'succeeded' } });
  assert.deepEqual(await next(shop, 'customer:1'), expected);
});

test('a build that is killed is finished by the next process', async () => {
  const own = Home.ready();
  const doomed = await own.serve();
  const shop = await (await Graph.create(own, doomed, SHOP)).build();
  const blocker = await connect(shop.url);
  await blocker.query('BEGIN; LOCK product');
  const { operation_id } = await shop.peer.confirmed('build_graph', { concurrent: true });
  await until('the build waits', () => countWaiting(shop.url));
  await doomed.kill();
  await blocker.end();
  const heir = await own.serve();
  const later = shop.through(heir.inProject(shop.project));
  assert.deepEqual(await next(later, 'customer:1'), ADA);
  await until('it ends', async () => (await later.status()).build_status === 'ready', 90);
  assertHas(await later.status(), { build_id: operation_id });
  await heir.stop();
});

test('a build beyond the memory limit is refused, and succeeds once that is raised', async () => {
  const big = await Graph.create(home, server, `
    CREATE UNLOGGED TABLE long (id int PRIMARY KEY, word text);
    INSERT INTO long SELECT n, repeat('x', 10000) || n FROM generate_series(1, 7500) AS n`);
  await big.peer.confirmed('update_graph_system', { graph_memory_limit_mb: 64, graph_build_batch_size: 200 });
  await big.peer.confirmed('configure_graph', { registered_tables: [table('long')], registered_relationships: [link('long.word', 'long.word')] });
  const { confirmation } = await big.peer.call('build_graph');
  assertHas(await big.peer.refused('build_graph', { confirmation }, 'GRAPH_BUILD_FAILED'), { variant: 'memory_limit_exceeded' });
  const status = await big.status();
  assertHas(status, { ready: false, build_status: 'failed' });
  assert.match(status.invalid_reason, /64 MB/);
  await big.peer.confirmed('update_graph_system', { graph_memory_limit_mb: 128 });
  assertHas(await big.peer.confirmed('build_graph'), { operation: 'completed', configuration: { build_status: 'ready' } });
});

test('settings are kept, and those that do nothing say so', async () => {
  const shop = await createShop();
  assert.notEqual((await shop.peer.call('get_graph_system')).settings.graph_compaction_threshold, 2);
  await shop.peer.confirmed('update_graph_system', { graph_compaction_threshold: 2, graph_sync_batch_size: 1 });
  const system = await shop.peer.confirmed('update_graph_system', { graph_oom_action: 'read-only' });
  assertHas(system, { settings: { graph_compaction_threshold: 2, graph_oom_action: 'read-only', graph_memory_limit_mb: 2048 }, caps: { max_depth: 20 } });
  assert.equal(Object.keys(system.settings).length, 12);
  assert.deepEqual((await shop.peer.call('get_graph_system')).settings, system.settings);
  assert.ok(system.without_effect.graph_oom_action && !system.without_effect.graph_compaction_threshold);
  await shop.sql('INSERT INTO customer SELECT generate_series(100, 102)');
  assertHas(await shop.status(), { pending_changes: 3, compaction_advised: true });
  await shop.peer.refused('update_graph_system', { graph_memory_limit_mb: 1 }, 'MCP_VALIDATION_ERROR');

  await shop.peer.confirmed('update_graph_system', { graph_max_overlay_memory_mb: 1, graph_sync_batch_size: 5000 });
  await shop.sql('INSERT INTO customer SELECT generate_series(1000, 20999)');
  assert.deepEqual(await next(shop, 'customer:1'), ADA);
  assertHas(await shop.status(), { pending_changes: 0, node_count: 20012 });
});

test("a deleted project's file goes too", async () => {
  const shop = await createShop();
  const { file } = shop;
  home.say('project', 'delete', shop.project, '--yes');
  await until('the file is gone', () => !fs.existsSync(file));
});
