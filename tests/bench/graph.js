// A graph of 2 million nodes and 5.8 million edges, beside SQL on the same tables with every index.
// Usage: ./dev bench graph [SCALE]
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { at, Graph, link, namesOf, table } from '../graph/support.js';
import { range } from '../support/basics.js';
import { connect } from '../support/postgres.js';
import { keepAlive, time } from './client.js';
import { prepareEmptyHome } from './load.js';
import { machine, median, noteCost, report, spread } from './report.js';

const NODES = 2_000_000 * Number(process.argv[2] ?? 1);
const COLUMNS = ['a', 'b', 'c'];
const home = prepareEmptyHome();
const server = await home.serve();
const graph = await Graph.create(home, server);
const client = await connect(graph.url);
const { post, close } = keepAlive(graph.peer.url, home.token);

let seed = 1;
const draw = () => Math.ceil(((seed = (seed * 48271) % 2147483647) / 2147483647) * NODES);

/** A row points at three others, or one in ten at two. The cube makes hubs, which the product scatters. */
async function prepare() {
  const target = `(floor(power(random(), 3) * ${NODES})::bigint * 1000003 % ${NODES} + 1)::int`;
  await client.query(`
    SELECT setseed(0.5);
    CREATE TABLE node AS SELECT id, ${target} AS a, ${target} AS b, CASE WHEN id % 10 > 0 THEN ${target} END AS c, 'Node ' || id AS name
    FROM generate_series(1, ${NODES}) AS id;
    ALTER TABLE node ADD PRIMARY KEY (id);
    ${COLUMNS.map((column) => `CREATE INDEX ON node (${column}) INCLUDE (id)`).join(';')}`);
  await client.query('VACUUM ANALYZE');
  await client.query("SET jit = off; SET work_mem = '256MB'");
  await graph.build([table('node')], COLUMNS.map((column) => link(`node.${column}`, 'node.id')));
  const { node_count, edge_count } = await graph.status();
  console.log(`${node_count} nodes, ${edge_count} edges`);
}

async function measureBuild() {
  const psql = path.join(home.json('postgres', 'status').bindir, 'psql');
  const [builds, copies] = [[], []];
  for (let round = 0; round < 3; round++) {
    copies.push(await time(() => execFileSync(psql, [graph.url, '-c', 'COPY node (id, a, b, c) TO STDOUT'], { stdio: 'ignore' })));
    builds.push(await time(async () => assert.equal((await graph.peer.confirmed('build_graph')).operation, 'completed')));
  }
  const ratios = builds.map((each, i) => each / copies[i]);
  report(`a build: ${median(builds).toFixed(0)} ms, ${median(ratios).toFixed(2)} times COPY's ${median(copies).toFixed(0)} (${spread(ratios)}; at most 4)`, median(ratios) <= 4);
  noteCost('ms to build', median(builds), 'linear');
  const size = fs.statSync(graph.file).size / 1e6;
  report(`its file: ${size.toFixed(0)} MB (at most 150)`, size <= 150);
}

const neighbours = (id) => `
  SELECT unnest(ARRAY[a, b, c]) AS id FROM node WHERE id = ${id}
  ${COLUMNS.map((column) => `UNION ALL SELECT id FROM node WHERE ${column} = ${id}`).join(' ')}`;
const walk = (depth) => `
  WITH RECURSIVE walk (id, depth) AS (
    SELECT $1::int, 0
    UNION
    SELECT next.id, depth + 1 FROM walk, LATERAL (${neighbours('walk.id')}) AS next WHERE depth < ${depth} AND next.id IS NOT NULL
  )`;

/** The recursion is breadth first and lazy, so LIMIT ends it at the first arrival. */
async function measurePaths() {
  const text = `${walk(6)} SELECT depth FROM walk WHERE id = $2 LIMIT 1`;
  const [ours, theirs] = [[], []];
  while (ours.length < 21) {
    const ends = [draw(), draw()];
    let found, rows;
    const spent = await time(async () => (found = await post('find_graph_path', { source: at(`node:${ends[0]}`), target: at(`node:${ends[1]}`), max_depth: 6 })));
    if (!(found.paths[0]?.depth >= 4)) continue;
    ours.push(spent);
    theirs.push(await time(async () => ({ rows } = await client.query({ name: 'path', text, values: ends }))));
    assert.equal(found.paths[0].depth, rows[0].depth);
  }
  const ratio = median(theirs.map((each, i) => each / ours[i]));
  report(`a path of 4 to 6 hops: ${median(ours).toFixed(2)} ms, ${ratio.toFixed(0)} times as fast as the CTE's ${median(theirs).toFixed(0)} (at least 50)`, ratio >= 50);
}

/** The first statement gives Howdah's rows. The second stops at any 100, and may repeat one. */
async function measureExpansions() {
  const join = (hits) => `${walk(3)} SELECT depth, node.* FROM (${hits} LIMIT 100) AS hit, LATERAL (SELECT * FROM node WHERE id = hit.id LIMIT 1) AS node`;
  const same = join('SELECT id, min(depth) AS depth FROM walk WHERE id <> $1 GROUP BY id ORDER BY 2, 1');
  const any = join('SELECT * FROM walk WHERE id <> $1');
  const expand = (id) => post('expand_graph', { start: at(`node:${id}`), max_depth: 3, limit: 100 });
  const sides = [expand, (id) => client.query({ name: 'same', text: same, values: [id] }), (id) => client.query({ name: 'any', text: any, values: [id] })];
  for (const id of range(20).map(draw)) assert.deepEqual(namesOf(await expand(id)), (await sides[1](id)).rows.map((row) => `node:${row.id}`));
  const samples = sides.map(() => []);
  for (let round = 0; round < 1000; round++) {
    for (const [i, side] of sides.entries()) samples[i].push(await time(() => side(draw())));
  }
  const [ours, ordered, unordered] = samples.map(median);
  noteCost('ms for 100 rows within 3 hops', ours, 'logarithmic');
  report(`100 rows within 3 hops: ${ours.toFixed(2)} ms against ${ordered.toFixed(2)} in SQL (at most 1 more)`, ours <= ordered + 1);
  report(`the same, if SQL may give any 100 and no paths: ${unordered.toFixed(2)} ms (at most 1 more)`, ours <= unordered + 1);
}

async function measureHub() {
  await client.query(`UPDATE node SET a = 1 WHERE id <= ${NODES / 2}`);
  await graph.peer.confirmed('build_graph');
  const samples = [];
  for (let round = 0; round < 11; round++) samples.push(await time(async () => assert.ok((await post('expand_graph', { start: at('node:1'), limit: 100 })).truncated)));
  console.log(`       100 rows around a hub of ${NODES / 2} edges: ${median(samples).toFixed(1)} ms`);
}

console.log(machine);
await prepare();
await measureBuild();
await measurePaths();
await measureExpansions();
await measureHub();
noteCost('MB', server.memory('VmHWM'), 'linear');
await client.end();
close();
await server.stop();
