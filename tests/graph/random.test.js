// Seeded random graphs under random writes, against recursive CTEs.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { range } from '../support/basics.js';
import { Home } from '../support/home.js';
import { connect } from '../support/postgres.js';
import { Graph, link, nameOf, table } from './support.js';

const home = Home.ready();
const server = await home.serve();
after(() => server.stop());

// No foreign key is enforced, so that edges also dangle, and find their rows later.
const SCHEMA = `
  CREATE TABLE a (id int PRIMARY KEY, parent int, tag int) PARTITION BY HASH (id);
  CREATE TABLE a0 PARTITION OF a FOR VALUES WITH (MODULUS 2, REMAINDER 0);
  CREATE TABLE a1 PARTITION OF a FOR VALUES WITH (MODULUS 2, REMAINDER 1);
  CREATE TABLE b (id text PRIMARY KEY, owner int, twin int);
  CREATE TABLE pair (x int, y text, PRIMARY KEY (x, y));
  CREATE VIEW nodes AS SELECT 'a:' || id AS name FROM a UNION ALL SELECT 'b:' || id FROM b UNION ALL SELECT format('pair:["%s","%s"]', x, y) FROM pair;
  CREATE VIEW edges (source, target, label) AS
    SELECT 'a:' || a.id, 'a:' || p.id, 'parent' FROM a JOIN a AS p ON p.id = a.parent
    UNION ALL SELECT 'b:' || b.id, 'a:' || a.id, 'owner' FROM b JOIN a ON a.id = owner
    UNION ALL SELECT 'b:' || b.id, 'a:' || a.id, 'twin' FROM b JOIN a ON tag = twin
    UNION ALL SELECT format('pair:["%s","%s"]', x, y), 'a:' || id, 'x' FROM pair JOIN a ON id = x
    UNION ALL SELECT format('pair:["%s","%s"]', x, y), 'b:' || id, 'y' FROM pair JOIN b ON id = y`;
const TABLES = [table('a'), table('b'), { table: 'pair', id_columns: ['x', 'y'] }];
const LINKS = [link('a.parent', 'a.id'), link('b.owner', 'a.id', { bidirectional: true }), link('b.twin', 'a.tag'), link('pair.x', 'a.id'), link('pair.y', 'b.id')];
const DEPTHS = `
  WITH RECURSIVE hops AS MATERIALIZED (
    SELECT source, target, label FROM edges WHERE $2 <> 'in' OR label = 'owner'
    UNION SELECT target, source, label FROM edges WHERE $2 <> 'out' OR label = 'owner'
  ), walk (name, depth) AS (
    SELECT $1::text, 0
    UNION SELECT target, depth + 1 FROM walk JOIN hops ON source = name WHERE depth < $3 AND label = ANY ($4)
  ) SELECT name, min(depth) AS depth FROM walk GROUP BY name`;

function makeDice(seed) {
  let state = seed;
  const roll = (sides) => (state = (state * 48271) % 2147483647) % sides;
  return { roll, pick: (list) => list[roll(list.length)] };
}

function makeWrite({ roll, pick }) {
  const [key, maybe] = [() => roll(50), () => (roll(6) ? roll(50) : 'NULL')];
  return pick([
    () => `INSERT INTO a VALUES (${key()}, ${maybe()}, ${maybe()}) ON CONFLICT (id) DO UPDATE SET parent = excluded.parent`,
    () => `INSERT INTO a VALUES (${key()}, ${maybe()}, ${maybe()}) ON CONFLICT (id) DO UPDATE SET tag = excluded.tag`,
    () => `INSERT INTO b VALUES ('k${key()}', ${maybe()}, ${maybe()}) ON CONFLICT (id) DO UPDATE SET owner = excluded.owner, twin = excluded.twin`,
    () => `INSERT INTO pair VALUES (${key()}, 'k${key()}') ON CONFLICT DO NOTHING`,
    () => `UPDATE a SET id = id + 1 WHERE id = ${key()} AND id + 1 NOT IN (SELECT id FROM a)`,
    () => pick([`DELETE FROM a WHERE id = ${key()}`, `DELETE FROM b WHERE id = 'k${key()}'`, `DELETE FROM pair WHERE x = ${key()}`]),
    () => `UPDATE a${roll(2)} SET parent = ${maybe()} WHERE id % 17 = ${roll(17)}`,
  ])();
}

/** The number of shortest paths to each node, from the `edges` of compare(). */
function countPaths(start, depths, edges, { direction, relationship_types: labels }) {
  const hops = [...edges].map((edge) => edge.split(' ')).filter(([, , label]) => labels.includes(label)).flatMap(([source, target, label]) => [
    ...(direction !== 'in' || label === 'owner' ? [[source, target]] : []),
    ...(direction !== 'out' || label === 'owner' ? [[target, source]] : []),
  ]);
  const counts = new Map([[start, 1]]);
  for (const depth of range(Math.max(...depths.values()))) {
    for (const [from, to] of hops) {
      if (depths.get(from) === depth && depths.get(to) === depth + 1) counts.set(to, (counts.get(to) ?? 0) + counts.get(from));
    }
  }
  counts.delete(start);
  return counts;
}

async function compare(graph, database, dice) {
  const query = async (...args) => (await database.query(...args)).rows;
  const nodes = (await query('SELECT name FROM nodes ORDER BY name')).map(({ name }) => name);
  const edges = new Set((await query("SELECT concat_ws(' ', source, target, label) AS edge FROM edges")).map(({ edge }) => edge));
  const labels = LINKS.map(({ label }) => label).filter((label, i) => i === 0 || dice.roll(5));
  const options = { direction: dice.pick(['any', 'any', 'out', 'in']), max_depth: 1 + dice.roll(7), relationship_types: labels };
  const start = dice.pick(nodes);
  const depths = new Map((await query(DEPTHS, [start, options.direction, options.max_depth, labels])).map(({ name, depth }) => [name, depth]));
  const { results } = await graph.expand(start, options);
  assert.deepEqual(new Map([[start, 0], ...results.map(({ node, depth }) => [nameOf(node), depth])]), depths);
  assert.equal(results.length, depths.size - 1);
  const ranked = await graph.expand(start, { ...options, rank_by: 'paths', target_table: { table: 'b' }, omit_paths: true });
  const counts = [...countPaths(start, depths, edges, options)].filter(([name]) => name.startsWith('b:'));
  assert.deepEqual(new Map(ranked.results.map(({ node, path_count: count }) => [nameOf(node), count])), new Map(counts));
  for (const target of [dice.pick(nodes), dice.pick([...depths.keys()])]) {
    const found = await graph.path(start, target, options);
    assert.equal(found?.depth, depths.get(target));
    for (const [i, { node, edge_label }] of (found?.steps ?? []).slice(1).entries()) {
      const ends = [nameOf(found.steps[i].node), nameOf(node)];
      assert.ok(edges.has([...ends, edge_label].join(' ')) || edges.has([...ends.reverse(), edge_label].join(' ')), found.readable_path);
    }
  }
  const { node_count, edge_count } = await graph.status();
  assert.deepEqual([node_count, edge_count], [nodes.length, edges.size]);
}

for (const seed of [11, 2026, 987654]) {
  test(`seed ${seed}: two processes agree with SQL, through writes, folds and rebuilds`, async () => {
    const dice = makeDice(seed);
    const graph = await Graph.create(home, server, SCHEMA);
    const database = await connect(graph.url);
    const write = (count) => database.query(range(count).map(() => makeWrite(dice)).join(';'));
    const other = graph.through(home.stdio(['--project', graph.project]));
    await database.query('SET jit = off');
    await write(150);
    await graph.build(TABLES, LINKS);
    for (const round of range(40, 1)) {
      await write(1 + dice.roll(15));
      if (round % 9 === 0) await graph.peer.confirmed(round % 27 ? 'run_graph_maintenance' : 'build_graph');
      await compare(dice.roll(4) ? graph : other, database, dice);
    }
    await Promise.all([database.end(), other.peer.close()]);
  });
}

test('walks beside writers and folds never see half of a transaction', async () => {
  const graph = await Graph.create(home, server, `${SCHEMA}; INSERT INTO a VALUES (0); INSERT INTO b VALUES ('left', 0), ('right', NULL)`);
  await graph.build(TABLES, LINKS);
  const database = await connect(graph.url);
  let writing = true;
  const repeat = async (action) => {
    while (writing) await action();
  };
  const others = [
    repeat(() => database.query('UPDATE b SET owner = CASE WHEN owner IS NULL THEN 0 END')),
    repeat(() => graph.peer.confirmed('run_graph_maintenance')),
  ];
  await Promise.all(range(4).map(async () => {
    for (let i = 0; i < 40; i++) assert.equal((await graph.around('a:0')).length, 1);
  })).finally(() => (writing = false));
  await Promise.all(others);
  await database.end();
});
