// Rows, SQL, search and the graph show one caller the same rows and the same columns, whether a rule
// comes before the index and the graph are built, or after.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { Agent, define, idsOf } from '../context/support.js';
import { Graph, link, table } from '../graph/support.js';
import { until } from '../support/basics.js';
import { ALL_FEATURES, Home } from '../support/home.js';

const CONFIGURATION = `[server]\nfeatures=${ALL_FEATURES},sql\n[sql]\nuse_project_role=true\n`;
const home = new Home({ config: CONFIGURATION });
home.setUp();
const server = await home.serve();
after(() => server.stop());

const SCHEMA = `CREATE TABLE hub (id int PRIMARY KEY); INSERT INTO hub VALUES (1); CREATE TABLE banned (id int); INSERT INTO banned VALUES (2);
  CREATE TABLE doc (id int PRIMARY KEY, hub int REFERENCES hub, shelf text, body text, secret text, embedding vector(2));
  INSERT INTO doc SELECT n, 1, 'shelf ' || n, 'winter tyres', 'hush', ARRAY[n, 0] FROM generate_series(1, 4) AS n`;
const ENABLED = 'ALTER TABLE doc ENABLE ROW LEVEL SECURITY;';
const FORCED = `${ENABLED} ALTER TABLE doc FORCE ROW LEVEL SECURITY;`;
const OPEN = `${FORCED} CREATE POLICY every ON doc USING (true);`;
const OTHER_COLUMNS = 'REVOKE SELECT ON doc FROM ROLE; GRANT SELECT (id, hub, shelf, body, embedding) ON doc TO ROLE';

// ROLE is the project's role. With `hidden`, no tool may show the column `secret`.
const CASES = [
  { name: 'no rule', rule: 'SELECT', ids: [1, 2, 3, 4] },
  { name: 'row security that spares the owner', rule: `${ENABLED} CREATE POLICY few ON doc USING (id = 1)`, ids: [1, 2, 3, 4] },
  { name: 'forced row security with no policy', rule: FORCED, ids: [] },
  { name: 'two permissive policies', rule: `${FORCED} CREATE POLICY low ON doc USING (id = 1); CREATE POLICY high ON doc FOR SELECT USING (id = 4)`, ids: [1, 4] },
  { name: 'a restrictive policy', rule: `${OPEN} CREATE POLICY odd ON doc AS RESTRICTIVE USING (id % 2 = 1)`, ids: [1, 3] },
  { name: 'a permissive policy for the role', rule: `${FORCED} CREATE POLICY own ON doc TO ROLE USING (id > 2)`, ids: [3, 4] },
  { name: 'a restrictive policy for the role', rule: `${OPEN} CREATE POLICY own ON doc AS RESTRICTIVE TO ROLE USING (id < 3)`, ids: [1, 2] },
  { name: 'a policy for another role', rule: `${OPEN} CREATE POLICY theirs ON doc AS RESTRICTIVE TO pg_monitor USING (false)`, ids: [1, 2, 3, 4] },
  { name: 'a policy that asks who reads', rule: `${FORCED} CREATE POLICY who ON doc USING (id = 2 OR current_user <> 'ROLE')`, ids: [2] },
  { name: 'a policy that reads another table', rule: `${FORCED} CREATE POLICY welcome ON doc USING (id NOT IN (TABLE banned))`, ids: [1, 3, 4] },
  { name: 'column grants', rule: OTHER_COLUMNS, ids: [1, 2, 3, 4], hidden: true },
  { name: 'column grants and a policy for the role', rule: `${FORCED} CREATE POLICY own ON doc TO ROLE USING (id > 1); ${OTHER_COLUMNS}`, ids: [2, 3, 4], hidden: true },
  { name: 'a mask', rule: 'SELECT', mask: true, ids: [1, 2, 3, 4], hidden: true },
  { name: 'a mask and a policy', rule: `${FORCED} CREATE POLICY low ON doc USING (id < 4)`, mask: true, ids: [1, 2, 3], hidden: true },
];

// Each gives the ids of the rows that it shows.
const WAYS = {
  rows: async (peer) => (await peer.rows('doc', { columns: ['id'] })).map(({ id }) => id),
  sql: async (peer) => (await peer.call('execute_sql', { sql: 'SELECT id FROM doc' })).rows.map(({ id }) => id),
  vectors: async (peer) => idsOf(await peer.call('context_search', { collection: 'doc', embedding: [0, 0] })),
  words: async (peer) => idsOf(await peer.call('search_full_text', { collection: 'doc', plan: { kind: 'full_text', text_query: 'tyres' } })),
  facets: async (peer) => (await peer.call('get_context_facets', { collection: 'doc', field: 'shelf' })).facets.map(({ value }) => Number(value.at(-1))),
  graph: async (peer) => (await peer.call('expand_graph', { start: { table: 'hub', id: '1' } })).results.map(({ node }) => Number(node.id)),
};

// Each would show every column, and may refuse instead.
const WHOLE_ROWS = [
  ['read_table_rows', { table_name: 'doc' }],
  ['execute_sql', { sql: 'TABLE doc' }],
  ['context_search', { collection: 'doc', embedding: [0, 0] }],
  ['expand_graph', { start: { table: 'hub', id: '1' } }],
];

let masks = '';
async function impose(graph, project, { rule, mask }) {
  await graph.sql(rule.replaceAll('ROLE', new URL(graph.url).username));
  if (!mask) return;
  masks += `[masking ${project}]\ncolumns=public.doc.secret\n`;
  home.configure(CONFIGURATION + masks);
  await until('the mask holds', async () => (await graph.peer.rows('doc'))[0].secret.$masked);
}

async function build(graph, withSecret) {
  const shown = withSecret ? ['body', 'secret'] : ['body'];
  await new Agent(graph.peer).create(define('doc', { text_column: 'body', result_columns: shown, filter_columns: ['shelf'], follow_source: true }));
  await graph.build([table('hub'), table('doc')], [link('doc.hub', 'hub.id')]);
}

async function assertAgreement(peer, { ids, hidden }) {
  const seen = {};
  for (const [way, list] of Object.entries(WAYS)) seen[way] = (await list(peer)).sort();
  assert.deepEqual(seen, Object.fromEntries(Object.keys(WAYS).map((way) => [way, ids])));
  assert.equal((await peer.call('count_context_points', { collection: 'doc' })).count, ids.length);
  for (const [tool, args] of WHOLE_ROWS) {
    assert.equal(/hush/.test((await peer.attempt(tool, args)).content[0].text), !hidden && ids.length > 0, tool);
  }
}

for (const example of CASES) {
  test(`${example.name}, set after the builds`, async () => {
    const graph = await Graph.create(home, server, SCHEMA);
    await build(graph, true);
    await assertAgreement(graph.peer, CASES[0]);
    await impose(graph, graph.project, example);
    await assertAgreement(graph.peer, example);
  });

  test(`${example.name}, set before the builds`, async () => {
    const made = await Graph.create(home, server, SCHEMA);
    // The other kind of project. Under masks, SQL is never run as an attached project's own role.
    const project = example.mask ? made.project : home.attach(`attached ${made.project}`, made.url);
    const graph = made.through(server.inProject(project));
    await impose(graph, project, example);
    await build(graph, !example.hidden);
    await assertAgreement(graph.peer, example);
  });
}

test('rows that a lifted policy had hidden from the builds come to be shown', async () => {
  const graph = await Graph.create(home, server, `${SCHEMA}; ${FORCED} CREATE POLICY low ON doc USING (id = 1)`);
  await build(graph, true);
  await assertAgreement(graph.peer, { ids: [1] });
  await graph.sql('ALTER POLICY low ON doc USING (true)');
  await until('search has taken them in', async () => (await WAYS.words(graph.peer)).length === 4);
  await assertAgreement(graph.peer, CASES[0]);
});
