// The upkeep of search and the graph keeps within its process's reach, and lets an idle database go.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertHas, sleep, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { Postgres } from '../support/postgres.js';
import { Agent, define, idsOf } from './support.js';

const postgres = await Postgres.create();
const home = Home.ready();
const projects = {};
const setup = await home.serve();
for (const name of ['near', 'far']) {
  await postgres.database(name);
  await postgres.sql("CREATE EXTENSION vector; ALTER TABLE k ADD embedding vector(2) DEFAULT '[1,1]'", name);
  projects[name] = home.attach(name, postgres.url(name));
  await new Agent(setup.inProject(projects[name])).create(define('k', { text_column: 'v', follow_source: true }));
  home.say('graph', 'build', '--project', name);
}
await setup.stop();

const countTriggers = async (name) => (await postgres.sql("SELECT FROM pg_trigger WHERE tgname ~ '^howdah' AND tgenabled <> 'D'", name)).length;
const countSessions = async (name) => (await postgres.sql(`SELECT FROM pg_stat_activity WHERE datname = '${name}' AND backend_type = 'client backend'`)).length;
for (const name of ['near', 'far']) await postgres.sql("ALTER TABLE k DISABLE TRIGGER USER; INSERT INTO k VALUES (2, 'two')", name);

test('a read-only process changes nothing, and leaves other projects alone', async () => {
  const peer = home.stdio(['--read-only', '--project', projects.near]);
  assert.deepEqual(idsOf(await new Agent(peer).words('k', 'one')), [1]);
  assert.match((await peer.refused('expand_graph', { start: { table: 'k', id: '2' } }, 'GRAPH_NOT_READY')).message, /must be rebuilt.*read-only/);
  assertHas((await peer.call('get_graph_status')).graph, { ready: false, build_status: 'stale', needs_rebuild: true });
  // Several rounds of the upkeep, in which nothing may happen.
  await sleep(1500);
  assert.deepEqual([await countTriggers('near'), await countTriggers('far'), await countSessions('far')], [0, 0, 0]);
  await peer.close();
});

test('a process that is fixed to a project looks after that one alone', async () => {
  const peer = home.stdio(['--project', projects.near]);
  await until('the new row is found', async () => idsOf(await new Agent(peer).words('k', 'two')).length === 1);
  assert.deepEqual([await countTriggers('far'), await countSessions('far')], [0, 0]);
  await peer.close();
});

test('an idle server lets a database be dropped, and still follows the others', async () => {
  const server = await home.serve();
  await until('it has looked after both', async () => (await countTriggers('far')) > 0);
  await until('the database is dropped', () => postgres.sql('DROP DATABASE far').catch(() => false), 90);
  await postgres.sql("INSERT INTO k VALUES (3, 'three')", 'near');
  await until('the new row is indexed', async () => (await postgres.sql('SELECT FROM howdah.context_documents_1', 'near')).length === 3);
  await server.stop();
});
