// A collection drops, and serves, only the very objects that it made.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { after, test } from 'node:test';
import { assertHas } from '../support/basics.js';
import { Home } from '../support/home.js';
import { Postgres } from '../support/postgres.js';
import { Agent, define, keyed, keysOf } from './support.js';

const GONE = 'CONTEXT_SOURCE_UNAVAILABLE';
const postgres = await Postgres.create();
const home = Home.ready();
const server = await home.serve();
after(() => server.stop());

class Site extends Agent {
  static async attach(name, script = 'CREATE EXTENSION vector') {
    await postgres.sql(`CREATE DATABASE ${name}`);
    await postgres.sql(script, name);
    return Object.assign(new Site(server.inProject(home.attach(name, postgres.url(name)))), { name });
  }

  sql(text) {
    return postgres.sql(text, this.name);
  }

  async has(relation) {
    return (await this.sql(`SELECT to_regclass('${relation}') IS NOT NULL AS found`))[0].found;
  }

  async make(table) {
    await this.create(define(table, { mode: 'new_table', source: { content_column: 'body' }, text_column: 'body', result_columns: ['body'] }));
    await this.sql(`INSERT INTO ${table} VALUES ('a', 'ours', '[1,0]')`);
    await this.operate('reconcile_context_points', { collection: table });
    assert.deepEqual(keysOf(await this.search(table, [1, 0])), ['a']);
  }

  /** Puts a table of the user's, of the same shape, under that name. */
  usurp(table) {
    return this.sql(`CREATE TABLE ${table} (id text PRIMARY KEY, body text, embedding vector(2)); INSERT INTO ${table} VALUES ('a', 'theirs', '[1,0]')`);
  }

  async propose(name) {
    const { collection } = await this.peer.call('get_context_collection', { collection: name });
    const args = keyed({ collection: name, confirm_collection_id: collection.id });
    return { args, proposal: await this.peer.call('delete_context_collection', args) };
  }

  /** Leaves its collections as release 1.1 recorded them. */
  forgetIdentities() {
    return this.sql(`UPDATE howdah.context_collections SET definition = definition - 'made_table' - 'marked';
      DELETE FROM pg_description WHERE objoid >= 16384 AND classoid = 'pg_class'::regclass`);
  }

  restoreAs(name, wrap = (script) => script) {
    const dump = execFileSync(path.join(process.env.HOWDAH_TEST_BINDIR, 'pg_dump'), ['--inserts', postgres.url(this.name)], { encoding: 'utf8' });
    return Site.attach(name, wrap(dump.replace(/^\\(un)?restrict.*$/gm, '')));
  }
}

const site = await Site.attach('owning');

test('a table that took the name of a dropped one is not served, written to or dropped', async () => {
  await site.make('notes');
  await site.sql('DROP TABLE notes');
  await site.usurp('notes');
  await site.peer.refused('context_search', { collection: 'notes', embedding: [1, 0] }, GONE);
  await site.peer.refused('reindex_context_collection', keyed({ collection: 'notes' }), GONE);
  await site.peer.refused('list_context_points', { collection: 'notes' }, GONE);
  assert.match((await site.propose('notes')).proposal.summary, /is gone, so no table is dropped/);
  await site.drop('notes');
  assert.deepEqual(await site.sql("SELECT body, relhastriggers FROM notes, pg_class WHERE pg_class.oid = 'notes'::regclass"), [{ body: 'theirs', relhastriggers: false }]);
});

test('a table that is renamed, moved and described anew is still its own', async () => {
  await site.make('moved');
  await site.sql(`CREATE SCHEMA attic; ALTER TABLE moved SET SCHEMA attic; ALTER TABLE attic.moved RENAME TO "Old one";
    CREATE TABLE moved (LIKE attic."Old one" INCLUDING ALL); COMMENT ON TABLE attic."Old one" IS 'Kept'`);
  assertHas((await site.search('moved', [1, 0])).results[0], { source: { schema: 'attic', table: 'Old one' }, properties: { body: 'ours' } });
  assert.match((await site.propose('moved')).proposal.summary, /attic\.Old one, which it made, is dropped with its 1 row\./);
  await site.drop('moved');
  assert.deepEqual([await site.has('attic."Old one"'), await site.has('moved'), await site.has('moved_embedding_idx')], [false, true, true]);
});

test('a table passes only to collections that are on it, and not behind an approval', async () => {
  await site.make('shared');
  await site.create(define('shared', { name: 'heir' }));
  const { args, proposal } = await site.propose('shared');
  assert.match(proposal.summary, /public\.shared and its rows stay/);
  await site.drop('heir');
  await site.peer.attempt('delete_context_collection', { ...args, confirmation: proposal.confirmation });
  assert.equal((await site.peer.call('get_context_collection', { collection: 'shared' })).collection.status, 'ready');

  await site.create(define('shared', { name: 'heir' }));
  await site.drop('shared');
  await site.sql('ALTER TABLE shared RENAME TO inherited');
  await site.usurp('shared');
  await site.drop('heir');
  assert.deepEqual([await site.has('inherited'), await site.has('shared')], [false, true]);
});

test('a table that has become a partition of another stays', async () => {
  await site.create(define('part', { mode: 'new_table' }));
  await site.sql('CREATE TABLE whole (LIKE part) PARTITION BY LIST (id); ALTER TABLE whole ATTACH PARTITION part DEFAULT');
  await site.drop('part');
  assert.ok(await site.has('part'));
});

test("indexes and Howdah's own tables are known by their marks", async () => {
  await site.usurp('plain');
  await site.create(define('plain'));
  const [{ index, points }] = await site.sql(`SELECT definition #>> '{vectors,0,index_name}' AS index, 'howdah.context_points_' || number AS points
    FROM howdah.context_collections WHERE name = 'plain'`);
  await site.operate('reindex_context_collection', { collection: 'plain' });
  await site.sql(`ALTER INDEX ${index} RENAME TO renamed; CREATE INDEX ${index} ON plain USING hnsw (embedding vector_l2_ops) WITH (m = 24, ef_construction = 100);
    DROP TABLE ${points}; CREATE TABLE ${points} (score int)`);
  await site.drop('plain');
  assert.deepEqual([await site.has('renamed'), await site.has(index), await site.has(points)], [false, true, true]);

  const id = await site.embed('plain', 'all-MiniLM-L6-v2');
  const { managed_table: output, version } = await site.reach(id);
  await site.sql(`ALTER TABLE polygres_embeddings.${output} RENAME TO aside; CREATE TABLE polygres_embeddings.${output} (LIKE polygres_embeddings.aside)`);
  await site.peer.confirmed('remove_embedding_configuration', { configuration_id: id, expected_version: version, delete_managed_output: true });
  assert.deepEqual([await site.has('polygres_embeddings.aside'), await site.has(`polygres_embeddings.${output}`)], [false, true]);
});

test('a dump and restore keeps what is its own apart from what is not', async () => {
  const first = await Site.attach('dumped');
  for (const table of ['kept', 'lost']) await first.make(table);
  await first.sql('DROP TABLE lost');
  await first.usurp('lost');
  const copy = await first.restoreAs('restored');
  assert.deepEqual(keysOf(await copy.search('kept', [1, 0])), ['a']);
  await copy.peer.refused('context_search', { collection: 'lost', embedding: [1, 0] }, GONE);
  for (const table of ['kept', 'lost']) await copy.drop(table);
  assert.deepEqual([await copy.has('kept'), await copy.has('lost')], [false, true]);
  assert.deepEqual(await copy.sql("SELECT relname FROM pg_class WHERE relname ~ '^(howdah_context|context_(points|documents|postings))'"), []);
});

test('a collection of release 1.1 drops its table only where that is provably its own', async () => {
  const old = await Site.attach('older');
  for (const table of ['kept', 'lost']) await old.make(table);
  await old.forgetIdentities();
  await old.sql('DROP TABLE lost');
  await old.usurp('lost');
  const copies = [await old.restoreAs('at_once'), await old.restoreAs('in_steps', (script) => script.replace(/^CREATE TABLE/gm, 'COMMIT; $&'))];
  await old.peer.refused('context_search', { collection: 'lost', embedding: [1, 0] }, GONE);
  for (const each of [old, ...copies]) {
    assert.deepEqual(keysOf(await each.search('kept', [1, 0])), ['a']);
    for (const table of ['kept', 'lost']) await each.drop(table);
    assert.deepEqual([await each.has('kept'), await each.has('lost')], [each !== old, true]);
    assert.deepEqual(await each.sql("SELECT relname FROM pg_class WHERE relname ~ '^(howdah_context|context_(points|documents|postings))'"), []);
  }
});
