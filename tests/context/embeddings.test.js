// The life of an embedding configuration, and of the collection over it.
import assert from 'node:assert/strict';
import { after, beforeEach, test } from 'node:test';
import { assertHas, range, until } from '../support/basics.js';
import { connect, countWaiting } from '../support/postgres.js';
import { createNotes, Provider } from './provider.js';
import { Agent, idsOf, keyed, keysOf, where } from './support.js';

const provider = await Provider.start();
const home = provider.home(provider.group('mock', 'dimensions=4\nmax_input_tokens=64') + provider.group('sized', 'dimensions=4,2\nmodel=their-name\nquery_prefix=query:\nsource_prefix=passage:'));
const server = await home.serve();
const agent = new Agent(server.inProject());
const { peer } = agent;
after(() => server.stop());
beforeEach(() => provider.take());

test('discovery and a preview tell what would be embedded, and call no provider', async () => {
  await createNotes(home, 'previewed', ['apple pie', null, '  ', 'boat '.repeat(100)]);
  await home.sql('CREATE TABLE keyless (body text); ALTER TABLE previewed ADD made vector(4), ADD code text NOT NULL DEFAULT random() UNIQUE');
  const { sources } = await peer.call('discover_embedding_sources');
  assert.deepEqual(sources, [{ schema_name: 'public', table_name: 'previewed', text_columns: ['body', 'code'], key_options: [['id'], ['code']], vector_columns: [{ name: 'made', dimensions: 4 }] }]);

  const preview = await peer.call('preview_embeddings', await agent.settings('previewed', 'mock', { chunking: { mode: 'custom', size_tokens: 60, overlap_tokens: 10 } }));
  assertHas(preview, { source_rows: 2, sampled_rows: 2, missing_sample_rows: 2, estimated_input_tokens: 112, estimated_microcredits: '0', estimate_is_sampled: false });
  assert.deepEqual(preview.sample_chunks.map(({ source_key: key, chunk_index: index, tokens }) => [key, index, tokens]), [['1', 0, 2], ['4', 0, 60], ['4', 1, 50]]);
  assert.deepEqual(provider.take(), []);
});

test('settings that cannot work are refused before any proposal', async () => {
  for (const [more, code] of [
    [{ source_table: 'absent' }, 'SOURCE_INVALID'],
    [{ source_text_column: 'views' }, 'SOURCE_INVALID'],
    [{ source_key_columns: ['views'] }, 'SOURCE_INVALID'],
    [{ source_schema: 'pg_catalog', source_table: 'pg_class', source_key_columns: ['oid'], source_text_column: 'relname' }, 'SOURCE_INVALID'],
    [{ existing_vector_column: 'made' }, 'SOURCE_INVALID'],
    [{ existing_vector_column: 'made', confirm_original_model: true, chunking: { enabled: true } }, 'SOURCE_INVALID'],
    [{ model_id: '00000000-0000-4000-8000-000000000000' }, 'MODEL_INVALID'],
    [{ dimensions: 3 }, 'MODEL_INVALID'],
    [{ chunking: { mode: 'custom', size_tokens: 32, overlap_tokens: 32 } }, 'CHUNK_BOUNDARY_INVALID'],
  ]) {
    await peer.refused('create_embedding_configuration', keyed(await agent.settings('previewed', 'mock', more)), `EMBEDDING_${code}`);
  }
  await peer.refused('get_embedding_configuration', { configuration_id: 'none' }, 'EMBEDDING_CONFIGURATION_NOT_FOUND');
  assert.deepEqual(await peer.call('list_embedding_configurations'), { configurations: [] });
});

test('only changed text is embedded again, and other columns show at once', async () => {
  await createNotes(home, 'note', ['apple', 'boat', 'cloud']);
  const id = await agent.index('note', 'mock');
  assert.deepEqual(provider.take(), [['apple', 'boat', 'cloud']]);

  await home.sql('UPDATE note SET views = 7, body = body');
  const [hit] = (await agent.search('note', [0, 1, 0, 0])).results;
  assertHas(hit, { source: { schema: 'public', table: 'note', id: '2' }, properties: { content: 'boat', source_key: '2', chunk_index: 0, source_record: { id: 2, body: 'boat', views: 7 } } });
  await agent.reach(id);
  assert.deepEqual(provider.take(), []);

  await home.sql("UPDATE note SET body = 'apple boat' WHERE id = 3");
  assertHas((await agent.reach(id)).progress, { embedded_rows: 3, pending_rows: 0, generated: 4, input_tokens: 5 });
  assert.deepEqual(provider.take(), [['apple boat']]);
  assert.equal(idsOf(await agent.search('note', 'a boat and an apple'))[0], 3);
});

test('totals are of the same moment as the counts of rows', async () => {
  await createNotes(home, 'counted', ['apple']);
  const id = await agent.embed('counted', 'mock');
  const { managed_table: table } = await agent.reach(id);
  // As a batch does that commits while the call is under way.
  const batch = await connect(home.url);
  await batch.query(`BEGIN; LOCK polygres_embeddings.${table}`);
  const asked = peer.call('get_embedding_configuration', { configuration_id: id });
  await until('the call waits', () => countWaiting(home.url));
  await batch.query('UPDATE howdah.embedding_configurations SET generated = 2, input_tokens = 3 WHERE id = $1', [id]);
  await batch.query('COMMIT');
  await batch.end();
  assertHas((await asked).progress, { generated: 2, input_tokens: 3 });
});

test('rows that are deleted, emptied or truncated drop out at once', async () => {
  await createNotes(home, 'fading', ['apple', 'boat', 'cloud', 'apple boat']);
  const id = await agent.index('fading', 'mock');
  const found = async () => idsOf(await peer.call('context_text_hybrid_search', { collection: 'fading', query: 'apple boat cloud' })).sort();

  await home.sql("DELETE FROM fading WHERE id = 1; UPDATE fading SET body = '' WHERE id = 4");
  assert.deepEqual(await found(), [2, 3]);
  await home.sql('TRUNCATE fading');
  assert.deepEqual(await found(), []);
  const { progress, managed_table: table } = await agent.reach(id);
  assertHas(progress, { embedded_rows: 0, deleted: 4 });
  assert.deepEqual(await home.sql(`SELECT FROM polygres_embeddings.${table}`), []);

  await home.sql("INSERT INTO fading VALUES (1, 'cloud')");
  await until('it is found by its words', async () => idsOf(await agent.words('fading', 'clouds')).length === 1);
});

test('in manual mode, changed text is unsearchable until a run', async () => {
  await createNotes(home, 'manual', ['apple', 'boat']);
  const id = await agent.index('manual', 'mock', { mode: 'manual' });
  provider.take();
  await home.sql("UPDATE manual SET body = 'cloud' WHERE id = 1");
  await until('it has been noticed', async () => (await agent.reach(id, 'pending')).progress.pending_rows === 1);
  assert.deepEqual(idsOf(await agent.search('manual', [1, 0, 0, 0])), [2]);
  assert.deepEqual(idsOf(await agent.words('manual', 'apple')), []);
  assert.deepEqual(provider.take(), []);

  await agent.steer(id, 'run');
  await agent.reach(id);
  assert.deepEqual(idsOf(await agent.search('manual', [0, 0, 1, 0])), [1, 2]);
});

test('a pause holds work back, and reconcile finds what no trigger saw', async () => {
  await createNotes(home, 'paused', ['apple']);
  const id = await agent.index('paused', 'mock');
  assert.equal((await agent.steer(id, 'pause')).status, 'paused');
  await home.sql("INSERT INTO paused VALUES (2, 'boat')");
  const beside = await agent.embed('paused', 'mock', { name: 'beside it' });
  await agent.reach(beside);
  assert.equal(await agent.count('paused'), 1);
  // Or it would ask the provider for row 3 while the next test counts requests.
  await agent.steer(beside, 'pause');
  await agent.steer(id, 'resume');
  await agent.reach(id);
  assert.equal(await agent.count('paused'), 2);

  await home.sql("ALTER TABLE paused DISABLE TRIGGER USER; INSERT INTO paused VALUES (3, 'cloud')");
  await agent.steer(id, 'reconcile');
  await agent.reach(id);
  assert.equal(await agent.count('paused'), 3);
});

test('vectors that exist are copied, and only the other rows are embedded', async () => {
  await createNotes(home, 'reused', ['apple', 'boat']);
  await home.sql("ALTER TABLE reused ADD made vector(4); UPDATE reused SET made = '[0,0,9,0]' WHERE id = 1");
  const id = await agent.index('reused', 'mock', { existing_vector_column: 'made', confirm_original_model: true });
  assertHas((await agent.reach(id)).progress, { copied: 1, generated: 1 });
  assert.deepEqual(provider.take(), [['boat']]);
  assertHas((await agent.search('reused', [0, 0, 1, 0])).results[0], { score: 0, source: { id: '1' } });
});

test('long text is cut into chunks, which can be folded into one hit', async () => {
  await createNotes(home, 'long', [`${'apple '.repeat(150)} ${'zebra '.repeat(20)}`, 'apple boat', 'cloud']);
  await agent.index('long', 'mock', { chunking: { mode: 'custom', size_tokens: 32, overlap_tokens: 0 } }, { filter_columns: ['views'] });
  assert.deepEqual(idsOf(await agent.search('long', 'apple', { limit: 3 })), [1, 1, 1]);
  assert.deepEqual(idsOf(await agent.search('long', 'apple', { limit: 3, fold_chunks: true })), [1, 2, 3]);
  await home.sql('UPDATE long SET views = id');
  assert.deepEqual(idsOf(await agent.search('long', 'apple', { fold_chunks: true, filter: where('views', { range: { gt: 1 } }) })), [2, 3]);

  const { results } = await peer.call('context_text_hybrid_search', { collection: 'long', query: 'zebras', embedding: [0, 0, 0, 1], fold_chunks: true });
  assert.equal(results.length, 3);
  assert.match(results[0].properties.content, /zebra/);
});

test('with chunking off, a long row fails alone, until its text changes', async () => {
  await createNotes(home, 'uncut', ['apple '.repeat(100), 'boat']);
  const id = await agent.embed('uncut', 'mock', { chunking: { mode: 'off' } });
  assertHas(await agent.reach(id, 'needs_attention'), { last_error_code: 'EMBEDDING_INPUT_TOO_LONG', progress: { embedded_rows: 1, failed: 1 } });
  await home.sql("UPDATE uncut SET body = 'apple' WHERE id = 1");
  assertHas(await agent.reach(id), { issues: [], progress: { embedded_rows: 2 } });
});

test("a model's name, size and prefixes reach the provider", async () => {
  await createNotes(home, 'sized', ['cloud']);
  await agent.index('sized', 'sized', { dimensions: 2 });
  await agent.search('sized', 'sky');
  const sent = { url: '/v1/embeddings', model: 'their-name', dimensions: 2, encoding_format: 'float' };
  assert.deepEqual(provider.requests, [{ ...sent, input: ['passage: cloud'] }, { ...sent, input: ['query: sky'] }]);
});

test('odd names and a key of several columns stay text', async () => {
  await home.sql(`CREATE SCHEMA "my ""s"; CREATE TABLE "my ""s"."t; %V" ("a'b" text, "p" date, "c" varchar(40), active boolean, PRIMARY KEY ("a'b", "p"));
                  INSERT INTO "my ""s"."t; %V" VALUES ('x"\\, y', '2030-01-02', 'apple''); --', false), ('', '2030-01-03', 'boat', true)`);
  const source = { name: 'odd', source_schema: 'my "s', source_key_columns: ["a'b", 'p'], source_text_column: 'c' };
  const id = await agent.index('t; %V', 'mock', source, { filter_columns: ['active'] });
  assert.deepEqual(keysOf(await agent.search('odd', 'apple', { filter: where('active', { match: false }) })).map(JSON.parse), [['x"\\, y', '2030-01-02']]);
  await home.sql(`UPDATE "my ""s"."t; %V" SET c = 'cloud' WHERE NOT active`);
  await agent.reach(id);
  assert.equal((await agent.search('odd', 'cloud')).results[0].properties.source_record.c, 'cloud');
});

test('a source that loses its column needs attention, and recovers with it', async () => {
  await createNotes(home, 'drifting', ['apple']);
  const id = await agent.index('drifting', 'mock');
  await home.sql("ALTER TABLE drifting RENAME body TO other; INSERT INTO drifting VALUES (2, 'boat')");
  assert.equal((await agent.reach(id, 'needs_attention')).last_error_code, 'EMBEDDING_SOURCE_CHANGED');
  await peer.refused('context_search', { collection: 'drifting', text: 'apple' }, 'CONTEXT_SOURCE_UNAVAILABLE');
  await home.sql('ALTER TABLE drifting RENAME other TO body');
  await agent.steer(id, 'retry');
  await agent.reach(id);
  assert.equal(await agent.count('drifting'), 2);
  await home.sql('DROP TABLE drifting');
  await agent.drop('drifting');
  await peer.confirmed('remove_embedding_configuration', { configuration_id: id, expected_version: 1, delete_managed_output: true });
});

test('a change needs the current version, and removal leaves the source as it was', async () => {
  await createNotes(home, 'removed', ['apple']);
  const id = await agent.index('removed', 'mock');
  const at = (version, more) => ({ configuration_id: id, expected_version: version, ...more });
  assertHas(await peer.confirmed('update_embedding_configuration', at(1, { name: 'renamed', mode: 'manual' })), { version: 2, settings: { name: 'renamed', mode: 'manual', use_credits: false } });
  assertHas(await peer.refused('update_embedding_configuration', at(1, { mode: 'automatic' }), 'EMBEDDING_CONFIGURATION_CONFLICT'), { details: { current_version: 2 } });
  await peer.refused('remove_embedding_configuration', at(2, { delete_managed_output: true }), 'EMBEDDING_CONFIGURATION_CONFLICT');

  assert.equal((await peer.confirmed('remove_embedding_configuration', at(2, { delete_managed_output: false }))).status, 'removed');
  assert.deepEqual(idsOf(await agent.search('removed', 'apple')), [1]);
  await agent.drop('removed');
  const { managed_table: table } = await peer.confirmed('remove_embedding_configuration', at(3, { delete_managed_output: true }));
  const left = `SELECT to_regclass('polygres_embeddings.${table}') AS output, (SELECT count(*)::int FROM pg_trigger WHERE tgrelid = 'removed'::regclass) AS triggers, body FROM removed`;
  assert.deepEqual(await home.sql(left), [{ output: null, triggers: 0, body: 'apple' }]);
  assert.ok((await peer.call('list_embedding_configurations')).configurations.every((each) => each.id !== id));
});

test('writes that race with embedding leave exactly the last text searchable', async () => {
  await createNotes(home, 'busy', range(50).map((n) => `apple ${n}`));
  const id = await agent.index('busy', 'mock');
  await Promise.all(range(3).map(async (writer) => {
    for (const step of range(25)) {
      const row = ((step * 7) % 20) * 3 + writer;
      await home.sql(step % 5 === 0 ? `DELETE FROM busy WHERE id = ${row}` : `INSERT INTO busy VALUES (${row}, 'boat ${step}') ON CONFLICT (id) DO UPDATE SET body = excluded.body`);
    }
  }));
  await agent.reach(id);
  const { results } = await agent.search('busy', 'cloud', { limit: 100 });
  const found = results.map(({ source, properties }) => ({ id: Number(source.id), body: properties.content })).sort((a, b) => a.id - b.id);
  assert.deepEqual(found, await home.sql('SELECT id, body FROM busy ORDER BY id'));
  const boats = found.filter(({ body }) => body.startsWith('boat')).length;
  await until('the words have caught up', async () => (await agent.words('busy', 'boat', 100)).results.length === boats);
});
