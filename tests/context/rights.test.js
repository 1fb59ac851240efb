// What a search tells a caller who may not read rows, or from whom a policy hides some; and what a
// person is told before a change.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { assertHas, readManifests } from '../support/basics.js';
import { Home } from '../support/home.js';
import { Agent, assertNear, define, keyed, where } from './support.js';

const MODEL = 'all-MiniLM-L6-v2';
const home = Home.ready();
await home.sql(`CREATE TABLE staff (id int PRIMARY KEY, bio text, team text, salary int, mail text NOT NULL UNIQUE, facts jsonb, embedding vector(2));
  INSERT INTO staff VALUES (1, 'Bakes bread', 'kitchen', 91234, 'ada@example.com', '{"desk": 1, "pin": "4711"}', '[1,0]'),
                           (2, 'Mends cars', 'garage', 95678, 'bo@example.com', '{"desk": 2, "pin": "0815"}', '[0,1]')`);
home.say('index', 'staff', '--text', 'bio', '--filter', 'team');
const server = await home.serve();
after(() => server.stop());

const owner = new Agent(server.inProject());
const withScopes = (scopes) => new Agent(server.peer(`?project_id=${home.project}`, home.say('token', 'create', '--role', 'developer', '--scopes', scopes)));

async function assertNeedsRows({ peer }, tool, args) {
  const { content } = await peer.attempt(tool, args);
  assert.equal(JSON.parse(content[0].text).error?.details?.required_scope, 'mcp:rows:read', `${tool}: ${content[0].text}`);
}

test('without rows:read, a hit has only the key and the columns that were named', async () => {
  await owner.operate('add_context_filter_jsonb_path', { collection: 'staff', key: 'desk', column: 'facts', path: ['desk'] });
  const searcher = withScopes('context:read');
  for (const [tool, args] of [
    ['context_search', { text: 'bread' }],
    ['context_search', { text: 'bread', limit: 100, filter: where('desk', { match: 1 }) }],
    ['context_text_hybrid_search', { query: 'bread' }],
    ['group_context_results', { text: 'bread', group_by: 'team' }],
  ]) {
    const [hit] = (await searcher.peer.call(tool, { collection: 'staff', ...args })).results;
    assert.deepEqual(hit.properties.source_record, { id: 1, bio: 'Bakes bread', team: 'kitchen' }, tool);
  }
  assertHas((await withScopes('context:read,rows:read').search('staff', 'bread')).results[0].properties.source_record, { salary: 91234 });
  await owner.operate('update_context_collection', { collection: 'staff', result_columns: ['source_record', 'mail'] });
  assert.deepEqual(Object.keys((await searcher.search('staff', 'bread')).results[0].properties.source_record), ['id', 'bio', 'team', 'mail']);
});

test('naming a further column takes rows:read', async () => {
  const manager = withScopes('context:read,context:manage');
  const [{ id }] = (await manager.peer.call('list_embedding_configurations')).configurations;
  const handoff = { ...(await manager.peer.call('get_embedding_context_handoff', { configuration_id: id })), name: 'second' };
  const collection = 'staff';
  for (const [tool, args] of [
    ['update_context_collection', keyed({ collection, result_columns: ['salary'] })],
    ['add_context_filter_column', keyed({ collection, key: 'pay', column: 'salary' })],
    ['add_context_filter_jsonb_path', keyed({ collection, key: 'pin', column: 'facts', path: ['pin'] })],
    ['add_context_filter_jsonb_path', keyed({ collection, key: 'pay', column: 'source_record', path: ['salary'] })],
    ['create_context_collection', keyed({ ...handoff, result_columns: ['salary'] })],
    ['create_context_collection', keyed({ ...handoff, text_column: 'mail' })],
    ['create_context_collection', keyed(define('staff', { name: 'by_mail', source: { source_key_column: 'mail' } }))],
    ['preview_embeddings', await manager.settings('staff', MODEL, { source_text_column: 'mail' })],
    ['create_embedding_configuration', keyed(await manager.settings('staff', MODEL, { name: 'mail', source_text_column: 'mail' }))],
  ]) {
    await assertNeedsRows(manager, tool, args);
  }
  await manager.create(handoff);
  assert.deepEqual((await manager.search('second', 'bread')).results[0].properties.source_record, { id: 1, bio: 'Bakes bread' });
  await manager.operate('update_context_collection', { collection, result_columns: ['team'] });
  await manager.create(define('fresh', { mode: 'new_table' }));
});

test('counts, scores and checks tell nothing of the rows that a policy hides', async () => {
  for (const [table, last] of [['guarded', 6], ['small', 2]]) {
    await home.sql(`CREATE TABLE ${table} (id int PRIMARY KEY, body text, embedding vector(2));
      INSERT INTO ${table} SELECT n, CASE n WHEN 2 THEN 'other words here' ELSE 'merger plans' END, '[1,1]' FROM generate_series(1, ${last}) AS n`);
  }
  await home.sql(`CREATE TABLE reach AS SELECT 6 AS last; ALTER TABLE guarded ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
    CREATE POLICY near ON guarded USING (id <= (SELECT last FROM reach))`);
  for (const table of ['guarded', 'small']) await owner.create(define(table, { text_column: 'body' }));
  await home.sql('UPDATE reach SET last = 2');

  const collection = 'guarded';
  assertNear((await owner.words(collection, 'merger')).results.map(({ score }) => score), (await owner.words('small', 'merger')).results.map(({ score }) => score));
  assert.equal((await owner.peer.call('get_context_collection', { collection })).collection.mapped_point_count, 2);
  assert.equal((await owner.peer.call('get_context_point_status', { collection })).mapped_point_count, 2);
  assert.equal((await owner.peer.call('verify_context_collection', { collection })).verified, true);
  assertHas(await owner.peer.confirmed('delete_context_points', keyed({ collection, source_keys: ['5', '50'] })), { deleted: 0, already_absent: 2 });
});

test('every proposal says what it will do, with names and counts', async () => {
  const [{ id, version }] = (await owner.peer.call('list_embedding_configurations')).configurations;
  const collection = 'small';
  const small = (await owner.peer.call('get_context_collection', { collection })).collection.id;
  const embeddings = { configuration_id: id, expected_version: version };
  const cases = [
    ['create_context_collection', define('staff', { name: 'more', result_columns: ['salary'] }), /collection more over public\.staff, which has 2 rows\..*wait.*columns: id, salary\./],
    ['create_context_collection', define('staff', { name: 'pins', jsonb_filter_paths: [{ key: 'pin', column: 'facts', path: ['pin'] }] }), /columns: id\..*values of the column facts at the path \["pin"\]/],
    ['create_context_collection', define('made', { mode: 'new_table' }), /empty table public\.made/],
    ['update_context_collection', { collection, language: 'simple' }, /small over public\.small\. language goes from "english" to "simple"/],
    ['add_context_filter_column', { collection: 'staff', key: 'pay', column: 'salary' }, /filter pay .* column salary\./],
    ['add_context_filter_jsonb_path', { collection: 'staff', key: 'pin', column: 'facts', path: ['pin'] }, /column facts at the path pin\./],
    ['reconcile_context_points', { collection }, /small .* 2 rows/],
    ['backfill_context_points', { collection }, /small .* 2 rows/],
    ['reindex_context_collection', { collection }, /index howdah_context_\w+ of the collection small .* 2 points/],
    ['upsert_context_points', { collection, source_keys: ['1', '99', '99'] }, /Make up to 2 rows searchable in the collection small/],
    ['delete_context_points', { collection, source_keys: ['1'] }, /Take up to 1 row out of the searches of the collection small/],
    ['delete_context_collection', { collection, confirm_collection_id: small }, /small, with its 2 points.*public\.small and its rows stay/],
    ['create_embedding_configuration', await owner.settings('small', MODEL), /column body of public\.small, which has 2 rows, with the model all-MiniLM.*stays on this machine/],
    ['update_embedding_configuration', { ...embeddings, mode: 'manual' }, /"staff" .* mode goes from "automatic" to "manual"/],
    ['process_embeddings', { configuration_id: id, action: 'pause' }, /^Pause the embeddings "staff" of the column bio/],
    ['remove_embedding_configuration', { ...embeddings, delete_managed_output: false }, /vectors of 2 rows stay/],
  ];
  for (const [tool, args, summary] of cases) assert.match((await owner.peer.call(tool, keyed(args))).summary, summary);
  const confirmed = readManifests(['context']).filter(({ confirmation }) => confirmation).map(({ name }) => name);
  assert.deepEqual(confirmed.filter((name) => !cases.some(([tool]) => tool === name)), []);
});

test('a failure that was stored before a mask is withheld', async () => {
  const [{ id }] = (await owner.peer.call('list_embedding_configurations')).configurations;
  await owner.steer(id, 'pause');
  await home.sql(`UPDATE howdah.embedding_configurations SET last_error = '{"code": "DATABASE_ERROR", "message": "bad value 91234", "hint": "Mend it."}'`);
  home.configure('[masking]\ncolumns=public.staff.salary');
  const { issues } = home.json('call', 'get_embedding_configuration', JSON.stringify({ configuration_id: id }), '--project', 'default');
  assert.equal(issues[0].code, 'DATABASE_ERROR');
  assert.match(issues[0].message, /^withheld/);
});
