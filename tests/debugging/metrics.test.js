// Capacity, sizes, metrics and their history, /metrics, and the log.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { assertHas, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { connect, Postgres } from '../support/postgres.js';

const home = Home.ready({ server: 'log_json=true\nlog_calls=true', config: '[debugging]\nsample_interval=1\nkept_samples=3\n[plan small]\nstorage_mib=14' });
const outside = await Postgres.create();
const attached = home.attach('outside', await outside.database('shop'));
const server = await home.serve();
after(() => server.stop());
const peer = server.inProject();

test('a full quota is named, with the way to the table that fills it', async () => {
  assertHas(await peer.call('get_project_capacity'), { storage: { limit: 14 * 2 ** 20, state: 'healthy' }, context: { used: 0, limit: null }, recommended_actions: [] });
  await home.sql(`CREATE SCHEMA "Ops"; CREATE TABLE small (); CREATE TABLE "Ops"."Bin.Log" (n int, t text) PARTITION BY HASH (n);
    CREATE TABLE part PARTITION OF "Ops"."Bin.Log" FOR VALUES WITH (MODULUS 1, REMAINDER 0);
    INSERT INTO "Ops"."Bin.Log" SELECT n, repeat('x', 1000) FROM generate_series(1, 9000) AS n; ANALYZE`);
  const full = await peer.call('get_project_capacity');
  assertHas(full, { project_status: 'read_only', storage: { state: 'read_only' } });
  const pages = await peer.pages(full.recommended_actions[0].tool, { limit: 1 });
  const [{ bytes }] = await home.sql("SELECT pg_total_relation_size('part')::int AS bytes");
  assertHas(pages[0], { limit_bytes: 14 * 2 ** 20, tables: [{ schema_name: 'Ops', table_name: 'Bin.Log', total_bytes: bytes, table_bytes: bytes, index_bytes: 0, estimated_rows: 9000, internal: false }] });
  assert.ok(pages[0].used_bytes > bytes && pages.at(-1).tables[0].table_name === 'small');
  await home.sql('BEGIN READ WRITE; DROP TABLE "Ops"."Bin.Log"; COMMIT');
  assertHas(await peer.call('get_project_capacity'), { project_status: 'ready', recommended_actions: [] });
});

test('figures are observed, and each that is not has its reason', async () => {
  const busy = await connect(home.url);
  busy.query('SET statement_timeout = 20000; SELECT count(*) FROM (SELECT generate_series(1, 1e12)) AS endless').catch(() => {});
  const metrics = await until('the load shows', async () => {
    const { metrics: now } = await peer.call('get_project_metrics');
    return now.cpu_percent > 10 && now;
  });
  await home.sql(`SELECT pg_terminate_backend(${busy.processID})`);
  assert.ok(metrics.memory_bytes > 1e5 && metrics.active_connections >= 1 && metrics.connections >= 2 && metrics.database_bytes > 1e6);
  const { metrics: remote } = await server.inProject(attached).call('get_project_metrics');
  assert.match(remote.unmeasured.cpu_percent, /managed/);
  for (const each of [metrics, remote]) assert.deepEqual(Object.keys(each).filter((key) => each[key] === null).sort(), Object.keys(each.unmeasured).sort());
});

test('the history is bounded, newest first, and outlives the server', async () => {
  const history = async (through, args) => (await through.pages('get_project_metrics_history', args)).flatMap(({ samples }) => samples.map((sample) => sample.sampled_at));
  const [oldest] = (await until('there are samples', async () => (await history(peer)).length > 1 && history(peer))).slice(-1);
  await until('the oldest has gone', async () => !(await history(peer)).includes(oldest));
  const other = home.stdio(['--project', attached]);
  const times = await history(other, { limit: 1 });
  await other.close();
  assert.ok(times.length >= 1 && times.length <= 4);
  assert.deepEqual(times, times.toSorted().reverse());
  const alone = home.stdioOn(outside.url('shop'), ['--also', 'debugging']);
  assert.match((await alone.call('get_project_metrics_history')).note, /attach/);
  await alone.close();
});

test('/metrics needs a token, and shows only its projects', async () => {
  const scrape = (token) => fetch(new URL('/metrics', server.url), { headers: token ? { authorization: `Bearer ${token}` } : {} });
  assert.deepEqual([(await scrape()).status, (await scrape(home.say('token', 'create', '--role', 'owner', '--scopes', 'rows:read'))).status], [401, 403]);
  await peer.call('list_tables');
  await peer.attempt('list_tables', { limit: 0 });
  home.say('member', 'add', 'ann', '--role', 'viewer', '--projects', 'outside');
  const text = await (await scrape(home.say('token', 'create', '--member', 'ann'))).text();
  for (const line of text.trim().split('\n')) assert.match(line, /^(# (HELP|TYPE) \w+ .+|\w+(\{\w+="[^"]+"(,\w+="[^"]+")?\})? [\d.e+-]+)$/);
  for (const line of ['howdah_call_duration_seconds_bucket{tool="list_tables",le="+Inf"} 2', 'howdah_call_failures_total{tool="list_tables"} 1', 'howdah_store_up 1']) assert.ok(text.includes(`${line}\n`), line);
  assert.ok(text.includes(`howdah_project_database_bytes{project_id="${attached}"}`) && !text.includes(home.project));
});

test('each line of the log is JSON, and a call has its request id and none of its values', async () => {
  const { content } = await peer.attempt('read_table_rows', { table_name: 'hush' });
  const { request_id: id } = JSON.parse(content[0].text);
  const line = await until('it is logged', () => server.log.trim().split('\n').map((each) => JSON.parse(each)).find((each) => each.request_id === id));
  assertHas(line, { level: 'info', message: 'call', tool: 'read_table_rows', project_id: home.project, outcome: 'failed', code: 'ROW_TARGET_NOT_FOUND' });
  assert.doesNotMatch(server.log, /hush/);
});
