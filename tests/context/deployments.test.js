// The built-in model from the command line, and deployments that lack, mask or limit something.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { afterEach, test } from 'node:test';
import { assertHas, makeFolder, until } from '../support/basics.js';
import { ALL_FEATURES, Home } from '../support/home.js';
import { Postgres } from '../support/postgres.js';
import { Agent, assertNear, define, idsOf, keyed, keysOf, where } from './support.js';

const MODEL = 'all-MiniLM-L6-v2';
const home = Home.ready();
const corpus = path.join(makeFolder(), 'corpus.csv');
fs.writeFileSync(corpus, `id,topic,text
1,food,Knead the dough and let it rise before baking
2,cars,The engine will not start when the battery is flat
3,health,A physician prescribed antibiotics for the infection
4,food,Crème brûlée has a crust of burnt sugar
5,none,
`);
home.say('import', corpus, '--project', 'default', '--table', 'docs');
const postgres = await Postgres.create();
const running = [];
// A server that stayed could take up a later test's embedding, without having its model.
afterEach(() => Promise.all(running.splice(0).map((server) => server.stop())));

async function serve(env) {
  running.push(await home.serve([], { env }));
  return new Agent(running.at(-1).inProject());
}

function copyModel() {
  const folder = path.join(makeFolder(), 'mine');
  fs.cpSync(process.env.HOWDAH_TEST_MODEL, folder, { recursive: true });
  return folder;
}

test('import and index are all that it takes to ask questions', async () => {
  const index = ['index', 'docs', '--project', 'default', '--text', 'text', '--name', 'docs'];
  assert.equal(home.say(...index), 'Rows in the collection docs: 4. Not embedded: 0.');
  await home.sql("INSERT INTO docs VALUES (6, 'sky', 'Jupiter is the largest planet')");
  assertHas(home.json(...index, '--filter', 'topic', '--language', 'english').configuration.progress, { embedded_rows: 5, generated: 5 });

  const agent = await serve();
  const { results } = await agent.search('docs', 'My doctor gave me medicine');
  assertHas(results[0], { source: { table: 'docs', id: '3' }, properties: { source_record: { id: 3, topic: 'health' } } });
  assert.equal(idsOf(await agent.search('docs', 'how to make bread', { filter: where('topic', { match: 'food' }) }))[0], 1);
  assert.equal(idsOf(await agent.peer.call('context_text_hybrid_search', { collection: 'docs', query: 'Why does my car not start?' }))[0], 2);
  assertNear((await agent.search('docs', 'CREME BRULEE has a crust of burnt sugar')).results[0].score, 0);

  await home.sql("INSERT INTO docs VALUES (7, 'music', 'She plays the violin in an orchestra')");
  await until('the new row is found', async () => idsOf(await agent.search('docs', 'string instruments'))[0] === 7);
});

test('index names what is wrong with its arguments, and begins nothing', () => {
  for (const [args, complaint] of [
    [['docs'], /--text must name/],
    [['nothing', '--text', 'text'], /no table "nothing"/],
    [['docs', '--text', 'body', '--name', 'other'], /no column "body"/],
    [['docs', '--text', 'id', '--name', 'other'], /does not hold text/],
    [['docs', '--text', 'topic', '--name', 'docs'], /of that name/],
    [['docs', '--text', 'topic', '--name', 'other', '--model', 'none'], /no such model/],
    [['docs', '--text', 'topic', '--name', 'other', '--language', 'klingon'], /Choose one of: .*english/],
    [['docs', '--text', 'topic', '--name', 'other', '--filter', 'colour'], /no column "colour"/],
  ]) {
    assert.match(home.complaint(['index', ...args]), complaint);
  }
  assert.equal(home.json('call', 'list_embedding_configurations', '--project', 'default').configurations.length, 1);
});

test('index names the privilege that it needs', async () => {
  await home.sql('CREATE TABLE closed (id int PRIMARY KEY, body text); REVOKE SELECT ON closed FROM CURRENT_USER');
  assert.match(home.complaint(['index', 'closed', '--text', 'body']), /role may read no table "closed".*SELECT/s);
  await home.sql('DROP TABLE closed');
});

test('a table that was imported without a key can be indexed', async () => {
  fs.writeFileSync(corpus, 'Review Text\nGreat shoes\nGreat shoes\nAwful soup\n');
  home.say('import', corpus, '--table', 'Reviews');
  const [{ column }] = await home.sql(`SELECT attname AS column FROM pg_attribute WHERE attrelid = '"Reviews"'::regclass AND atttypid = 'text'::regtype`);
  assert.match(home.say('index', 'Reviews', '--text', column), /Reviews: 3\./);
});

test('a model is added from a folder, and a damaged one is a clear error', async () => {
  const env = { HOWDAH_CACHE: makeFolder() };
  const folder = copyModel();
  const weights = path.join(folder, 'model.safetensors');
  const whole = fs.readFileSync(weights);
  for (const [content, complaint] of [
    [whole.subarray(0, 1 << 20), /model.safetensors is damaged: .* beyond the end/],
    [Buffer.from('version https://git-lfs'), /model.safetensors is damaged: it has no header/],
    [Buffer.concat([whole.subarray(0, 1 << 20), Buffer.from([255, 255]), whole.subarray((1 << 20) + 2)]), /not a number/],
  ]) {
    fs.writeFileSync(weights, content);
    assert.match(home.complaint(['model', 'add', folder], { env }), complaint);
  }
  fs.writeFileSync(weights, whole);
  assert.equal(home.run(['model', 'add', folder], { env }).status, 0);
  const { stdout, stderr } = home.run(['index', 'docs', '--text', 'topic', '--name', 'topics', '--model', 'mine'], { env });
  assert.match(stdout, /topics: 7\./, stderr);

  whole[1 << 20] ^= 1;
  fs.writeFileSync(path.join(env.HOWDAH_CACHE, 'models/mine/model.safetensors'), whole);
  const { peer } = await serve(env);
  assert.match((await peer.refused('context_search', { collection: 'topics', text: 'x' }, 'EMBEDDING_MODEL_UNAVAILABLE')).message, /checksum has changed/);
});

test('without the model, the capabilities say how to get it, and vectors still serve', async () => {
  const agent = await serve({ HOWDAH_CACHE: makeFolder() });
  const capabilities = await agent.peer.call('get_context_capabilities');
  assertHas(capabilities, { dense_search: true, query_embedding_generation: false, query_embedding_generation_blocker: 'EMBEDDING_MODEL_UNAVAILABLE' });
  assert.match(capabilities.query_embedding_generation_blocker_message, new RegExp(`${MODEL}.*howdah setup`));
  await agent.peer.refused('context_search', { collection: 'docs', text: 'bread' }, 'EMBEDDING_MODEL_UNAVAILABLE');
  assert.equal((await agent.search('docs', Array(384).fill(1), { limit: 2 })).results.length, 2);
});

test('without pgvector they say so too, and it may then be put into any schema', async () => {
  await serve();
  const peer = running[0].inProject(home.attach('bare', await postgres.database('bare')));
  const capabilities = await peer.call('get_context_capabilities');
  assertHas(capabilities, { setup: false, dense_search_blocker: 'CONTEXT_CAPABILITY_UNAVAILABLE', runtime: { pgvector_installed: false } });
  assert.match(capabilities.setup_blocker_message, /CREATE EXTENSION vector/);
  await peer.refused('create_context_collection', keyed(define('k', { mode: 'add_column' })), 'CONTEXT_CAPABILITY_UNAVAILABLE');
  assert.match(home.complaint(['index', 'k', '--text', 'v', '--project', 'bare']), /lacks pgvector/);

  await postgres.sql("CREATE SCHEMA ext; CREATE EXTENSION vector SCHEMA ext; ALTER TABLE k ADD embedding ext.vector(2) DEFAULT '[0,1]'", 'bare');
  const agent = new Agent(peer);
  await agent.create(define('k'));
  assertNear((await agent.search('k', [1, 0])).results[0].score, Math.SQRT2);
  assert.equal((await peer.call('check_context_recall', { collection: 'k', embedding: [1, 0] })).recall, 1);
  home.say('index', 'k', '--text', 'v', '--name', 'words', '--project', 'bare');
  assert.deepEqual(keysOf(await agent.search('words', 'a number')), ['1']);
});

test('a database that is served without a store can be searched', async () => {
  const peer = home.stdioOn(home.url);
  assert.equal(idsOf(await new Agent(peer).search('docs', 'baking bread'))[0], 1);
  await peer.close();
});

test('a masked column is in no hit, and blocks what was built on it', async () => {
  home.configure(`[server]\nfeatures=${ALL_FEATURES}\n[masking]\ncolumns=public.docs.topic`);
  const agent = await serve();
  assert.deepEqual((await agent.search('docs', 'bread')).results[0].properties.source_record.topic, { $masked: true });
  await agent.peer.refused('context_search', { collection: 'docs', text: 'bread', filter: where('topic', { match: 'food' }) }, 'COLUMN_MASKED');
  await agent.peer.refused('get_context_facets', { collection: 'docs', field: 'topic' }, 'COLUMN_MASKED');
  await agent.peer.refused('context_search', { collection: 'topics', embedding: Array(384).fill(1) }, 'COLUMN_MASKED');
  await agent.peer.refused('search_full_text', { collection: 'topics', plan: { kind: 'full_text', text_query: 'food' } }, 'COLUMN_MASKED');
  await agent.peer.refused('preview_embeddings', await agent.settings('docs', MODEL, { source_text_column: 'topic' }), 'COLUMN_MASKED');
  for (const { managed_schema: schema, managed_table: table } of (await agent.peer.call('list_embedding_configurations')).configurations) {
    assert.equal((await agent.peer.attempt('read_table_rows', { schema_name: schema, table_name: table })).isError, true);
  }
  await agent.create({ ...(await agent.peer.call('get_embedding_context_handoff', { configuration_id: await agent.embed('docs', MODEL, { name: 'beside', source_text_column: 'text' }) })) });
  await until('it is searchable beside the mask', async () => (await agent.words('beside', 'dough')).results.length === 1);
});

test("points count against the project's capacity", async () => {
  const limited = Home.ready({ config: '[plan small]\ncontext_capacity=5\n[capacity]\nwarning_units=1\ngrace_units=1' });
  await limited.sql("CREATE TABLE line (id int PRIMARY KEY, embedding vector(2)); INSERT INTO line SELECT n, '[1,1]' FROM generate_series(1, 4) AS n");
  running.push(await limited.serve());
  const agent = new Agent(running.at(-1).inProject());
  await agent.create(define('line'));
  const { operation } = await agent.peer.confirmed('create_context_collection', keyed(define('line', { name: 'again' })));
  assert.equal((await agent.ended(operation)).error.code, 'CAPACITY_GRACE_CEILING_EXCEEDED');
  await agent.drop('line');
  await agent.operate('retry_operation', { operation_kind: 'context', operation_id: operation.id });
});

test('a bad model or allowance in the configuration stops the start', () => {
  for (const [config, complaint] of [
    ['[model a]\nurl=ftp://x\ndimensions=4', /url must begin with http/],
    ['[model a]\nurl=http://127.0.0.1/v1', /dimensions must be a whole number/],
    ['[model a]\nurl=http://127.0.0.1/v1\ndimensions=4\nkey=secret', /has key, but there is no such key/],
    ['[model a]\ndimensions=4', /no url/],
    ['[context]\nquery_allowance=1.5', /whole number from 0 to/],
    ['[context]\nallowance=1', /no key allowance/],
  ]) {
    assert.match(new Home({ config }).complaint(['model', 'list']), complaint);
  }
});
