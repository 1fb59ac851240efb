// What arrives in a synced project, from an older PostgreSQL, and what can be done with it there.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, describe, test } from 'node:test';
import { KEY, Provider } from '../context/provider.js';
import { Agent, idsOf } from '../context/support.js';
import { Graph } from '../graph/support.js';
import { assertHas, makeFolder, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { upsertOf } from '../support/peers.js';
import { findOlderBindir } from '../support/postgres.js';
import { createSource, Sync, WATCHFUL } from './support.js';

const provider = await Provider.start();
const home = Home.ready({ config: WATCHFUL + provider.group('mock'), env: { PROVIDER_KEY: KEY } });
const setting = { home, server: await home.serve(), postgres: await createSource(findOlderBindir()) };
after(() => setting.server.stop());

describe('a synced project', { concurrency: true }, () => {
  test('gets every type and odd name, in the copy and in the stream', async () => {
    const ODD = '"we""ird; s"."Ta\'ble %s"';
    const row = (id) => `INSERT INTO typed VALUES (${id}, 'NaN', '-Infinity', 'sad', '{ok,sad}', 5, 'Text', '\\x00ff', '{"a": [1]}', '[1,5)', 'infinity', '{{1,2},{3,NULL}}', 'é\t😀');
      INSERT INTO ${ODD} VALUES (${id}, 'k', '''); DROP TABLE typed; --')`;
    const sync = await Sync.start(setting, `
      CREATE EXTENSION citext; CREATE TYPE mood AS ENUM ('sad', 'ok'); CREATE DOMAIN positive AS numeric(5, 2) CHECK (VALUE > 0);
      CREATE TABLE typed (id int PRIMARY KEY, f float8, n numeric, m mood, ms mood[], p positive, c citext, b bytea, j jsonb, r int4range,
                          t timestamptz, grid int[], v varchar(9), twice int GENERATED ALWAYS AS (id * 2) STORED);
      CREATE SCHEMA "we""ird; s"; CREATE TABLE ${ODD} ("I d" int, "k""" text, "%I" text, PRIMARY KEY ("k""", "I d")); ${row(1)}`,
    ['typed', { schema_name: 'we"ird; s', table_name: "Ta'ble %s" }]);
    await sync.source(`${row(2)}; ${row(3)}; UPDATE typed SET id = 4 WHERE id = 1; DELETE FROM ${ODD} WHERE "I d" = 2`);
    await sync.converge('typed', ODD);
    const types = await sync.target("SELECT format_type(atttypid, atttypmod) AS type FROM pg_attribute WHERE attrelid = 'typed'::regclass AND attname IN ('ms', 'p', 'c', 'v') ORDER BY attnum");
    assert.deepEqual(types.map(({ type }) => type), ['mood[]', 'numeric(5,2)', 'citext', 'character varying(9)']);
    await sync.source('TRUNCATE typed');
    await sync.converge('typed');
  });

  test('keeps a large value that an update left alone, and only the chosen columns', async () => {
    const sync = await Sync.start(setting, `
      CREATE TABLE doc (id int PRIMARY KEY, n int, body text); ALTER TABLE doc ALTER body SET STORAGE EXTERNAL;
      INSERT INTO doc VALUES (1, 0, repeat('x', 9000));
      CREATE TABLE person (id int PRIMARY KEY, email text NOT NULL UNIQUE, salary int); INSERT INTO person VALUES (1, 'a', 10)`,
    ['doc', { table_name: 'person', included_columns: ['id', 'email'], destination_key_index_name: 'person_email_key' }]);
    await sync.source("UPDATE person SET email = 'b'; ALTER TABLE person ADD secret int DEFAULT 1; INSERT INTO person VALUES (2, 'c', 20); UPDATE doc SET n = 1");
    await sync.converge('doc', '(SELECT id, email FROM person)');
    assert.deepEqual(await sync.target('SELECT n, length(body) FROM doc'), [{ n: 1, length: 9000 }]);
    assert.deepEqual(await sync.target('SELECT * FROM person ORDER BY id'), [{ id: 1, email: 'b' }, { id: 2, email: 'c' }]);
    assertHas(await sync.reach('streaming'), { schema_changes: [], last_error: null, valid_actions: ['pause', 'resnapshot'] });
  });

  test('hides rows and imports, pauses and resumes', async () => {
    const sync = await Sync.start(setting, 'CREATE TABLE a (id int PRIMARY KEY)', ['a']);
    const { peer } = sync;
    assert.deepEqual((await peer.names()).filter((name) => /_row|import/.test(name)), []);
    await peer.refused('upsert_row', upsertOf('a', { id: 1 }), 'SYNCED_PROJECT_SURFACE_UNAVAILABLE');
    assertHas((await peer.call('get_project_status')).status, { project: 'ready', project_mode: 'synced', sync: { desired_state: 'running' } });
    assert.ok(!(await setting.server.inProject().names()).includes('get_synchronization_status'));

    const stale = await sync.order('pause');
    await peer.refused('resume_synchronization', stale, 'SYNC_ACTION_INVALID_FOR_STAGE');
    await peer.refused('retry_synchronization', stale, 'SYNC_ACTION_INVALID_FOR_STAGE');
    await peer.refused('resnapshot_synchronization', { ...stale, confirm_data_reset: false }, 'SYNC_CONFIRMATIONS_INCOMPLETE');
    assertHas((await sync.steer('pause')).sync, { state: 'paused', desired_state: 'paused', pause_reason: 'requested', configuration_generation: 2, valid_actions: ['resume', 'resnapshot'] });
    await peer.refused('resume_synchronization', stale, 'SYNC_CONFIGURATION_GENERATION_CONFLICT');
    await sync.source('INSERT INTO a SELECT generate_series(1, 1000)');
    const paused = await sync.status();
    assert.ok(paused.lag_bytes > 50_000 && paused.retained_wal_bytes >= paused.lag_bytes);
    assert.deepEqual(await sync.target('TABLE a'), []);

    assert.equal((await sync.ended((await sync.steer('resume')).operation_id)).status, 'succeeded');
    assert.deepEqual(await sync.target('SELECT count(*)::int FROM a'), [{ count: 1000 }]);
  });

  test('takes no change and no migration, from a tool or from a folder', async () => {
    const sync = await Sync.start(setting, 'CREATE TABLE a (id int PRIMARY KEY)', ['a']);
    const folder = makeFolder();
    const script = 'INSERT INTO a VALUES (1)';
    fs.writeFileSync(path.join(folder, '1_fill.sql'), script);
    const call = (tool, args) => ['call', tool, JSON.stringify(args), '--also', 'changes'];
    for (const command of [
      ['migrations', 'apply', folder],
      call('apply_migration', { name: 'fill', sql: script }),
      call('insert_rows', { table: 'a', rows: [{ id: 1 }], idempotency_key: 'fill-a-once' }),
    ]) {
      const { status, stderr } = await home.spawn([...command, '--project', sync.project, '--yes']).ended;
      assert.equal(status, 1, stderr);
      assert.match(stderr, /synced/);
    }
    assert.deepEqual(await sync.target('TABLE a'), []);
  });

  test('can be searched and walked, follows changes, and embeds nothing twice', async () => {
    const sync = await Sync.start(setting, `
      CREATE TABLE author (id int PRIMARY KEY); CREATE TABLE note (id int PRIMARY KEY, body text, author int REFERENCES author);
      INSERT INTO author VALUES (1), (2); INSERT INTO note VALUES (1, 'apple', 1), (2, 'boat', 2)`, ['author', 'note']);
    assert.deepEqual(await sync.target("SELECT FROM pg_constraint WHERE contype = 'f'"), []);
    const agent = new Agent(sync.peer);
    const graph = await Object.assign(new Graph(), { peer: sync.peer }).build();
    const id = await agent.index('note', 'mock');
    assert.deepEqual(await graph.around('author:1'), ['note:1']);

    await sync.source("INSERT INTO note VALUES (3, 'cloud', 1); DELETE FROM note WHERE id = 1");
    await sync.converge('note');
    assert.deepEqual(await graph.around('author:1'), ['note:3']);
    await until('the new row is found', async () => idsOf(await agent.search('note', [0, 0, 1, 0]))[0] === 3);
    await until('its words are found', async () => idsOf(await agent.words('note', 'clouds')).join() === '3');

    await agent.reach(id);
    await sync.steer('pause');
    await sync.source("UPDATE note SET body = 'apple apple', author = 1 WHERE id = 2");
    provider.take();
    const { sync: begun, operation_id } = await sync.steer('resnapshot');
    assert.equal(begun.state, 'resyncing');
    assert.equal((await sync.ended(operation_id)).status, 'succeeded');
    await until('the changed row is found', async () => idsOf(await agent.search('note', [1, 0, 0, 0])).join() === '2,3');
    await agent.reach(id);
    assert.deepEqual(provider.take(), [['apple apple']]);
    assert.deepEqual(await graph.around('author:1'), ['note:2', 'note:3']);
    assert.deepEqual(idsOf(await agent.words('note', 'clouds')), [3]);
  });

  test('lets its slot advance while only other tables change', async () => {
    const sync = await Sync.start(setting, 'CREATE TABLE a (id int PRIMARY KEY); CREATE TABLE b (v text); ALTER TABLE b ALTER v SET STORAGE PLAIN', ['a']);
    await sync.source("INSERT INTO b SELECT repeat('x', 5000) FROM generate_series(1, 10000)");
    await setting.postgres.sql('CHECKPOINT');
    const [{ end }] = await sync.source('SELECT pg_current_wal_lsn() AS end');
    await until('the slot has passed it', async () => (await sync.source('SELECT FROM pg_replication_slots WHERE slot_name = $1 AND confirmed_flush_lsn >= $2', [sync.name, end])).length);
    assert.ok(Number.isInteger((await sync.reach('streaming')).retained_wal_bytes));
  });
});
