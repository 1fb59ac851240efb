// Searches that walk the graph, against figures that are worked out here.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { Provider } from '../context/provider.js';
import { Agent, assertNear, define, idsOf, keysOf, where } from '../context/support.js';
import { assertHas } from '../support/basics.js';
import { at, Graph, nameOf, table } from './support.js';

const provider = await Provider.start();
const home = provider.home(provider.group('mock'));
const server = await home.serve();
after(() => server.stop());

// Paper n lies n from the origin. 1 cites 5, which cites 6; Ada wrote 2, 4 and 7, which has no vector.
const graph = await Graph.create(home, server, `
  CREATE TABLE author (id text PRIMARY KEY);
  CREATE TABLE paper (id int PRIMARY KEY, embedding vector(2), body text, year int, author text, cites int,
                      CONSTRAINT by FOREIGN KEY (author) REFERENCES author, CONSTRAINT cites FOREIGN KEY (cites) REFERENCES paper);
  CREATE TABLE aside (id int PRIMARY KEY, embedding vector(2));
  INSERT INTO author VALUES ('ada');
  INSERT INTO paper VALUES (1, '[1,0]', 'apple', 2001, NULL, 5), (2, '[2,0]', 'apple boat', 2002, 'ada', NULL), (3, '[3,0]', 'boat', 2003, NULL, NULL),
    (4, '[4,0]', 'boat boat cloud', 2004, 'ada', NULL), (5, '[5,0]', 'cloud', 2005, NULL, 6), (6, '[6,0]', 'zebra', 2006, NULL, NULL), (7, NULL, NULL, 2007, 'ada', NULL)`);
const { peer } = graph;
const agent = new Agent(peer);
await agent.create(define('paper', { text_column: 'body', filter_columns: ['year'] }));
await agent.create(define('aside'));

const ask = (more) => ({ collection: 'paper', embedding: [0, 0], ...more });
const TOOLS = { graph_first: 'context_graph_first_search', vector_first: 'context_first_graph_search', rank_fusion: 'context_rank_fusion_search', joint: 'context_joint_search' };
const hopsOf = (hit) => hit.graph?.relationships.map(({ type, direction, from, to }) => `${nameOf(from)} ${type} ${direction} ${nameOf(to)}`);

/** Through the tool and through hybrid_search, which must agree. */
async function search(mode, more) {
  const result = await peer.call(TOOLS[mode], ask(more));
  assert.equal(result.mode, mode);
  assert.deepEqual(await peer.call('hybrid_search', { mode, [mode]: ask(more) }), result);
  return result;
}

async function refused(mode, more, code) {
  await peer.refused(TOOLS[mode], ask(more), code);
  await peer.refused('hybrid_search', { mode, [mode]: ask(more) }, code);
}

test('without a graph they say so', async () => {
  await refused('joint', {}, 'CONTEXT_GRAPH_NOT_READY');
  const { registered_tables, registered_relationships } = await graph.discover();
  await graph.build(registered_tables.filter((each) => each.table !== 'aside'), registered_relationships);
});

test('graph first ranks by distance only what the walk reaches', async () => {
  const result = await search('graph_first', { start: at('author:ada'), embedding: [5, 0] });
  assert.deepEqual(idsOf(result), [4, 2]);
  assertHas(result.results[0], { score: 1, score_kind: 'context_metric', context: { rank: 1, score: 1, metric: 'l2' }, graph: { rank: 2, depth: 1 } });
  assert.deepEqual(hopsOf(result.results[0]), ['author:ada by in paper:4']);
  assert.deepEqual(result.warnings.map(({ code, details }) => [code, details]), [['CONTEXT_GRAPH_CANDIDATES_UNMAPPED', { count: 1 }]]);
  assert.deepEqual(idsOf(await search('graph_first', { start: at('author:ada'), filter: where('year', { match: 2002 }) })), [2]);
  assert.deepEqual(idsOf(await search('graph_first', { start: at('paper:1'), max_depth: 1 })), [5]);
  assert.deepEqual(idsOf(await search('graph_first', { start: at('paper:3') })), []);
  assert.equal((await search('graph_first', { start: at('author:ada'), graph_limit: 1 })).warnings[0].code, 'CONTEXT_GRAPH_TRUNCATED');
});

test('vector first keeps the dense order, and shows the link from another hit', async () => {
  const result = await search('vector_first', { context_limit: 4 });
  assert.deepEqual(idsOf(result), [1, 2, 3, 4]);
  assert.deepEqual(result.results.map(hopsOf), [undefined, ['paper:4 by out author:ada', 'author:ada by in paper:2'], undefined, ['paper:2 by out author:ada', 'author:ada by in paper:4']]);
});

test('rank fusion adds up the weighted reciprocal ranks of two lists', async () => {
  const result = await search('rank_fusion', { start: at('paper:1'), context_limit: 5, weights: { context: 1, graph: 3 } });
  assert.deepEqual(idsOf(result), [5, 6, 1, 2, 3, 4]);
  assertNear(result.results.slice(0, 3).map(({ score }) => score), [0.25 / 65 + 0.75 / 61, 0.75 / 62, 0.25 / 61]);
  assertHas(result.results[1], { score_kind: 'weighted_rrf', context: undefined, graph: { rank: 2, depth: 2 }, fusion: { k: 60, context_weight: 0.25, graph_weight: 0.75 } });
});

test('the joint search ranks what the graph adds with the rest, and accounts for it', async () => {
  const result = await search('joint', { context_limit: 3, seed_limit: 1, starts: [at('author:ada')], max_depth: 1 });
  assert.deepEqual(idsOf(result), [2, 4, 5, 1, 3]);
  assertNear(result.results.map(({ score }) => score), [0.7 / 62 + 0.3 / 61, 0.7 / 64 + 0.3 / 62, 0.7 / 65 + 0.3 / 63, 0.7 / 61, 0.7 / 63]);
  assert.deepEqual(result.results.map((hit) => [hit.introduced_by_graph, hit.baseline_rank, hit.rank_lift]), [[false, 2, 1], [true, null, null], [true, null, null], [false, 1, -3], [false, 3, -2]]);
  for (const { score, score_breakdown: { semantic, lexical, graph: walked, total }, context, source } of result.results) {
    assertNear([semantic + lexical + walked, total, context.score], [score, score, Number(source.id)]);
  }
  assert.deepEqual(result.trace, {
    semantic_candidates: 3, lexical_candidates: 0, explicit_seeds: 1, retrieval_seeds: 1, retained_seeds: 2, graph_candidates: 3, combined_candidates: 5, rescored_candidates: 5,
  });
  assertHas(result.fusion, { method: 'joint_weighted_rrf', k: 60 });
});

test('its lexical lane finds what meaning does not, and obeys the filter', async () => {
  const more = { query: 'zebras', context_limit: 1, seed_limit: 1, max_depth: 1, weights: { semantic: 1, lexical: 2, graph: 1 } };
  const result = await search('joint', more);
  assert.deepEqual(idsOf(result), [6, 5, 1]);
  assertHas(result.results[0], { lexical: { rank: 1 }, baseline_rank: 1, score_breakdown: { lexical: 0.5 / 61 } });
  assert.deepEqual(idsOf(await search('joint', { ...more, filter: where('year', { range: { lt: 2005 } }) })), [1]);
});

test("a bad request gets the contract's code", async () => {
  await refused('graph_first', {}, 'CONTEXT_GRAPH_START_REQUIRED');
  await refused('rank_fusion', { start: at('paper:99') }, 'GRAPH_NODE_NOT_FOUND');
  await refused('vector_first', { relationship_types: ['likes'] }, 'GRAPH_RELATIONSHIP_TYPE_NOT_FOUND');
  await refused('joint', { weights: { semantic: 0, graph: 0 } }, 'CONTEXT_RANKING_WEIGHTS_INVALID');
  await refused('joint', { weights: { graph: -1 } }, 'CONTEXT_RANKING_WEIGHTS_INVALID');
  await refused('joint', { weights: { lexical: 1 } }, 'CONTEXT_REQUEST_INVALID');
  await refused('joint', { embedding: [1] }, 'CONTEXT_EMBEDDING_INVALID');
  await refused('joint', { collection: 'aside' }, 'CONTEXT_SOURCE_KEY_ALIGNMENT_INVALID');
});

test('they need both scopes, whatever features the connection names', async () => {
  const connect = (scopes) => server.peer(`?project_id=${graph.project}&features=context`, home.say('token', 'create', '--role', 'viewer', '--scopes', scopes));
  assert.equal((await connect('mcp:context:read,mcp:graph:read').call(TOOLS.joint, ask())).results.length, 6);
  const narrow = connect('mcp:context:read');
  assert.ok(!(await narrow.names()).includes(TOOLS.joint));
  const { content, isError } = await narrow.attempt('hybrid_search', { mode: 'joint', joint: ask() });
  assert.ok(isError && content[0].text.includes('mcp:graph:read'));
});

test('over managed embeddings they take text, and chunks lead to their rows', async () => {
  await graph.sql("UPDATE paper SET body = repeat('cloud ', 40) || repeat('apple ', 40) WHERE id = 5");
  await agent.index('paper', 'mock', { name: 'managed', chunking: { enabled: true, size_tokens: 32, overlap_tokens: 0 } });
  const managed = { collection: 'managed', embedding: undefined, text: 'cloud', start: at('paper:1'), max_depth: 1 };
  const chunks = await search('graph_first', { ...managed, fold_chunks: false });
  assert.ok(chunks.results.length > 1 && chunks.results.every((hit) => hopsOf(hit)[0] === 'paper:1 cites out paper:5'));
  assert.deepEqual(keysOf(await search('graph_first', { ...managed, fold_chunks: true })), keysOf(chunks).slice(0, 1));
  const joint = await search('joint', { collection: 'managed', embedding: undefined, query: 'boat', context_limit: 2, seed_limit: 2, fold_chunks: true });
  assert.deepEqual(joint.results.filter((hit) => hit.introduced_by_graph).map((hit) => hit.properties.source_record.id), [2]);
  provider.take();
  await refused('graph_first', { ...managed, text: 'unpaid', start: at('paper:99') }, 'GRAPH_NODE_NOT_FOUND');
  assert.deepEqual(provider.take(), []);
});

test('a deleted row or edge is gone from the next search', async () => {
  await graph.sql('UPDATE paper SET cites = NULL WHERE id = 5; DELETE FROM paper WHERE id = 4');
  assert.deepEqual(idsOf(await search('graph_first', { start: at('paper:1') })), [5]);
  assert.deepEqual(idsOf(await search('graph_first', { start: at('author:ada') })), [2]);
});

test('each seed keeps to its own tenant', async () => {
  const { registered_relationships } = await graph.discover();
  await graph.build([table('author'), table('paper', { tenant_column: 'year' })], registered_relationships);
  assertHas((await search('joint', { context_limit: 1 })).trace, { retained_seeds: 1, graph_candidates: 0 });
  await refused('graph_first', { start: at('author:ada') }, 'GRAPH_TENANT_REQUIRED');
  assert.deepEqual(idsOf(await search('graph_first', { start: at('author:ada'), tenant: 2002 })), [2]);
});
