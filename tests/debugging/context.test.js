// Collections are broken for real. The diagnosis must name the cause, and its advice must cure it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { Agent, define, keyed } from '../context/support.js';
import { assertHas } from '../support/basics.js';
import { Home } from '../support/home.js';
import { Postgres } from '../support/postgres.js';

const postgres = await Postgres.create({ settings: 'autovacuum=off' });
const home = Home.ready({ config: `[postgres]\nprofile=main\n[profile main]\nurl=${postgres.url()}\n[masking]\ncolumns=*.*.secret` });
const server = await home.serve();
after(() => server.stop());
const peer = server.inProject();
const agent = new Agent(peer);
const asSuperuser = (text) => postgres.sql(text, new URL(home.url).pathname.slice(1));

async function create(table, rows = 50, more = {}) {
  await home.sql(`CREATE TABLE ${table} (id int PRIMARY KEY, embedding vector(2), kind text, tags text[], secret text);
    INSERT INTO ${table} SELECT n, ARRAY[n, n % 7] FROM generate_series(1, ${rows}) AS n`);
  await agent.create(define(table, more));
  const { collection } = await peer.call('get_context_collection', { collection: table });
  return collection.vectors[0].index_name;
}

async function assertCurable(collection, overall, check, action) {
  const found = await peer.call('get_context_diagnostics', { collection });
  assert.deepEqual([found.overall_status, found.recommended_actions.map((each) => each.action)], [overall, [action]], JSON.stringify(found));
  assert.notEqual(found.checks.find(({ name }) => name === check).status, 'pass');
  const [{ tool, arguments: args, sql }] = found.recommended_actions;
  await (tool ? agent.operate(tool, args) : asSuperuser(sql));
  assertHas(await peer.call('get_context_diagnostics', { collection }), { overall_status: 'healthy', recommended_actions: [] });
  return found;
}

test('readiness says what is missing, and follows it being made', async () => {
  const before = await peer.call('get_retrieval_readiness');
  assertHas(before, { project_id: home.project, graph: { ready: false }, context: { ready: false }, vector: { ready: false, default_config: null }, hybrid: { ready: false } });
  assert.match(`${before.graph.advice} ${before.context.advice}`, /configure_graph.*create_context_collection/);
  await create('first');
  await home.sql('CREATE TABLE child (id int PRIMARY KEY, first int REFERENCES first)');
  home.say('graph', 'build');
  assertHas(await peer.call('get_retrieval_readiness'), { graph: { ready: true }, context: { ready: true } });
});

test('masks keep no figure from being read', async () => {
  for (const tool of ['get_project_metrics', 'get_project_capacity', 'get_project_storage_usage']) assert.ok(Object.keys(await peer.call(tool)).length > 0);
});

test('an index that was dropped', async () => {
  const index = await create('dropped');
  assertHas((await peer.call('get_context_index_diagnostics', { index_name: index })).rows[0], { status: 'Ready', table_name: 'dropped', access_method: 'hnsw' });
  await home.sql(`DROP INDEX ${index}`);
  const { rows } = await peer.call('get_context_index_diagnostics');
  assert.deepEqual(rows.filter(({ status }) => status !== 'Ready').map((row) => [row.index_name, row.status, row.repair_advice]),
    [[index, 'IndexNotReady', 'Call reindex_context_collection for the collection dropped.']]);
  await assertCurable('dropped', 'degraded', 'indexes', 'collection_reindex');
  assert.equal((await peer.call('get_context_index_diagnostics', { index_name: 'public.dropped_pkey' })).rows[0].status, 'UnsupportedAccessMethod');
});

test('points that were unmapped, and rows that have none', async () => {
  await create('thinned');
  await peer.confirmed('delete_context_points', keyed({ collection: 'thinned', source_keys: ['1', '2'] }));
  const { checks } = await assertCurable('thinned', 'degraded', 'unmapped_points', 'points_reconcile');
  assert.equal(checks.at(-1).count, 2);
  await home.sql("INSERT INTO thinned VALUES (99, '[0,0]'); DELETE FROM thinned WHERE id = 3");
  assert.match((await assertCurable('thinned', 'degraded', 'points', 'points_reconcile')).checks.at(-1).message, /1 rows have no point and 1 points no row/);
});

test('a privilege that was revoked, and a column that was renamed', async () => {
  await create('barred');
  await home.sql('REVOKE SELECT ON barred FROM CURRENT_USER');
  await assertCurable('barred', 'blocked', 'permissions', 'repair_permissions');
  await home.sql('ALTER TABLE barred RENAME embedding TO other');
  const found = await peer.call('get_context_diagnostics', { collection_name: 'barred' });
  assert.deepEqual([found.overall_status, found.recommended_actions[0].action], ['blocked', 'repair_source']);
  assert.match(found.checks[1].message, /no column "embedding"/);
  await home.sql('ALTER TABLE barred RENAME other TO embedding');
  await peer.refused('get_context_diagnostics', { collection: 'absent' }, 'CONTEXT_COLLECTION_NOT_FOUND');
});

test('advice on indexes runs as it is, and then none is left', async () => {
  await create('advised', 1200, { filter_columns: ['kind', 'tags', 'id'] });
  await home.sql("UPDATE advised SET kind = 'a'; SELECT pg_stat_force_next_flush()");
  const advise = async () => (await peer.call('get_context_index_advice', { collection: 'advised' })).rows;
  const rows = await advise();
  assert.deepEqual(rows.filter((row) => row.filter_key).map((row) => `${row.filter_key} ${row.recommendation}`).sort(), ['id NoAction', 'kind CreateBtreeIndex', 'tags CreateGinIndex']);
  assert.ok(rows.some((row) => row.suggested_sql === 'ANALYZE public.advised;'));
  for (const { suggested_sql: sql } of rows) if (sql) await home.sql(sql);
  assert.deepEqual((await advise()).filter((row) => row.recommendation !== 'NoAction' && !/howdah/.test(row.suggested_sql)), []);
});

test('searches are counted by how they ran', async () => {
  for (const collection of ['advised', 'advised', 'first']) await agent.search(collection, [1, 1], { limit: 3 });
  await peer.attempt('context_search', { collection: 'first', embedding: [1, 2, 3] });
  const count = async (collection) => (await peer.call('get_context_query_stats', { collection })).rows
    .reduce((sums, row) => {
      const key = `${row.query_kind} ${row.strategy} ${row.completion}`;
      return { ...sums, [key]: [(sums[key]?.[0] ?? 0) + row.query_count, (sums[key]?.[1] ?? 0) + row.total_candidates] };
    }, {});
  assert.deepEqual(await count('advised'), { 'context_search hnsw complete': [2, 6] });
  assert.deepEqual(await count('first'), { 'context_search exact complete': [1, 3], 'context_search none failed': [1, 0] });
});

test('an index whose file is damaged', async () => {
  const index = await create('damaged');
  const [{ file }] = await asSuperuser(`SELECT pg_relation_filepath('${index}') AS file`);
  postgres.stop();
  fs.writeFileSync(path.join(postgres.folder, 'data', file), Buffer.alloc(8192, 7), { flag: 'r+' });
  postgres.start();
  const look = async () => (await peer.call('get_context_index_diagnostics', { index_name: index })).rows[0];
  assertHas(await look(), { status: 'IndexCorrupt', sqlstate: 'XX001' });
  await agent.operate('reindex_context_collection', { collection: 'damaged' });
  assert.equal((await look()).status, 'Ready');
});
