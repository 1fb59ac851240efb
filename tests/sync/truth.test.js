// A copy is never healthy and wrong, whatever changes the source without sending rows.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { spawnSync } from 'node:child_process';
import { after, describe, test } from 'node:test';
import { assertHas, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { connect, sql } from '../support/postgres.js';
import { changesOf, createSource, Sync, WATCHFUL } from './support.js';

const home = Home.ready({ config: WATCHFUL });
const setting = { home, server: await home.serve(), postgres: await createSource() };
after(() => setting.server.stop());

const ITEM = 'CREATE TABLE item (id int PRIMARY KEY, a int, b int); INSERT INTO item SELECT i, i, -i FROM generate_series(1, 50) AS i';
const settle = (sync) => sync.reach(({ state }) => state === 'streaming' || state === 'failed');

describe('values that change without rows', { concurrency: true }, () => {
  test('a rewrite of a column that was added with a default is found', async () => {
    const sync = await Sync.start(setting, ITEM, ['item']);
    await sync.source('ALTER TABLE item ADD fee int DEFAULT 5');
    await sync.converge('item');
    await sync.reach('streaming');
    await sync.source('ALTER TABLE item ALTER fee TYPE int USING fee * 100');
    const status = await settle(sync);
    assertHas(status, { state: 'failed', last_error: { code: 'SYNC_SCHEMA_DRIFT_DETECTED' }, valid_actions: ['pause', 'resnapshot'] });
    assert.deepEqual(changesOf(status), ['column_rewritten fee']);
    await sync.recover('resnapshot', 'item');
  });

  test('each table that has become wrong is named, and none that has not', async () => {
    const rewrite = (column, using) => `ALTER TABLE $ ALTER ${column} TYPE int USING ${using}`;
    const swap = (rename, one, other) => `${rename} ${one} TO spare; ${rename} ${other} TO ${one}; ${rename} spare TO ${other}`;
    const swapLabels = (type) => `ALTER TYPE ${type} RENAME VALUE 'x' TO 't'; ALTER TYPE ${type} RENAME VALUE 'y' TO 'x'; ALTER TYPE ${type} RENAME VALUE 't' TO 'y'`;
    const swapColumns = swap('ALTER TABLE $ RENAME', 'a', 'b');
    // The table, a column of its own, what happens to it in one transaction, and the finding.
    const cases = [
      ['twice', '', `${rewrite('a', 'a + 1')}; ${rewrite('b', 'b')}; CLUSTER $ USING $_pkey`, 'column_rewritten a'],
      ['one_cell', '', rewrite('b', 'nullif(b, -30000)'), 'column_rewritten b'],
      ['moved_keys', '', rewrite('id', 'id + 100000'), 'rows_differ'],
      ['with_added', '', `ALTER TABLE $ ADD c int DEFAULT 1, ALTER a TYPE int USING 0`, 'column_rewritten a'],
      ['there_and_back', '', `ALTER TABLE $ ALTER a TYPE text USING a || '0'; ${rewrite('a', 'a::int')}`, 'column_rewritten a'],
      ['swapped_columns', '', `${swapColumns}; INSERT INTO $ VALUES (0, 1, 2); ${swapColumns}`, 'column_rewritten a'],
      ['swapped_labels', "one DEFAULT 'x'", swapLabels('one'), 'column_rewritten own'],
      ['nested_labels', "wrapped DEFAULT '({x})'", swapLabels('two'), 'column_rewritten own'],
      ['more_fields', "pair DEFAULT '(1)'", 'ALTER TYPE pair ADD ATTRIBUTE more int', 'column_rewritten own'],
      ['recomputed', 'int GENERATED ALWAYS AS (a * 2) STORED', 'ALTER TABLE $ ALTER own SET EXPRESSION AS (a * 3)', 'column_type_changed own'],
      ['unlogged', '', 'ALTER PUBLICATION @ DROP TABLE $; ALTER TABLE $ SET UNLOGGED; DELETE FROM $; ALTER TABLE $ SET LOGGED; ALTER PUBLICATION @ ADD TABLE $', 'table_unpublished'],
      ['same_values', '', `${rewrite('a', 'a + 1')}; ${rewrite('a', 'a - 1')}`],
      ['reloaded', '', `${rewrite('a', '0')}; TRUNCATE $; INSERT INTO $ VALUES (1, 2, 3)`],
      ['reattached', '', 'ALTER TABLE whole DETACH PARTITION $; UPDATE $ SET a = 0; ALTER TABLE whole ATTACH PARTITION $ DEFAULT'],
    ];
    const sync = await Sync.start(setting, `
      CREATE TYPE one AS ENUM ('x', 'y'); CREATE TYPE two AS ENUM ('x', 'y'); CREATE DOMAIN many AS two[];
      CREATE TYPE wrapped AS (labels many); CREATE TYPE pair AS (n int);
      ${cases.map(([name, own]) => `CREATE TABLE ${name} (id int PRIMARY KEY, a int, b int ${own && `, own ${own}`}) WITH (fillfactor = 10);
        INSERT INTO ${name} SELECT i, i, -i FROM generate_series(1, ${name === 'one_cell' ? 30000 : 20}) AS i;`).join('')}
      CREATE TABLE whole (id int NOT NULL, a int, b int) PARTITION BY RANGE (id); ALTER TABLE whole ATTACH PARTITION reattached DEFAULT`,
    cases.map(([name]) => name));

    await sync.source(cases.map(([name, , change]) => change.replaceAll('$', name).replaceAll('@', sync.name)).join(';'));
    await sync.source('VACUUM FULL');
    const status = await sync.reach(({ schema_changes }) => schema_changes.every(({ recovery }) => recovery !== 'automatic'));
    const found = Object.fromEntries(status.schema_changes.map(({ table_name }, i) => [table_name, changesOf(status)[i]]));
    assert.deepEqual(found, Object.fromEntries(cases.filter((each) => each[3]).map(([name, , , finding]) => [name, finding])));
    assert.equal(status.state, 'failed');
    await sync.recover('resnapshot', ...cases.filter(([, own]) => !own).map(([name]) => name), 'swapped_labels', 'recomputed');
  });

  test('nothing is promised for a table that needs a new copy', async () => {
    const sync = await Sync.start(setting, `${ITEM}; CREATE TABLE other (LIKE item INCLUDING ALL)`, ['item', 'other']);
    await sync.source(`ALTER TABLE item ALTER a TYPE bigint, ALTER b TYPE int USING 0, ADD c int;
      ALTER PUBLICATION ${sync.name} SET (publish = 'insert, update, delete, truncate')`);
    const status = await sync.reach(({ schema_changes }) => schema_changes.every(({ table_name }) => table_name === 'item'));
    assert.deepEqual(status.schema_changes.map(({ change, recovery }) => [change, recovery]), [['column_type_changed', 'resnapshot'], ['column_added', 'resnapshot']]);
    assert.match(status.last_error.message, /column_type_changed, at public.item.a$/);
    await sync.recover('resnapshot', 'item');
  });

  test('changes that a publication left out for a while are found', async () => {
    const sync = await Sync.start(setting, ITEM, ['item']);
    await sync.source(`ALTER PUBLICATION ${sync.name} SET (publish = 'insert'); DELETE FROM item WHERE id = 7;
      ALTER PUBLICATION ${sync.name} SET (publish = 'insert, update, delete, truncate')`);
    assert.deepEqual(changesOf(await settle(sync)), ['rows_differ']);
  });

  test('a slot that was moved during a pause is found', async () => {
    const sync = await Sync.start(setting, ITEM, ['item']);
    await sync.ended((await sync.steer('pause')).operation_id);
    await until('the slot is free', () => sync.source('SELECT pg_replication_slot_advance($1, pg_current_wal_lsn())', [sync.name]).catch(() => false));
    await sync.reach('paused');
    await sync.source('DELETE FROM item WHERE id = 7');
    await sync.source('SELECT pg_replication_slot_advance($1, pg_current_wal_lsn())', [sync.name]);
    await sync.steer('resume');
    assert.deepEqual(changesOf(await settle(sync)), ['rows_differ']);
  });

  test('the last step of a stream that is being paused is no cause for a comparison', async () => {
    const sync = await Sync.start(setting, ITEM, ['item']);
    const readSlot = async () => (await sync.source('SELECT active, confirmed_flush_lsn FROM pg_replication_slots WHERE slot_name = $1', [sync.name]))[0];
    const [{ pid }] = await sync.target('SELECT pid FROM pg_stat_subscription WHERE subname = $1', [sync.name]);
    let before;

    // The worker is held until a look has found it switched off, and only then confirms what it was sent.
    process.kill(pid, 'SIGSTOP');
    try {
      const [{ end }] = await sync.source("SELECT pg_logical_emit_message(true, 'filler', '') AS end");
      const sent = 'SELECT FROM pg_stat_replication JOIN pg_replication_slots ON pid = active_pid WHERE slot_name = $1 AND sent_lsn >= $2';
      await until('it is sent', async () => (await sql(setting.postgres.url(), sent, [sync.name, end])).length);
      await sync.steer('pause');
      await until('it is switched off', async () => (await sync.target('SELECT FROM pg_subscription WHERE subname = $1 AND NOT subenabled', [sync.name])).length);
      await sync.status();
      before = await readSlot();
    } finally {
      process.kill(pid, 'SIGCONT');
    }
    await until('the slot is free', async () => !(await readSlot()).active);
    assert.notEqual((await readSlot()).confirmed_flush_lsn, before.confirmed_flush_lsn);
    assertHas(await sync.status(), { state: 'paused', schema_changes: [] });
  });

  test('a slot that was made anew during a pause is no way to skip changes', async () => {
    const sync = await Sync.start(setting, ITEM, ['item']);
    await sync.steer('pause');
    await until('the slot is dropped', () => sync.source('SELECT pg_drop_replication_slot($1)', [sync.name]).catch(() => false));
    await sync.source('DELETE FROM item WHERE id = 7');
    await sync.source("SELECT pg_create_logical_replication_slot($1, 'pgoutput')", [sync.name]);
    await sync.steer('resume');
    assert.deepEqual(changesOf(await settle(sync)), ['rows_differ']);
  });

  test('nor is one that was made anew under a running stream', async () => {
    const sync = await Sync.start(setting, ITEM, ['item']);
    const client = await connect(sync.sourceUrl);
    const drop = `SELECT pg_terminate_backend(active_pid, 5000) FROM pg_replication_slots WHERE slot_name = '${sync.name}'; SELECT pg_drop_replication_slot('${sync.name}')`;
    await until('the slot is dropped', () => client.query(drop).catch(() => false));
    await client.query('DELETE FROM item WHERE id = 7');
    await client.query("SELECT pg_create_logical_replication_slot($1, 'pgoutput')", [sync.name]);
    await client.end();
    await sync.reach((status) => changesOf(status).join() === 'rows_differ');
  });

  test('harmless rewrites of every type end healthy by themselves, also under writes', async () => {
    const sync = await Sync.start(setting, `
      CREATE EXTENSION ltree; CREATE TYPE mood AS ENUM ('sad'); CREATE DOMAIN feeling AS mood; CREATE TYPE stamp AS (at timestamptz);
      CREATE TABLE "o'dd %s" (path ltree, "I d" char(4), m feeling DEFAULT 'sad', flag bool DEFAULT true, n int DEFAULT 0, at timestamptz DEFAULT now(),
        s stamp DEFAULT ROW(now()), f float8 DEFAULT random(), j json DEFAULT '{"a":  1}', p point DEFAULT '(1,2)', t text COLLATE "C" DEFAULT E'é\\\\''', PRIMARY KEY (path, "I d", m));
      INSERT INTO "o'dd %s" SELECT 'a.b', i FROM generate_series(1, 300) AS i;
      DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET TimeZone = ''Asia/Kolkata''', current_database()); END $$`, ["o'dd %s"]);
    const table = '"o\'dd %s"';
    const client = await connect(sync.sourceUrl);
    let writing = true;
    const writer = (async () => {
      for (let i = 1000; writing; i++) {
        await client.query(`UPDATE ${table} SET flag = NOT flag, n = n + 1 WHERE random() < 0.1;
          DELETE FROM ${table} WHERE path = 'q'; INSERT INTO ${table} VALUES ('q', ${i % 3}); SELECT pg_sleep(0.02)`);
      }
    })();
    for (const statement of [`VACUUM FULL ${table}`, `ALTER TABLE ${table} ALTER n TYPE int USING n + 0`, `ALTER TABLE ${table} RENAME TO t; ALTER TABLE t RENAME TO ${table}`]) {
      await sync.source(statement);
      assertHas(await settle(sync), { state: 'streaming', schema_changes: [] });
    }
    writing = false;
    await writer;
    await client.end();
  });

  test('a table that was replaced in the project is not taken for the copy', async () => {
    const sync = await Sync.start(setting, ITEM, ['item']);
    await sync.target('DROP TABLE item; CREATE TABLE item (id int PRIMARY KEY, a int, b int)');
    assertHas(await sync.status(), { state: 'failed', last_error: { code: 'SYNC_RESNAPSHOT_REQUIRED' } });
  });
});

test('a source that was put back to an earlier state needs a new copy', async () => {
  const { postgres } = setting;
  const sync = await Sync.start(setting, ITEM, ['item']);
  const [data, saved] = ['data', 'saved'].map((name) => path.join(postgres.folder, name));
  postgres.stop();
  assert.equal(spawnSync('cp', ['-a', data, saved]).status, 0);
  postgres.start();
  await sync.source("DELETE FROM item; SELECT pg_logical_emit_message(true, 'filler', repeat('x', 1000000))");
  await sync.converge('item');
  await sync.reach(({ state, lag_bytes }) => state === 'streaming' && lag_bytes < 100000);
  postgres.stop();
  fs.rmSync(data, { recursive: true });
  fs.renameSync(saved, data);
  postgres.start();
  assert.match((await sync.status()).last_error.message, /gone back/);
  await sync.source("SELECT pg_logical_emit_message(true, 'filler', repeat('x', 3000000))");
  assertHas(await sync.status(), { state: 'failed', valid_actions: ['resnapshot'] });
  await sync.recover('resnapshot', 'item');
});
