// Search and the graph in a database that a real subscriber follows.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { Postgres } from '../support/postgres.js';
import { Agent, define, keyed } from './support.js';

const MODEL = 'all-MiniLM-L6-v2';
const AT_RISK = 'REPLICATION_AT_RISK';
const SCHEMA = `CREATE EXTENSION vector; CREATE SCHEMA shop;
  CREATE TABLE docs (id int PRIMARY KEY, body text, embedding vector(2));
  CREATE TABLE parts (id int PRIMARY KEY) PARTITION BY RANGE (id);
  CREATE TABLE shop.low PARTITION OF parts FOR VALUES FROM (0) TO (100)`;
const MIGRATIONS = `CREATE SCHEMA howdah; CREATE TABLE howdah.migrations (component text, version integer,
  applied_at timestamptz NOT NULL DEFAULT now(), PRIMARY KEY (component, version))`;
const GRAPH = { registered_tables: [{ table: 'docs', id_columns: ['id'] }] };

const postgres = await Postgres.create({ settings: 'wal_level=logical\nwal_retrieve_retry_interval=100ms' });
const home = Home.ready();
const server = await home.serve();
after(() => server.stop());

async function publish(name, publication, before = '') {
  await postgres.sql(`CREATE DATABASE ${name}`);
  const sql = (text) => postgres.sql(text, name);
  await sql(`${SCHEMA}; ${before}; CREATE PUBLICATION outgoing ${publication}`);
  const peer = server.inProject(home.attach(name, postgres.url(name)));
  const listColumns = () => sql('SELECT attrelid::regclass::text, attname FROM pg_attribute WHERE attrelid >= 16384 ORDER BY 1, 2');
  return { sql, peer, agent: new Agent(peer), listColumns };
}

test('nothing is made that would stop a subscriber, until the operator lists it', async () => {
  const { sql, peer, agent, listColumns } = await publish('everything', 'FOR ALL TABLES', MIGRATIONS);
  const copy = (text) => postgres.sql(text, 'subscriber');
  await postgres.sql('CREATE DATABASE subscriber');
  await copy(`${SCHEMA}; ${MIGRATIONS}`);
  await sql("SELECT pg_create_logical_replication_slot('incoming', 'pgoutput')");
  await copy(`CREATE SUBSCRIPTION incoming CONNECTION '${postgres.url('everything')}' PUBLICATION outgoing WITH (create_slot = false)`);
  const flows = async (id) => {
    await sql(`INSERT INTO docs VALUES (${id}, 'text', '[1,0]')`);
    await until('the row arrives', async () => (await copy(`SELECT FROM docs WHERE id = ${id}`)).length === 1);
  };
  await flows(1);

  const before = await listColumns();
  assert.match(home.complaint(['graph', 'build', '--project', 'everything']), /"outgoing".* howdah\.graph.*\n.*by name/);
  assert.match(home.complaint(['index', 'docs', '--text', 'body', '--project', 'everything']), /"outgoing"/);
  assert.deepEqual((await peer.call('preflight_context_collection', define('docs'))).blockers.map(({ code }) => code), [AT_RISK]);
  await peer.refused('create_context_collection', keyed(define('docs')), AT_RISK);
  await peer.refused('create_embedding_configuration', keyed(await agent.settings('docs', MODEL)), AT_RISK);
  await peer.refused('update_graph_system', { graph_build_batch_size: 5 }, AT_RISK);
  assert.deepEqual((await peer.refused('configure_graph', GRAPH, AT_RISK)).details, { publication: 'outgoing', objects: ['howdah.graph'] });
  assert.deepEqual(await listColumns(), before);
  await flows(2);

  await copy(`CREATE TABLE howdah.graph (single boolean PRIMARY KEY, id uuid, configuration jsonb, settings jsonb, applied jsonb,
    watches text[], build_id text, last_built_at timestamptz, created_at timestamptz, updated_at timestamptz)`);
  await sql("COMMENT ON SCHEMA howdah IS 'Subscribers accept: howdah.migrations, howdah.graph'");
  home.say('graph', 'build', '--project', 'everything');
  await peer.refused('create_context_collection', keyed(define('docs')), AT_RISK);
  await flows(3);
  await copy('DROP SUBSCRIPTION incoming');

  await sql("COMMENT ON SCHEMA howdah IS 'Subscribers accept: howdah.*'");
  await agent.create(define('docs'));
  await peer.refused('create_context_collection', keyed(define('notes', { mode: 'new_table' })), AT_RISK);
});

test('a publication of some schemas or tables refuses just what it would pick up', async () => {
  const { sql, peer, agent } = await publish('partly', '');
  await agent.create(define('docs'));
  const added = (table) => ({ ...define(table, { mode: 'add_column', name: 'added' }), vector: { dimensions: 2, column_name: 'more' } });
  const made = (schema) => define('notes', { mode: 'new_table', source: { schema_name: schema } });
  for (const [published, definition, blocked] of [
    ['TABLES IN SCHEMA howdah', define('docs', { name: 'again' }), /howdah\.context_points/],
    ['TABLES IN SCHEMA shop', made('shop'), /shop\.notes/],
    ['TABLES IN SCHEMA shop', made('public')],
    ['TABLES IN SCHEMA shop', added('parts'), /public\.parts\.more/],
    ['TABLES IN SCHEMA shop', added('docs')],
    ['TABLE shop.low', added('parts'), /public\.parts\.more/],
    ['TABLE docs', added('docs'), /public\.docs\.more/],
    ['TABLE docs', define('docs', { name: 'again' })],
    ['TABLE docs (id, body)', added('docs')],
  ]) {
    await sql(`ALTER PUBLICATION outgoing SET ${published}`);
    const { blockers } = await peer.call('preflight_context_collection', definition);
    assert.match(blockers.map(({ message }) => message).join(), blocked ?? /^$/, published);
  }
  await sql('ALTER PUBLICATION outgoing SET TABLES IN SCHEMA polygres_embeddings');
  await peer.refused('create_embedding_configuration', keyed(await agent.settings('docs', MODEL)), AT_RISK);
  await peer.confirmed('configure_graph', GRAPH);
});
