// The small catalog of `howdah stdio --database-url-env`, and the flags that widen it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { makeFolder, readManifests } from '../support/basics.js';
import { Home } from '../support/home.js';
import { modern } from '../support/peers.js';
import { Postgres } from '../support/postgres.js';

const url = await (await Postgres.create()).database('shop');
const home = new Home();
const FEW = ['get_doc', 'list_tables', 'read_table_rows', 'search_docs', 'whoami'];
const ask = async (peer, method, params) => peer.exchange(modern(method, params));

async function listWith(args, from = home) {
  const peer = from.guestOn(url, args);
  const tools = await peer.tools();
  await peer.close();
  return tools;
}

test('it lists a few tools that read, speaks of no others, and leaves the home empty', async () => {
  const peer = home.guestOn(url);
  const tools = await peer.tools();
  assert.deepEqual(await peer.names(), FEW);
  assert.ok(Buffer.byteLength(JSON.stringify(tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })))) <= 16000);
  assert.deepEqual(await peer.rows('k'), [{ id: 1, v: 'one' }]);
  assert.match(JSON.stringify(await peer.call('whoami')), /fixed_project/);

  const { instructions, capabilities } = (await ask(peer, 'server/discover')).result;
  assert.doesNotMatch(instructions, /project_id|confirmation|idempotency/);
  assert.equal(capabilities.prompts, undefined);
  assert.ok((await ask(peer, 'resources/list')).result.resources.some(({ name }) => name === 'public.k'));
  await peer.close();
  assert.deepEqual(fs.readdirSync(home.folder), []);
});

test('a call of a tool that is not loaded names the flag that brings it', async () => {
  const peer = home.guestOn(url);
  for (const [name, feature] of [['upsert_row', 'database'], ['execute_sql', 'sql'], ['expand_graph', 'graph'], ['get_operation', 'projects']]) {
    assert.match((await ask(peer, 'tools/call', { name })).error.message, new RegExp(`--also ${feature} `));
  }
  for (const name of ['no_such_tool', 'delete_project', '[=\n']) assert.match((await ask(peer, 'tools/call', { name })).error.message, /tools\/list/);
  await peer.close();

  const compact = home.guestOn(url, ['--compact']);
  assert.match((await compact.refused('call_read_tool', { name: 'execute_sql' }, 'MCP_VALIDATION_ERROR')).hint, /--also sql/);
  await compact.close();
  assert.match(home.complaint(['call', 'execute_sql']), /--also sql/);
});

test('a feature that is named comes whole, with the tools that its descriptions refer to', async () => {
  const everyName = readManifests().map(({ name }) => name).filter((name) => name.includes('_'));
  for (const feature of ['database', 'sql', 'changes', 'graph', 'context', 'imports']) {
    const tools = await listWith(['--also', feature]);
    const names = tools.map(({ name }) => name);
    const own = readManifests([feature]).filter(({ kind, interfaces }) => kind !== 'operator_action' && !interfaces);
    assert.deepEqual([...FEW, ...own.map(({ name }) => name)].filter((name) => !names.includes(name)), [], feature);
    assert.equal(names.includes('upsert_row'), feature === 'database');
    const text = JSON.stringify(tools);
    assert.deepEqual(everyName.filter((name) => !names.includes(name) && new RegExp(`\\b${name}\\b`).test(text)), [], feature);
  }
});

test('--features and the setting replace the few', async () => {
  const configured = new Home({ config: '[server]\nfeatures=database' });
  for (const tools of [await listWith(['--features', 'database']), await listWith([], configured)]) {
    assert.deepEqual(tools.map(({ name }) => name).sort(), ['list_tables', 'read_table_rows', 'upsert_row', 'validate_row_write']);
  }
});

test('the graph works there, and its build can be waited for', async () => {
  const peer = new Home().guestOn(url, ['--also', 'graph']);
  const { node_tables: tables } = await peer.call('discover_graph_schema');
  await peer.confirmed('configure_graph', { registered_tables: tables });
  const { operation_id: id } = await peer.confirmed('build_graph');
  assert.equal((await peer.call('wait_for_operation', { operation_kind: 'graph', operation_id: id })).operation.status, 'succeeded');
  await peer.call('expand_graph', { start: { table: 'k', id: '1' } });
  assert.deepEqual((await ask(peer, 'prompts/list')).result.prompts.map(({ name }) => name), ['build_graph']);
  await peer.close();
});

test('a SQL plugin on the path is among the defaults, unless features are named', async () => {
  const parent = makeFolder();
  const withPlugin = new Home({ env: { HOWDAH_PLUGIN_PATH: parent } });
  fs.mkdirSync(path.join(parent, 'shop'));
  fs.writeFileSync(path.join(parent, 'shop/manifest.conf'), '[plugin]\ndescription=A shop\n');
  fs.writeFileSync(path.join(parent, 'shop/count_k.sql'), '-- Counts.\nSELECT count(*)::int FROM k');
  assert.deepEqual((await listWith([], withPlugin)).map(({ name }) => name).sort(), ['count_k', ...FEW]);
  assert.ok(!(await listWith(['--features', 'docs'], withPlugin)).some(({ name }) => name === 'count_k'));
  assert.match(withPlugin.say('plugins'), /count_k/);
});
