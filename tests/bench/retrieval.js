// Searches at size: recall and latency beside pgvector alone, and BM25 beside ts_rank.
// Usage: ./dev bench retrieval [VECTORS [DOCUMENTS]]
import assert from 'node:assert/strict';
import path from 'node:path';
import { Agent, define, idsOf, where } from '../context/support.js';
import { data, range } from '../support/basics.js';
import { connect } from '../support/postgres.js';
import { keepAlive, time } from './client.js';
import { prepareEmptyHome } from './load.js';
import { machine, median, noteCost, report } from './report.js';

const [vectorCount = 100_000, documentCount = 200_000] = process.argv.slice(2).map(Number);
const [DIMENSIONS, CLUSTERS, QUERIES, NOISE] = [384, 100, 100, 1];
const home = prepareEmptyHome();
const server = await home.serve();
const agent = new Agent(server.inProject());
const client = await connect(home.url);
const { post, close } = keepAlive(agent.peer.url, home.token);

let seed = 1;
const uniform = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
const centres = range(CLUSTERS).map(() => range(DIMENSIONS).map(normal));
const draw = () => centres[Math.floor(uniform() * CLUSTERS)].map((middle) => Number((middle + NOISE * normal()).toFixed(4)));

async function prepareVectors() {
  await client.query(`CREATE TABLE points (id int PRIMARY KEY, share int NOT NULL, embedding vector(${DIMENSIONS}) NOT NULL)`);
  for (let first = 0; first < vectorCount; first += 1000) {
    const rows = range(1000, first).map((id) => ({ id, share: id % 1000, embedding: JSON.stringify(draw()) }));
    await client.query('INSERT INTO points SELECT * FROM json_populate_recordset(NULL::points, $1)', [JSON.stringify(rows)]);
  }
  await client.query('CREATE INDEX ON points (share)');
  const spent = await time(() => agent.create(define('points', { dimensions: DIMENSIONS, metric: 'cosine', filter_columns: ['share'], result_columns: ['share'] })));
  await client.query('VACUUM ANALYZE');
  noteCost('ms to index the vectors', spent, 'sorting');
  console.log(`${vectorCount} vectors in ${CLUSTERS} clusters, indexed in ${(spent / 1000).toFixed(0)} s`);
}

async function measureRecall(queries, share) {
  const times = [];
  let found = 0;
  for (const embedding of queries) {
    const { rows } = await client.query('SELECT id FROM points WHERE share < $2 ORDER BY (embedding <=> $1) + 0 LIMIT 10', [JSON.stringify(embedding), share]);
    const filter = share < 1000 ? where('share', { range: { lt: share } }) : undefined;
    let ids;
    times.push(await time(async () => (ids = idsOf(await post('context_search', { collection: 'points', embedding, filter })))));
    assert.equal(ids.length, rows.length);
    found += rows.filter(({ id }) => ids.includes(id)).length / rows.length;
  }
  const recall = found / queries.length;
  report(`recall@10 among ${share / 10}% of the rows: ${recall.toFixed(3)}, in ${median(times).toFixed(1)} ms (at least 0.95)`, recall >= 0.95);
}

/** The sides take turns, half the list apart, so that neither finds its pages left in the cache. */
async function alternate(queries, sides) {
  const samples = sides.map(() => []);
  for (const i of queries.keys()) {
    for (const side of [0, 1]) samples[side].push(await time(() => sides[side](queries[(i + (side * queries.length) / 2) % queries.length])));
  }
  return samples.map(median);
}

async function measureLatency() {
  await client.query('SET hnsw.ef_search = 128; SET hnsw.iterative_scan = relaxed_order');
  const text = 'SELECT id, share, embedding <=> $1 AS distance FROM points ORDER BY 3 LIMIT 10';
  const [ours, bare] = await alternate(range(20 * QUERIES).map(draw), [
    async (embedding) => assert.equal((await post('context_search', { collection: 'points', embedding })).results.length, 10),
    (embedding) => client.query({ name: 'nearest', text, values: [JSON.stringify(embedding)] }),
  ]);
  noteCost('ms for context_search', ours, 'logarithmic');
  const most = 1.3 * bare + 0.5;
  report(`context_search: ${ours.toFixed(2)} ms against ${bare.toFixed(2)} straight to pgvector (at most ${most.toFixed(2)})`, ours <= most);
}

/** Documents of three sentences each, drawn from SciFact's. */
async function prepareDocuments() {
  for (const part of ['corpus', 'queries']) home.say('import', path.join(data, 'scifact', `${part}.csv`), '--table', part);
  await client.query(`
    SELECT setseed(0.5);
    CREATE TABLE sentences AS SELECT row_number() OVER () AS number, sentence FROM corpus, string_to_table(text, '. ') AS sentence;
    CREATE TABLE documents AS
    SELECT id, string_agg(sentence, '. ') AS body, '[1,0]'::vector(2) AS embedding
    FROM (SELECT id, ceil(random() * (SELECT count(*) FROM sentences)) AS number FROM generate_series(1, ${documentCount}) AS id, generate_series(1, 3)) AS draws
    JOIN sentences USING (number) GROUP BY id;
    ALTER TABLE documents ADD PRIMARY KEY (id);
    CREATE TABLE ranked AS SELECT id, to_tsvector('english', body) AS words FROM documents;
    CREATE INDEX ON ranked USING gin (words)`);
  const spent = await time(() => agent.create(define('documents', { text_column: 'body', index_kind: 'none' })));
  await client.query('VACUUM ANALYZE');
  noteCost('ms to index the words', spent, 'sorting');
  console.log(`${documentCount} documents, indexed in ${(spent / 1000).toFixed(0)} s`);
}

async function measureWords() {
  const { rows } = await client.query("SELECT text, replace(plainto_tsquery('english', text)::text, '&', '|') AS terms FROM queries ORDER BY id LIMIT $1", [QUERIES]);
  const [ours, theirs] = await alternate(rows, [
    async ({ text }) => assert.equal((await post('search_full_text', { collection: 'documents', plan: { kind: 'full_text', text_query: text } })).results.length, 10),
    ({ terms }) => client.query('SELECT id FROM ranked WHERE words @@ $1::tsquery ORDER BY ts_rank(words, $1::tsquery) DESC LIMIT 10', [terms]),
  ]);
  noteCost('ms for BM25', ours, 'linear');
  report(`BM25: ${ours.toFixed(1)} ms, ${(theirs / ours).toFixed(1)} times as fast as ts_rank's ${theirs.toFixed(1)} (at least 5)`, theirs / ours >= 5);
}

console.log(machine);
await prepareVectors();
const queries = range(QUERIES).map(draw);
for (const share of [1000, 1, 10, 100, 500]) await measureRecall(queries, share);
await measureLatency();
await prepareDocuments();
await measureWords();
noteCost('MB', server.memory('VmHWM'), 'constant');
await client.end();
close();
await server.stop();
