// Collections over a table's own vectors: making, changing, checking and deleting them.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { assertHas, range, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { upsertOf } from '../support/peers.js';
import { Agent, assertNear, define, idsOf, keyed, keysOf, where } from './support.js';

const home = Home.ready();
const server = await home.serve();
const agent = new Agent(server.inProject());
const { peer } = agent;
after(() => server.stop());

function createLine(table, count = 3) {
  return home.sql(`CREATE TABLE ${table} (id int PRIMARY KEY, embedding vector(2), body text, tags jsonb);
                   INSERT INTO ${table} SELECT n, ARRAY[n, 0], 'word' || n, jsonb_build_object('a', jsonb_build_object('odd', n % 2 = 1)) FROM generate_series(1, ${count}) AS n`);
}

const nearOrigin = async (name, more) => idsOf(await agent.search(name, [0, 0], more));
const show = async (collection) => (await peer.call('get_context_collection', { collection })).collection;
const failing = async (collection) => (await peer.call('verify_context_collection', { collection })).checks.filter(({ status }) => status === 'fail').map(({ code }) => code);

test('before there is any, listings are empty and nothing is put into the database', async () => {
  assert.deepEqual(await peer.call('list_context_collections'), { collections: [], has_more: false });
  await peer.refused('context_search', { collection: 'none', text: 'x' }, 'CONTEXT_COLLECTION_NOT_FOUND');
  assertHas(await peer.call('get_context_capabilities'), { setup: true, text_hybrid: true, query_embedding_generation: true, joint: false, runtime: { pgvector_installed: true } });
  assertHas((await peer.call('get_project_status')).status, { vector: { ready: false } });
  assert.deepEqual(await home.sql("SELECT FROM pg_namespace WHERE nspname = 'polygres_embeddings'"), []);
});

test('discovery classifies tables, and a preflight lists every blocker', async () => {
  await createLine('line');
  await home.sql('CREATE TABLE plain (id int PRIMARY KEY, loose vector); CREATE TABLE keyless (embedding vector(2)); CREATE VIEW seen AS TABLE line');
  const { candidates } = await peer.call('discover_context_sources', { schema_names: ['public'] });
  assert.deepEqual(candidates.map(({ source, classification }) => [source.table_name, classification]), [['keyless', 'unsupported'], ['line', 'ready_to_configure'], ['plain', 'needs_setup']]);

  const blockers = async (definition) => (await peer.call('preflight_context_collection', definition)).blockers.map(({ code }) => code.replace('CONTEXT_', ''));
  assert.deepEqual(await blockers(define('line', { name: '1 bad', dimensions: 3, text_column: 'id', result_columns: ['no'], filter_columns: ['embedding'] })),
    ['IDENTIFIER_INVALID', 'VECTOR_DIMENSION_INVALID', 'TEXT_COLUMN_INVALID', 'RESULT_COLUMN_INVALID', 'FILTER_COLUMN_INVALID']);
  for (const [definition, code] of [
    [define('keyless'), 'SOURCE_KEY_REQUIRED'],
    [define('seen'), 'SOURCE_TABLE_UNSUPPORTED'],
    [define('plain'), 'VECTOR_COLUMN_MISSING'],
    [define('plain', { vector: { dimensions: 2, column_name: 'loose' } }), 'VECTOR_TYPE_UNSUPPORTED'],
    [define('line', { mode: 'add_column' }), 'VECTOR_COLUMN_CONFLICT'],
    [define('line', { mode: 'new_table' }), 'SOURCE_TABLE_UNSUPPORTED'],
    [define('line', { jsonb_filter_paths: [{ key: 'k', column: 'body', path: ['a'] }] }), 'JSONB_FILTER_PATH_INVALID'],
    [define('line', { jsonb_filter_paths: [{ key: '__polygres_source_id', column: 'tags', path: ['a'] }] }), 'FILTER_REGISTRATION_CONFLICT'],
  ]) {
    assert.deepEqual(await blockers(definition), [code]);
    await peer.refused('create_context_collection', keyed(definition), 'CONTEXT_PREFLIGHT_BLOCKED');
  }
});

test('a collection is made once for its key, and is the default if it is the first', async () => {
  const request = keyed(define('line', { text_column: 'body', result_columns: ['body'] }));
  const { confirmation } = await peer.call('create_context_collection', request);
  const { operation } = await peer.call('create_context_collection', { ...request, confirmation });
  assertHas(await agent.ended(operation), { status: 'succeeded', kind: 'collection_create', stage: 'ready' });
  assert.equal((await peer.call('create_context_collection', { ...request, confirmation })).operation.id, operation.id);
  await peer.refused('create_context_collection', keyed(define('line')), 'CONTEXT_COLLECTION_NAME_CONFLICT');

  const collection = await show(operation.collection_id);
  assertHas(collection, { name: 'line', is_default: true, status: 'ready', source_key_type: 'integer', mapped_point_count: 3, default_vector_name: 'embedding' });
  assertHas(await peer.call('get_context_collection_status', { collection_name: 'line' }), { serving_status: 'available', point_reconciliation_status: 'current' });
  assertHas((await peer.call('get_context_index_status', { index_name: collection.vectors[0].index_name })).rows[0], { table_name: 'line', access_method: 'hnsw', status: 'Ready' });
  assert.deepEqual((await agent.search('line', [3, 4], { limit: 1 })).results, [
    { point_id: 3, source: { schema: 'public', table: 'line', id: '3' }, rank: 1, score: 4, score_kind: 'context_metric', metric: 'l2', properties: { body: 'word3' } },
  ]);
  assertHas((await peer.call('get_project_status')).status, { vector: { ready: true }, text: { ready: true } });
});

test('each metric gives its distance', async () => {
  await home.sql("CREATE TABLE one (id uuid PRIMARY KEY DEFAULT gen_random_uuid(), embedding vector(2)); INSERT INTO one (embedding) VALUES ('[3,4]')");
  for (const [metric, distance] of Object.entries({ cosine: 0.4, inner_product: -6, l2: Math.sqrt(17), l1: 5 })) {
    await agent.create(define('one', { name: metric, metric }));
    assertNear((await agent.search(metric, [2, 0])).results[0].score, distance);
  }
  const pages = await peer.pages('list_context_collections', { limit: 2, status: 'ready' });
  assert.deepEqual(pages.map((page) => page.collections.map(({ name }) => name)), [['line', 'cosine'], ['inner_product', 'l2'], ['l1']]);
});

test('a new table is filled through upsert_row, and goes with its last collection', async () => {
  const id = await agent.create(define('made', { mode: 'new_table', source: { content_column: 'body', metadata_column: 'tags' }, text_column: 'body' }));
  const write = upsertOf('made', { id: 'a', body: 'running', embedding: [1, 1] }, { context: { reconcile: true } });
  assertHas((await peer.call('validate_row_write', { ...write, idempotency_key: undefined })).context, { requested: true, collection_id: id, source_key_column: 'id' });
  assertHas(await peer.call('upsert_row', write), { status: 'completed', context: { collection_id: id, status: 'completed' } });
  assert.deepEqual([keysOf(await agent.search('made', [0, 0])), keysOf(await agent.words('made', 'runs'))], [['a'], ['a']]);

  await agent.create(define('made', { name: 'second' }));
  await peer.refused('upsert_row', keyed({ ...write, idempotency_key: 'b' }), 'CONTEXT_COLLECTION_AMBIGUOUS');
  await peer.refused('upsert_row', upsertOf('made', { id: 'b' }, { context: { collection_id: 'line' } }), 'CONTEXT_COLLECTION_TARGET_MISMATCH');
  await peer.refused('upsert_row', upsertOf('plain', { id: 1 }, { context: { reconcile: true } }), 'CONTEXT_COLLECTION_REQUIRED');
  await agent.drop('made');
  assert.deepEqual(await home.sql('SELECT id FROM made'), [{ id: 'a' }]);
  await agent.drop('second');
  assert.deepEqual(await home.sql("SELECT to_regclass('made')"), [{ to_regclass: null }]);
});

test("a replay finishes the collection's part of a write, and does not write again", async () => {
  await createLine('resumed', 1);
  const id = await agent.create(define('resumed'));
  const [{ points }] = await home.sql(`SELECT 'howdah.context_points_' || number AS points FROM howdah.context_collections WHERE id = '${id}'`);
  await home.sql(`ALTER TABLE ${points} ADD CONSTRAINT full_up CHECK (key_1 < 2)`);
  const write = upsertOf('resumed', { id: 2, embedding: [0, 0], body: 'first' }, { context: { reconcile: true } });
  assertHas(await peer.call('upsert_row', write), { status: 'partial_failed', row_committed: true, context: { error: { code: 'ROW_CONTEXT_RECONCILIATION_FAILED' } } });
  await home.sql(`ALTER TABLE ${points} DROP CONSTRAINT full_up; UPDATE resumed SET body = 'later'`);
  assert.equal((await peer.call('upsert_row', write)).status, 'completed');
  assert.deepEqual(await nearOrigin('resumed'), [2, 1]);
  assert.deepEqual(await home.sql('SELECT DISTINCT body FROM resumed'), [{ body: 'later' }]);

  const writer = server.peer(`?project_id=${home.project}`, home.say('token', 'create', '--role', 'developer', '--scopes', 'rows:write'));
  assert.match((await writer.refused('upsert_row', upsertOf('resumed', { id: 3 }, { context: { reconcile: true } }), 'MCP_VALIDATION_ERROR')).message, /mcp:context:manage/);
});

test('added columns are named vectors, and stay when the collection goes', async () => {
  await home.sql('CREATE TABLE grown (id int PRIMARY KEY)');
  await agent.create(define('grown', { mode: 'add_column', additional_vectors: [{ dimensions: 1, column_name: 'small', name: 'tiny', metric: 'l1' }] }));
  await home.sql("INSERT INTO grown VALUES (1, '[1,1]', '[9]'), (2, '[5,5]', '[1]'), (3, NULL, NULL)");
  await agent.operate('reconcile_context_points', { collection: 'grown' });
  assertHas(await show('grown'), { mapped_point_count: 2, skipped_row_count: 1 });
  assert.deepEqual([await nearOrigin('grown'), idsOf(await agent.search('grown', [0], { vector_name: 'tiny' }))], [[1, 2], [2, 1]]);
  await peer.refused('context_search', { collection: 'grown', embedding: [0], vector_name: 'no' }, 'CONTEXT_VECTOR_NOT_FOUND');
  await agent.operate('update_context_collection', { collection: 'grown', default_vector_name: 'tiny' });
  assert.deepEqual(idsOf(await agent.search('grown', [0])), [2, 1]);

  await peer.refused('delete_context_collection', keyed({ collection: 'grown', confirm_collection_id: (await show('line')).id }), 'CONTEXT_DELETE_CONFIRMATION_INVALID');
  await agent.drop('grown');
  assert.deepEqual(await home.sql("SELECT count(small)::int, (SELECT count(*)::int FROM pg_indexes WHERE tablename = 'grown') AS indexes FROM grown"), [{ count: 2, indexes: 1 }]);
});

test('points are mapped and unmapped by key, and keep their ids', async () => {
  await createLine('kept');
  await agent.create(define('kept'));
  const change = (verb, keys) => peer.confirmed(`${verb}_context_points`, keyed({ collection: 'kept', source_keys: keys }));
  await home.sql("INSERT INTO kept VALUES (4, '[4,0]')");
  assertHas(await change('delete', ['1', '1', '9']), { processed: 2, deleted: 1, already_absent: 1 });
  assert.deepEqual(await nearOrigin('kept'), [2, 3]);
  await assert.rejects(change('upsert', ['1', '9']), /CONTEXT_SOURCE_KEY_NOT_FOUND/);
  await assert.rejects(change('upsert', ['one']), /CONTEXT_POINT_KEY_INVALID/);
  assertHas(await change('upsert', ['1', '2', '4']), { processed: 3, inserted: 1, reactivated: 1, already_active: 1 });
  const pages = await peer.pages('list_context_points', { collection: 'kept', limit: 3 });
  assert.deepEqual(pages.flatMap(({ points }) => points), range(4, 1).map((id) => ({ point_id: id, source_key: String(id) })));
  await peer.refused('list_context_points', { collection: 'line', cursor: pages[0].next_cursor }, 'CONTEXT_POINT_CURSOR_INVALID');

  await home.sql('INSERT INTO kept SELECT n, ARRAY[n, 0] FROM generate_series(5, 10000) AS n');
  assertHas((await agent.ended((await change('upsert', range(10000, 1).map(String))).operation)).result, { inserted: 9996 });
  await agent.ended((await change('delete', range(1500, 1).map(String))).operation);
  assertHas(await peer.call('get_context_point_status', { collection: 'kept' }), { status: 'current', mapped_point_count: 8500 });
  const { batches } = await peer.confirmed('backfill_context_points', { collection: 'kept', batch_size: 6000 });
  assert.deepEqual(batches.map((batch) => [batch.processed_count, batch.reactivated_count]), [[6000, 1500], [4000, 0]]);
});

test('a collection follows its table only if it is asked to', async () => {
  await createLine('followed');
  await agent.create(define('followed', { name: 'lagging' }));
  await agent.create(define('followed', { follow_source: true }));
  await home.sql("INSERT INTO followed VALUES (0, '[0,0]'); DELETE FROM followed WHERE id = 1; UPDATE followed SET embedding = '[9,9]' WHERE id = 2");
  await until('it has followed', async () => (await nearOrigin('followed')).join() === '0,3,2');
  assert.deepEqual(await nearOrigin('lagging'), [3, 2]);
  assert.deepEqual([await failing('followed'), await failing('lagging')], [[], ['CONTEXT_SOURCE_KEY_ALIGNMENT_INVALID']]);
  await agent.operate('update_context_collection', { collection: 'lagging', follow_source: true });
  assert.deepEqual([await nearOrigin('lagging'), await failing('lagging')], [[0, 3, 2], []]);
});

test('settings and filters can be changed afterwards', async () => {
  await createLine('changed');
  await agent.create(define('changed'));
  const named = (more) => ({ collection: 'changed', ...more });
  await peer.refused('context_text_hybrid_search', named({ query: 'x', embedding: [0, 0] }), 'CONTEXT_TEXT_COLUMN_REQUIRED');
  await agent.operate('update_context_collection', named({ text_column: 'body', result_columns: ['id', 'tags'], max_search_limit: 2 }));
  assert.deepEqual(idsOf(await agent.words('changed', 'word2')), [2]);
  assert.deepEqual((await agent.search('changed', [0, 0])).results.map((hit) => hit.properties), [1, 2].map((id) => ({ id, tags: { a: { odd: id === 1 } } })));
  await peer.refused('context_search', named({ embedding: [0, 0], limit: 3 }), 'CONTEXT_LIMIT_EXCEEDED');

  await agent.operate('add_context_filter_column', named({ key: 'number', column: 'id' }));
  await agent.operate('add_context_filter_jsonb_path', named({ key: 'odd', column: 'tags', path: ['a', 'odd'] }));
  await peer.refused('add_context_filter_column', keyed(named({ key: 'odd', column: 'body' })), 'CONTEXT_FILTER_REGISTRATION_CONFLICT');
  assert.deepEqual((await peer.call('list_context_filters', named())).filters, [{ key: 'number', kind: 'column', column: 'id' }, { key: 'odd', kind: 'jsonb_path', column: 'tags', path: ['a', 'odd'] }]);
  assert.deepEqual(await nearOrigin('changed', { filter: { ...where('odd', { match: true }), must_not: [{ key: 'number', match: 1 }] } }), [3]);

  await agent.operate('update_context_collection', named({ text_column: '' }));
  await agent.operate('update_context_collection', named({ is_default: true }));
  assert.deepEqual([(await show('changed')).text_column, (await show('changed')).is_default, (await show('line')).is_default], [undefined, true, false]);
  await peer.refused('update_context_collection', keyed(named()), 'CONTEXT_REQUEST_INVALID');
});

test("a lost index is found and rebuilt, and the user's own is used and left", async () => {
  await createLine('indexed');
  await agent.create(define('indexed'));
  await home.sql(`DROP INDEX ${(await show('indexed')).vectors[0].index_name}`);
  assert.deepEqual([await failing('indexed'), await nearOrigin('indexed')], [['CONTEXT_INDEX_NOT_READY'], [1, 2, 3]]);
  await agent.operate('reindex_context_collection', { collection: 'indexed' });
  assert.deepEqual(await failing('indexed'), []);

  await home.sql('CREATE INDEX mine ON indexed USING hnsw (embedding vector_l2_ops)');
  await agent.create(define('indexed', { name: 'borrowing' }));
  assertHas((await peer.call('get_context_collection', { collection: 'borrowing' })).deletion_plan, { drop_owned_indexes: [], preserve_indexes: ['mine'] });
  await agent.drop('borrowing');
  assert.equal((await peer.call('get_context_index_status', { index_name: 'mine' })).rows.length, 1);

  await home.sql('DROP TABLE indexed');
  assert.deepEqual(await failing('indexed'), ['CONTEXT_SOURCE_UNAVAILABLE']);
  await peer.refused('context_search', { collection: 'indexed', embedding: [0, 0] }, 'CONTEXT_SOURCE_UNAVAILABLE');
  await agent.drop('indexed');
});

test('a creation that fails leaves nothing half made, and can be retried', async () => {
  await createLine('blocked');
  const { operation } = await peer.confirmed('create_context_collection', keyed(define('later', { mode: 'new_table', source: { schema_name: 'absent' } })));
  assert.equal((await agent.ended(operation)).status, 'failed');
  await peer.refused('context_search', { collection: 'later', embedding: [0, 0] }, 'CONTEXT_COLLECTION_NOT_READY');
  await home.sql('CREATE SCHEMA absent');
  await agent.operate('retry_operation', { operation_kind: 'context', operation_id: operation.id });
  assertHas(await show('later'), { status: 'ready', last_error_code: undefined });
});

test('a partitioned table works, and row-level security hides rows without unmapping them', async () => {
  await home.sql(`CREATE TABLE parted (id int PRIMARY KEY, embedding vector(2), body text DEFAULT 'word') PARTITION BY HASH (id);
                  CREATE TABLE part_0 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 0);
                  CREATE TABLE part_1 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 1);
                  INSERT INTO parted SELECT n, ARRAY[n, 0] FROM generate_series(1, 4) AS n`);
  await agent.create(define('parted', { text_column: 'body' }));
  await agent.operate('reindex_context_collection', { collection: 'parted' });
  await home.sql('ALTER TABLE parted ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; CREATE POLICY even ON parted USING (id % 2 = 0)');
  assert.deepEqual([await nearOrigin('parted'), idsOf(await agent.words('parted', 'word')), await agent.count('parted')], [[2, 4], [2, 4], 2]);
  await agent.operate('reconcile_context_points', { collection: 'parted' });
  await home.sql('ALTER TABLE parted DISABLE ROW LEVEL SECURITY');
  assert.deepEqual(await nearOrigin('parted'), [1, 2, 3, 4]);
});
