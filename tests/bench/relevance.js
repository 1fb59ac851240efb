// How good searches are on two public test collections, and how fast a query is embedded.
// Usage: ./dev bench relevance [scifact | cranfield]
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { Agent, keysOf } from '../context/support.js';
import { build, data } from '../support/basics.js';
import { prepareEmptyHome } from './load.js';
import { machine, median, report } from './report.js';

const targets = { scifact: { dense: 0.64, lexical: 0.68, hybrid: 0.71 }, cranfield: { hybrid: 0.42 } };
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(targets);
const home = prepareEmptyHome();
const server = await home.serve();
const agent = new Agent(server.inProject());
const lanes = {
  dense: (collection, text) => agent.search(collection, text),
  lexical: (collection, text) => agent.words(collection, text),
  hybrid: (collection, query) => agent.peer.call('context_text_hybrid_search', { collection, query }),
};

const discount = (gains) => gains.slice(0, 10).reduce((sum, gain, i) => sum + gain / Math.log2(i + 2), 0);

/** Indexes title and text as one column, and returns the queries with their judgments. */
async function prepare(name) {
  for (const part of ['corpus', 'queries', 'qrels']) home.say('import', path.join(data, name, `${part}.csv`), '--table', `${name}_${part}`);
  await home.sql(`CREATE TABLE ${name} AS SELECT id, concat_ws(' ', title, text) AS text FROM ${name}_corpus; ALTER TABLE ${name} ADD PRIMARY KEY (id)`);
  const start = performance.now();
  const { status, stdout, stderr } = await home.spawn(['index', name, '--text', 'text', '--json']).ended;
  assert.equal(status, 0, stderr);
  const { progress } = JSON.parse(stdout).configuration;
  console.log(`${name}: ${progress.embedded_rows} rows of ${progress.input_tokens} tokens indexed in ${((performance.now() - start) / 1000).toFixed(0)} s`);
  return home.sql(`SELECT q.text, jsonb_object_agg(doc_id, relevance) AS gains FROM ${name}_queries AS q
                   JOIN ${name}_qrels ON query_id = q.id AND relevance::int > 0 GROUP BY q.id, q.text ORDER BY q.id`);
}

async function judge(name, lane, queries) {
  const times = [];
  let sum = 0;
  for (const { text, gains } of queries) {
    const start = performance.now();
    const keys = keysOf(await lanes[lane](name, text));
    times.push(performance.now() - start);
    assert.equal(new Set(keys).size, keys.length);
    sum += discount(keys.map((key) => Number(gains[key] ?? 0))) / discount(Object.values(gains).map(Number).sort((a, b) => b - a));
  }
  const [score, target] = [sum / queries.length, targets[name][lane]];
  const text = `nDCG@10, ${name}, ${lane}: ${score.toFixed(3)} over ${queries.length} queries of ${median(times).toFixed(1)} ms`;
  if (target) report(`${text} (at least ${target})`, score >= target);
  else console.log(`       ${text}`);
}

function compareEncoders(queries) {
  const [{ folder }] = home.json('model', 'list').models;
  const input = queries.slice(0, 51).map(({ text }) => `${text.replaceAll('\n', ' ')}\n`).join('');
  const { stdout } = spawnSync(path.join(build, 'tests/bench/encoder'), [folder], { input, encoding: 'utf8' });
  const rows = stdout.trim().split('\n').map((line) => line.split(' ').map(Number));
  const [ratio, cosine] = [median(rows.map(([fast, plain]) => plain / fast)), Math.min(...rows.map((row) => row[2]))];
  report(`a query's embedding: ${(median(rows.map(([fast]) => fast)) / 1000).toFixed(1)} ms, ${ratio.toFixed(1)} times as fast as plain loops (at least 5)`, ratio >= 5);
  report(`its least cosine to theirs: ${cosine.toFixed(6)} (at least 0.999)`, cosine >= 0.999);
}

console.log(machine);
for (const name of names) {
  const queries = await prepare(name);
  for (const lane of Object.keys(lanes)) await judge(name, lane, queries);
  if (name === names.at(-1)) compareEncoders(queries);
}
await server.stop();
