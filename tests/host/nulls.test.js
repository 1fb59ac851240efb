// Null and empty arguments in real calls. unit/test-strict-mode.c goes through the whole catalog.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { Home } from '../support/home.js';
import { upsertOf } from '../support/peers.js';

const home = Home.ready();
await home.sql(`CREATE TABLE pet (id int PRIMARY KEY, name text DEFAULT 'unnamed', cursor text, data jsonb);
  INSERT INTO pet VALUES (1, 'Rex'), (2, 'Tom'), (3, 'Kit')`);
const server = await home.serve();
after(() => server.stop());
const peer = server.inProject();
const tools = await server.peer().tools();
const INVALID = 'MCP_VALIDATION_ERROR';

/** `value` as strict mode sends it, with a null for every property that it lacks. */
function fill(schema, value) {
  if (Array.isArray(value)) return value.map((item) => fill(schema.items, item));
  if (schema.type !== 'object') return value;
  const members = Object.entries(schema.properties).map(([name, member]) => [name, name in value ? fill(member, value[name]) : null]);
  return { ...value, ...Object.fromEntries(members) };
}
const strict = (name, args) => fill(tools.find((tool) => tool.name === name).inputSchema, args);

test('a read gives the same result with nulls, in every form', async () => {
  const compact = server.peer(`?project_id=${home.project}&compact=true`);
  for (const [name, args] of [
    ['read_table_rows', { table_name: 'pet' }],
    ['read_table_rows', { table_name: 'pet', limit: 1, order_by: [{ column: 'name' }], filter: { must_not: [{ key: 'id', match: 3 }] } }],
    ['validate_row_write', { table: 'pet', row: { id: 9 }, conflict_columns: ['id'] }],
    ['list_tables', {}],
    ['list_imports', {}],
    ['list_context_collections', {}],
    ['discover_graph_schema', {}],
    ['search_docs', { query: 'rows' }],
  ]) {
    const expected = await peer.call(name, args);
    const filled = strict(name, args);
    for (const form of [filled, { arguments: filled }, { arguments: JSON.stringify(filled) }, { ...filled, arguments: null }]) {
      assert.deepEqual(await peer.call(name, form), expected);
    }
    assert.deepEqual(await compact.call('call_read_tool', { name, arguments: filled }), expected);
  }
  const printed = home.say('call', 'read_table_rows', JSON.stringify(strict('read_table_rows', { table_name: 'pet' })), '--project', 'default');
  assert.equal(JSON.parse(printed).rows.length, 3);
});

test('a null under one name yields to a value under the other', async () => {
  const expected = await peer.call('read_table_rows', { table_name: 'pet', limit: 2 });
  for (const args of [
    { table: 'pet', table_name: null, schema: null, limit: 2 },
    { table: null, table_name: 'pet', limit: 2 },
    { limit: null, project_id: null, arguments: { table: 'pet', limit: 2, project_id: home.project } },
    { limit: 2, project_id: home.project, arguments: { table: 'pet', limit: null, project_id: null } },
  ]) {
    assert.deepEqual(await peer.call('read_table_rows', args), expected);
  }
});

test('null for a required argument is missing, and an unknown name is still refused', async () => {
  for (const [name, args, variant, field] of [
    ['read_table_rows', { table_name: null }, 'argument_required', 'table_name'],
    ['read_table_rows', { table_name: 'pet', order_by: [{ column: null }] }, 'argument_required', 'order_by.0.column'],
    ['fixture_keyed', { name: 'a', idempotency_key: null }, 'argument_required', 'idempotency_key'],
    ['fixture_confirmed', { name: 'a', confirmation: { confirmed: true, action_digest: null } }, 'argument_required', 'confirmation.action_digest'],
    ['read_table_rows', { table_name: 'pet', limt: null }, 'argument_unexpected', 'limt'],
    ['read_table_rows', { table_name: 'pet', filter: { msut: [] } }, 'argument_unexpected', 'filter.msut'],
    ['read_table_rows', { table_name: 'pet', filter: { must: [{ key: 'id', match: 1 }], name: null } }, 'argument_unexpected', 'filter.name'],
  ]) {
    const error = await peer.refused(name, args, INVALID);
    assert.deepEqual([error.variant, error.details.field], [variant, field]);
  }
  const bare = await peer.refused('read_table_rows', { table_name: 'pet', filter: { key: 'name', contains: 'r' } }, INVALID);
  assert.match(bare.hint, /Example: {"must":/);
  await server.peer().refused('list_tables', { project_id: null }, 'MCP_REQUEST_DENIED');
});

test('nulls change neither a digest nor what a key is bound to', async () => {
  const filled = strict('fixture_confirmed', { name: 'digest' });
  const { confirmation } = await peer.call('fixture_confirmed', { ...filled, confirmation: { confirmed: null, action_digest: null } });
  assert.deepEqual(await peer.call('fixture_confirmed', { name: 'digest', confirmation }), { value: 1 });
  assert.deepEqual(await peer.call('fixture_confirmed', { ...filled, confirmation }), { value: 1 });

  const keyed = { name: 'key', idempotency_key: 'once' };
  assert.deepEqual(await peer.call('fixture_keyed', strict('fixture_keyed', keyed)), { value: 1 });
  assert.deepEqual(await peer.call('fixture_keyed', keyed), { value: 1 });
});

test("in compact mode, a null among a tool's arguments yields to a value beside them", async () => {
  const compact = server.peer('?compact=true');
  const call = { name: 'fixture_confirmed', project_id: home.project, arguments: strict('fixture_confirmed', { name: 'compact' }) };
  const { confirmation } = await compact.call('call_write_tool', { ...call, confirmation: null });
  assert.deepEqual(await compact.call('call_write_tool', { ...call, confirmation }), { value: 1 });
  assert.ok((await compact.call('call_read_tool', { name: 'list_projects', arguments: null, project_id: null })).projects);
});

test('an empty cursor, filter or order is absent on a read', async () => {
  const plain = { table_name: 'pet', limit: 2 };
  const expected = await peer.call('read_table_rows', plain);
  for (const filter of [{}, '{}', '', [], { must: [] }, { must: null, should: [], must_not: [] }]) {
    assert.deepEqual(await peer.call('read_table_rows', { ...plain, filter, cursor: '', order_by: [] }), expected);
    assert.deepEqual((await peer.rows('pet', { filter, order_by: [], cursor: expected.next_cursor })).map((row) => row.id), [3]);
  }
  for (const name of ['list_projects', 'list_tables', 'list_imports', 'list_context_collections']) {
    const args = name === 'list_projects' ? {} : { project_id: home.project };
    assert.deepEqual(await server.peer().call(name, { ...args, cursor: '' }), await server.peer().call(name, args));
  }
});

test('in a row, null and empty text are values', async () => {
  const write = upsertOf('pet', { id: 4, name: null, cursor: '', data: { filter: { must: null } } });
  await peer.call('upsert_row', strict('upsert_row', write));
  await peer.call('upsert_row', write);
  assert.deepEqual(await home.sql('SELECT * FROM pet WHERE id = 4'), [write.row]);
});
