import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { Home } from '../support/home.js';
import { upsertOf } from '../support/peers.js';

const home = Home.ready();
await home.sql('CREATE TABLE k (id int PRIMARY KEY)');
const server = await home.serve();
const stdio = home.stdio(['--compact', '--project', home.project]);
after(() => Promise.all([server.stop(), stdio.close()]));
const peer = server.peer(`?project_id=${home.project}&compact=true`);

test('it lists at most 8 tools in at most 6 KB, with annotations that are true', async () => {
  for (const each of [peer, stdio, server.peer('?compact=true')]) {
    const tools = await each.tools();
    assert.ok(tools.length <= 8 && Buffer.byteLength(JSON.stringify(tools)) <= 6000);
    assert.deepEqual(tools.filter(({ annotations }) => !annotations.readOnlyHint).map(({ name }) => name), ['call_write_tool']);
  }
  assert.ok(!(await server.peer('?compact=true&read_only=true').names()).includes('call_write_tool'));
});

test('a tool is found by intent', async () => {
  const intents = {
    'what tables and columns are there': 'list_tables',
    'select customers where the country is France': 'read_table_rows',
    'update a record': 'upsert_row',
    'why did my csv upload fail': 'get_import',
    'stop a background job': 'cancel_operation',
    'how much would more storage cost': 'preview_capacity_upgrade',
    'what permissions do I have': 'whoami',
    'make a new database': 'create_standard_project',
  };
  const multi = server.peer('?compact=true&features=projects,database,imports,docs');
  for (const [query, name] of Object.entries(intents)) {
    const found = (await multi.call('find_tools', { query, limit: 3 })).tools.map((tool) => tool.name);
    assert.ok(found.includes(name), `${query}: ${found}`);
  }
});

test('every tool is described as it would be listed', async () => {
  for (const tool of await server.inProject().tools()) {
    const { call_with: door, ...definition } = await peer.call('describe_tool', { name: tool.name });
    assert.deepEqual([definition, door], [tool, tool.annotations.readOnlyHint ? 'call_read_tool' : 'call_write_tool']);
  }
});

test('a write goes only through the tool for writing', async () => {
  const write = { name: 'upsert_row', arguments: upsertOf('k', { id: 1 }) };
  for (const [name, args] of [['call_read_tool', write], [write.name, write.arguments]]) {
    assert.match((await peer.refused(name, args, 'MCP_VALIDATION_ERROR')).hint, /call_write_tool/);
  }
  assert.deepEqual(await home.sql('TABLE k'), []);
  await peer.call('call_write_tool', write);
  assert.deepEqual((await stdio.call('call_read_tool', { name: 'read_table_rows', arguments: '{"table_name":"k"}' })).rows, [{ id: 1 }]);
  assert.equal(home.json('audit').records.at(-1).tool, 'upsert_row');
});

test('a confirmation is needed all the same', async () => {
  const call = { name: 'fixture_confirmed', arguments: { name: 'compact' } };
  const { status, confirmation } = await peer.call('call_write_tool', call);
  assert.equal(status, 'action_required');
  assert.deepEqual(await peer.call('call_write_tool', { ...call, confirmation }), { value: 1 });
});
