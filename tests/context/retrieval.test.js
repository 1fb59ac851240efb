// What each kind of search finds, against figures that are worked out here.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { assertHas, range, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { modern, MODERN } from '../support/peers.js';
import { Agent, assertNear, define, idsOf, where } from './support.js';

const home = Home.ready();
const server = await home.serve();
const agent = new Agent(server.inProject());
const { peer } = agent;
after(() => server.stop());

await home.sql(`
  CREATE TABLE line (id int PRIMARY KEY, embedding vector(2), grp int);
  INSERT INTO line SELECT n, ARRAY[n, 0], n % 10 FROM generate_series(1, 5000) AS n;
  CREATE TABLE pets (id int PRIMARY KEY, embedding vector(2), body text, kind text, tags jsonb);
  INSERT INTO pets VALUES (1, '[1,0]', 'The cat sat', 'cat', '{"age": 1}'), (2, '[2,0]', 'cats chasing cats and dogs', 'cat', '{"age": "1"}'),
    (3, '[3,0]', 'a dog runs', 'dog', '{"age": 5}'), (4, '[4,0]', 'running birds', NULL, '{}'), (5, '[9,0]', NULL, 'dog', NULL)`);
await agent.create(define('line', { filter_columns: ['grp', 'id'] }));
await agent.create(define('pets', { text_column: 'body', filter_columns: ['kind'], jsonb_filter_paths: [{ key: 'age', column: 'tags', path: ['age'] }] }));

const scores = ({ results }) => results.map(({ score }) => score);
const onPets = (tool, args) => peer.call(tool, { collection: 'pets', ...args });

async function countIndexScans(table) {
  const [{ scans }] = await home.sql(`SELECT sum(idx_scan)::int AS scans FROM pg_stat_user_indexes WHERE relname = '${table}' AND indexrelname LIKE 'howdah_context%'`);
  return scans;
}

test('a search gives as many rows as asked for, whatever the filter keeps', async () => {
  const near = async (more) => idsOf(await agent.search('line', [0, 0], more));
  assert.deepEqual(await near({ filter: where('grp', { match: 7 }) }), range(10).map((n) => 10 * n + 7));
  assert.deepEqual(await near({ limit: 100 }), range(100, 1));
  assert.deepEqual(await near({ limit: 1000 }), range(1000, 1));
  assert.deepEqual(await near({ filter: where('id', { range: { gt: 1500 } }) }), range(10, 1501));
  assert.deepEqual(await near({ filter: where('id', { match: { any: [4999, 12] } }) }), [12, 4999]);
});

test('a filter that keeps only rows from afar still finds the nearest of them', async () => {
  await home.sql(`SELECT setseed(0); CREATE TABLE clusters AS SELECT id, id % 10 AS cluster, (SELECT array_agg(random() + 5 * (n % 10 = id % 10)::int)
                  FROM generate_series(1, 60) AS n)::vector(60) AS embedding FROM generate_series(1, 6000) AS id; ALTER TABLE clusters ADD PRIMARY KEY (id)`);
  await agent.create(define('clusters', { dimensions: 60, filter_columns: ['cluster'] }));
  for (const { embedding } of await home.sql('SELECT embedding::real[] FROM clusters WHERE cluster = 0 LIMIT 5')) {
    const exact = await home.sql('SELECT id FROM clusters WHERE cluster > 2 ORDER BY (embedding <-> $1) + 0 LIMIT 10', [JSON.stringify(embedding)]);
    assert.deepEqual(idsOf(await agent.search('clusters', embedding, { filter: where('cluster', { range: { gt: 2 } }) })), exact.map(({ id }) => id));
  }
});

test('a collection that another process has changed or replaced is never searched as it was', async () => {
  const other = new Agent(home.stdio(['--project', home.project]));
  const first = async () => (await agent.search('shifting', [0, 0])).results[0];
  await other.create(define('pets', { name: 'shifting', result_columns: ['body'] }));
  for (const properties of [{ body: 'The cat sat' }, { kind: 'cat' }, {}]) {
    await other.operate('update_context_collection', { collection: 'shifting', result_columns: Object.keys(properties) });
    assert.deepEqual([(await first()).properties, (await first()).properties], [properties, properties]);
  }
  await other.drop('shifting');
  await peer.refused('context_search', { collection: 'shifting', embedding: [0, 0] }, 'CONTEXT_COLLECTION_NOT_FOUND');
  await other.create(define('line', { name: 'shifting', index_kind: 'none' }));
  assert.equal((await first()).source.table, 'line');
  await other.peer.close();
});

test('vectors too wide for a plain index get one over halves, which searches use', async () => {
  await home.sql(`CREATE TABLE wide (id int PRIMARY KEY, embedding vector(2560));
                  INSERT INTO wide SELECT n, n::real || array_fill(0::real, ARRAY[2559]) FROM generate_series(1, 1200) AS n`);
  await agent.create(define('wide', { dimensions: 2560 }));
  const reader = home.stdio(['--project', home.project]);
  const found = await new Agent(reader).search('wide', [7.25, ...Array(2559).fill(0)], { limit: 2 });
  await reader.close();
  assert.deepEqual([idsOf(found), scores(found)], [[7, 8], [0.25, 0.75]]);
  await until('the scan is counted', () => countIndexScans('wide'));

  await home.sql('CREATE TABLE widest (id int PRIMARY KEY, embedding vector(10000)); INSERT INTO widest VALUES (1, array_fill(1, ARRAY[10000]))');
  await agent.create(define('widest', { dimensions: 10000 }));
  assertNear(scores(await agent.search('widest', Array(10000).fill(0))), Math.sqrt(10000));
  await peer.refused('check_context_recall', { collection: 'widest', embedding: Array(10000).fill(0) }, 'CONTEXT_RECALL_UNAVAILABLE');
});

test("bad queries get the contract's codes", async () => {
  await agent.create(define('pets', { name: 'angles', metric: 'cosine' }));
  for (const [args, code] of [
    [{ embedding: [1, 2, 3] }, 'CONTEXT_EMBEDDING_INVALID'],
    [{ embedding: [] }, 'CONTEXT_EMBEDDING_INVALID'],
    [{ embedding: [1, NaN] }, 'CONTEXT_EMBEDDING_INVALID'],
    [{ embedding: [1, 'NaN'] }, 'CONTEXT_EMBEDDING_INVALID'],
    [{ embedding: [1, 1e39] }, 'CONTEXT_EMBEDDING_INVALID'],
    [{ collection: 'angles', embedding: [0, 0] }, 'CONTEXT_COSINE_ZERO_VECTOR'],
    [{ embedding: [1, 0], filter: where('body', { match: 'x' }) }, 'CONTEXT_FILTER_INVALID'],
    [{ embedding: [1, 0], filter: where('kind', { like: 'x' }) }, 'CONTEXT_FILTER_INVALID'],
    [{ embedding: [1, 0], filter: { maybe: [] } }, 'CONTEXT_FILTER_INVALID'],
    [{ collection: 'line', embedding: [1, 0], filter: where('grp', { match: 'seven' }) }, 'CONTEXT_FILTER_INVALID'],
    [{ text: 'cat' }, 'EMBEDDING_SEARCH_NOT_READY'],
    [{ text: 'cat', embedding: [1, 0] }, 'CONTEXT_REQUEST_INVALID'],
    [{}, 'CONTEXT_REQUEST_INVALID'],
  ]) {
    await peer.refused('context_search', { collection: 'pets', ...args }, code);
  }
  const message = JSON.stringify(modern('tools/call', { name: 'context_search', arguments: { collection: 'pets', embedding: [1, 77] } }));
  const send = async (number) => (await peer.post(message.replace('77]', `${number}]`), { 'mcp-protocol-version': MODERN, 'mcp-method': 'tools/call', 'mcp-name': 'context_search' })).body.result;
  assert.match((await send('1e999')).content[0].text, /CONTEXT_EMBEDDING_INVALID/);
  assert.deepEqual(idsOf((await send('1e-999')).structuredContent), [1, 2, 3, 4, 5]);
});

test('facets and groups count the elements of arrays, as filters match them', async () => {
  await home.sql(`CREATE TABLE tagged (id int PRIMARY KEY, embedding vector(2), active jsonb, labels text[], facts json, at timestamp);
    INSERT INTO tagged VALUES (1, '[1,0]', '["faq", "api", "faq"]', '{faq,api,faq}', '{"tags": ["faq", "api", null]}', '2031-03-31 15:00'),
                              (2, '[2,0]', '"faq"', '{faq,NULL}', '{"tags": "faq"}', '2031-04-01'), (3, '[3,0]', '[]', '{}', '{}', NULL)`);
  const collection = 'tagged';
  await agent.create(define(collection, { result_columns: ['id'], filter_columns: ['active', 'labels', 'at'], jsonb_filter_paths: [{ key: 'tags', column: 'facts', path: ['tags'] }] }));
  for (const field of ['active', 'labels', 'tags']) {
    const { facets } = await peer.call('get_context_facets', { collection, field });
    assert.deepEqual(facets, [{ value: 'faq', count: 2 }, { value: 'api', count: 1 }], field);
    for (const { value, count } of facets) assert.equal(await agent.count(collection, where(field, { match: value })), count);
    const { results } = await peer.call('group_context_results', { collection, embedding: [0, 0], group_by: field, group_limit: 2 });
    assert.deepEqual(results.map((hit) => [hit.properties.id, hit.group_value, hit.group_rank]), [[1, 'api', 1], [1, 'faq', 1], [2, 'faq', 2]]);
  }
  assert.deepEqual(idsOf(await agent.search(collection, [0, 0], { filter: where('at', { range: { lte: '2031-03-31' } }) })), [1]);
});

test('searches, counts and plans take contains and starts_with, and nulls for what is absent', async () => {
  const found = async (filter) => idsOf(await agent.search('pets', [0, 0], { filter }));
  assert.deepEqual(await found(where('kind', { contains: 'OG', match: null })), [3, 5]);
  assert.deepEqual(await found({ must_not: [{ key: 'kind', starts_with: 'C' }], must: [] }), [3, 4, 5]);
  assert.equal(await agent.count('pets', where('age', { starts_with: '1' })), 1);
  const planned = async (filter) => idsOf(await agent.plan('pets', { kind: 'nearest', vector: [0, 0], limit: 3, filter }));
  assert.deepEqual(await planned({ should: [{ key: 'kind', range: null, starts_with: 'D' }], must: null }), [3, 5]);
  assert.deepEqual(await planned({ must: [], should: null }), [1, 2, 3]);
  const words = { kind: 'full_text', text_query: 'cat', filter: where('kind', { contains: 'c' }) };
  const { message, hint } = await peer.refused('search_full_text', { collection: 'pets', plan: words }, 'CONTEXT_REQUEST_INVALID');
  assert.match(`${message} ${hint}`, /"filter".*full_text.*: text_query text_column limit\./);
});

test('counts, facets and groups', async () => {
  assert.deepEqual([await agent.count('pets'), await agent.count('pets', where('age', { match: 1 })), await agent.count('pets', where('age', { is_null: true }))], [5, 1, 2]);
  assert.deepEqual((await onPets('get_context_facets', { field: 'age' })).facets, [{ value: '1', count: 2 }, { value: '5', count: 1 }]);
  assert.deepEqual((await onPets('get_context_facets', { field: 'kind', limit: 1, filter: where('age', { is_null: true }) })).facets, [{ value: 'dog', count: 1 }]);
  const { results } = await onPets('group_context_results', { embedding: [0, 0], group_by: 'kind' });
  assert.deepEqual(results.map((hit) => [hit.source.id, hit.group_value, hit.group_rank]), [['1', 'cat', 1], ['3', 'dog', 1]]);
  assert.deepEqual(idsOf(await onPets('group_context_results', { embedding: [9, 0], group_by: 'kind', group_limit: 2, limit: 3 })), [5, 3, 2]);
  await peer.refused('get_context_facets', { collection: 'pets', field: 'body' }, 'CONTEXT_FILTER_INVALID');
});

test('examples lead to what is like them, or unlike', async () => {
  const liked = await onPets('recommend_context_records', { positive_point_ids: [3, 5], negative_point_ids: [1] });
  assert.deepEqual(liked.results, [{ point_id: 4, source_key: '4', score: 1 }, { point_id: 2, source_key: '2', score: 3 }]);
  assert.deepEqual(idsOf(await onPets('recommend_context_records', { positive_vectors: [[2, 0], [3, 0]], limit: 3 })), [2, 3, 1]);
  assert.deepEqual(idsOf(await onPets('explore_context_records', { context_point_ids: [1, 2] })), [5, 4, 3]);
  await peer.refused('recommend_context_records', { collection: 'pets', positive_point_ids: [99] }, 'CONTEXT_POINT_KEY_INVALID');
  await peer.refused('recommend_context_records', { collection: 'pets', positive_vectors: [[1]] }, 'CONTEXT_EMBEDDING_INVALID');
  await peer.refused('recommend_context_records', { collection: 'pets' }, 'CONTEXT_REQUEST_INVALID');
});

test('the recall check can pass and fail, and a search is explained', async () => {
  const check = (collection, embedding, more) => peer.call('check_context_recall', { collection, embedding, ...more });
  assertHas(await check('line', [0, 0]), { exact_count: 10, intersection_count: 10, recall: 1, status: 'passing' });
  assertHas(await check('line', [0, 0], { filter: where('grp', { match: 11 }) }), { exact_count: 0, recall: 1, status: 'empty_exact' });

  await home.sql(`SELECT setseed(0); CREATE TABLE noise AS SELECT id, (SELECT array_agg(random()) FROM generate_series(1, 200) WHERE id > 0)::vector(200) AS embedding
                  FROM generate_series(1, 6000) AS id; ALTER TABLE noise ADD PRIMARY KEY (id);
                  CREATE INDEX poor ON noise USING hnsw (embedding vector_l2_ops) WITH (m = 2, ef_construction = 4)`);
  await agent.create(define('noise', { dimensions: 200 }));
  assert.equal((await check('noise', range(200).map((n) => n % 2), { limit: 50 })).status, 'failing');

  const { rows } = await onPets('explain_context_query', { text_column: 'body' });
  assert.deepEqual(rows.map((row) => [row.stage, row.status, row.estimated_candidates]), [['source', 'Ready', 5], ['dense', 'Policy', 5], ['full_text', 'Ready', 4], ['fusion', 'Ready', 5]]);
});

function bm25(documents, terms) {
  const mean = documents.flat().length / documents.length;
  return documents.map((words) => terms.reduce((sum, term) => {
    const [count, holders] = [words.filter((word) => word === term).length, documents.filter((each) => each.includes(term)).length];
    return sum + (Math.log(1 + (documents.length - holders + 0.5) / (holders + 0.5)) * count * 2.2) / (count + 1.2 * (0.25 + (0.75 * words.length) / mean));
  }, 0)).filter(Boolean).sort((a, b) => b - a);
}

test('words are stemmed and scored by BM25, and any of them may match', async () => {
  const found = await agent.words('pets', "Is the cat running? ' & | !");
  assert.deepEqual(idsOf(found), [2, 1, 3, 4]);
  assertNear(scores(found), bm25([['cat', 'sat'], ['cat', 'chase', 'cat', 'dog'], ['dog', 'run'], ['run', 'bird']], ['cat', 'run']));
  assert.deepEqual([idsOf(await agent.words('pets', 'the')), idsOf(await agent.words('pets', ''))], [[], []]);
});

test('the index of words stays right through changes, and has a language', async () => {
  await home.sql("CREATE TABLE haus (id int PRIMARY KEY, embedding vector(2), body text); INSERT INTO haus SELECT n, '[1,0]', 'Häuser ' || n FROM generate_series(1, 1500) AS n");
  await agent.create(define('haus', { text_column: 'body', index_kind: 'none' }));
  assert.deepEqual(idsOf(await agent.words('haus', 'Haus')), []);
  await agent.operate('update_context_collection', { collection: 'haus', language: 'german' });
  assert.deepEqual(idsOf(await agent.words('haus', 'Haus 77', 2)), [77, 1]);

  const caughtUp = () => until('it has caught up', async () => (await peer.call('get_context_point_status', { collection: 'haus' })).status === 'current');
  await home.sql("UPDATE haus SET body = 'Boot' WHERE id = 77");
  assert.deepEqual(idsOf(await agent.words('haus', '77')), []);
  await caughtUp();
  assert.deepEqual(idsOf(await agent.words('haus', 'Boote')), [77]);
  for (const last of [1400, 2]) {
    await home.sql(`DELETE FROM haus WHERE id > ${last} AND id <> 77`);
    await caughtUp();
    const left = (await home.sql('SELECT id FROM haus')).map(({ id }) => (id === 77 ? ['boot'] : ['haus', String(id)]));
    assertNear(scores(await agent.words('haus', 'Haus Boot', 3)), bm25(left, ['haus', 'boot']).slice(0, 3));
  }
});

test('a hybrid search adds up reciprocal ranks', async () => {
  const args = { collection: 'pets', query: 'dogs', embedding: [0, 0], limit: 3 };
  const fused = await peer.call('context_text_hybrid_search', args);
  assertHas(fused, { mode: 'text_hybrid', collection: { name: 'pets' } });
  assertHas(fused.results[0], { rank: 1, score_kind: 'rrf', rrf_k: 60 });
  assert.deepEqual(idsOf(fused), [3, 2, 1]);
  assertNear(scores(fused), [1 / 63 + 1 / 61, 2 / 62, 1 / 61]);
  assert.deepEqual(await peer.call('hybrid_search', { mode: 'text_hybrid', text_hybrid: args }), fused);
  assert.equal((await peer.refused('hybrid_search', { mode: 'joint', text_hybrid: args }, 'MCP_VALIDATION_ERROR')).variant, 'provide_exactly_the_payload_matching_mode');
  await peer.refused('hybrid_search', { mode: 'joint', joint: args }, 'CONTEXT_GRAPH_NOT_READY');
});

const nearest = { kind: 'nearest', vector: [0, 0], limit: 3 };
const dogs = { kind: 'full_text', text_query: 'dogs', text_column: 'body', limit: 3 };

test('each kind of node in a plan', async () => {
  for (const [plan, ids, expected] of [
    [{ ...nearest, filter: where('kind', { match: 'dog' }) }, [3, 5], [3, 9]],
    [{ kind: 'lookup', point_ids: [4, 2, 99] }, [2, 4], [1, 1]],
    [{ kind: 'recommend', positive_point_ids: [4], negative_point_ids: [], limit: 1 }, [3], [1]],
    [{ kind: 'discover', context_point_ids: [4], limit: 2 }, [5, 1], [5, 3]],
    [{ kind: 'weight', weight: 2, branch: nearest }, [1, 2, 3], [2, 4, 6]],
    [{ kind: 'score_threshold', min_score: 2, max_score: 3, branch: nearest }, [2, 3], [2, 3]],
    [{ kind: 'rerank', limit: 2, branch: { kind: 'formula', formula: '($score + 1) * 2 - -score / 4', branch: nearest } }, [3, 2], [8.75, 6.5]],
    [{ kind: 'prefetch', branches: [nearest, dogs] }, [3, 2, 1], [1 / 63 + 1 / 61, 2 / 62, 1 / 61]],
    [{ kind: 'prefetch', branches: [{ kind: 'weight', weight: 3, branch: nearest }, dogs] }, [1, 2, 3], [0.75, 0.375, 0.25]],
  ]) {
    const found = await agent.plan('pets', plan);
    assert.deepEqual(idsOf(found), ids, plan.kind);
    assertNear(scores(found), expected);
  }
});

test('a bad plan is refused with its place', async () => {
  for (const [plan, code, field] of [
    [{ kind: 'magic' }, 'REQUEST_INVALID', 'plan'],
    [{ kind: 'prefetch', branches: [nearest, { kind: 'full_text' }] }, 'REQUEST_INVALID', 'plan.branches.1.text_query'],
    [{ kind: 'prefetch', branches: [] }, 'REQUEST_INVALID', 'plan.branches'],
    [{ ...nearest, colour: 1 }, 'REQUEST_INVALID', 'plan'],
    [{ kind: 'lookup', point_ids: ['1; --'] }, 'REQUEST_INVALID', 'plan.point_ids'],
    [{ kind: 'formula', formula: 'exit(1)', branch: nearest }, 'REQUEST_INVALID', 'plan.formula'],
    [{ kind: 'formula', formula: '1 / (score - 1)', branch: nearest }, 'REQUEST_INVALID', 'plan'],
    [{ kind: 'weight', weight: -1, branch: nearest }, 'RANKING_WEIGHTS_INVALID', 'plan.weight'],
    [{ kind: 'prefetch', branches: [{ kind: 'weight', weight: 0, branch: nearest }] }, 'RANKING_WEIGHTS_INVALID'],
    [{ ...nearest, limit: 1001 }, 'LIMIT_EXCEEDED', 'limit'],
    [{ ...nearest, vector: 'x' }, 'EMBEDDING_INVALID', 'embedding'],
    [{ ...dogs, text_column: 'kind' }, 'TEXT_COLUMN_INVALID', 'text_column'],
    [{ kind: 'sparse_nearest' }, 'CAPABILITY_UNAVAILABLE', 'plan'],
  ]) {
    assert.equal((await peer.refused('search_full_text', { collection: 'pets', plan }, `CONTEXT_${code}`)).details?.field, field);
  }
});

test('a thousand hits with long text all fit, shortened', async () => {
  await home.sql("CREATE TABLE essays (id int PRIMARY KEY, embedding vector(2), body text); INSERT INTO essays SELECT n, ARRAY[n, 0], repeat('\"é', 5000) FROM generate_series(1, 1000) AS n");
  await agent.create(define('essays', { result_columns: ['id', 'body'], index_kind: 'none' }));
  const { results } = await agent.search('essays', [0, 0], { limit: 1000 });
  assert.deepEqual(results.map((hit) => hit.properties.id), range(1000, 1));
  assert.match(results[999].properties.body.$truncated, /^"é/);
});

test('JSON that is too deep for a hit comes as its text', async () => {
  const deep = '[[[[[[[[1]]]]]]]]';
  await home.sql(`CREATE TABLE nested (id int PRIMARY KEY, embedding vector(2), tags jsonb); INSERT INTO nested VALUES (1, '[1,1]', '${deep}')`);
  await agent.create(define('nested', { result_columns: ['tags'] }));
  assert.deepEqual((await agent.search('nested', [0, 0])).results[0].properties, { tags: { $json: deep } });
});
