// Changes of the source's schema are carried over or named, never passed over.
import assert from 'node:assert/strict';
import { after, describe, test } from 'node:test';
import { assertHas, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { changesOf, createSource, Sync, WATCHFUL } from './support.js';

const home = Home.ready({ config: WATCHFUL });
const setting = { home, server: await home.serve(), postgres: await createSource() };
after(() => setting.server.stop());

const start = () => Sync.start(setting, `
  CREATE TYPE mood AS ENUM ('sad'); CREATE TABLE doc (id int PRIMARY KEY, n int, body text, mood mood); CREATE TABLE other (id int PRIMARY KEY);
  INSERT INTO doc SELECT i, i, 'text ' || i, 'sad' FROM generate_series(1, 2500) AS i`, ['doc', 'other']);

async function assertDrift(sync, change, actions) {
  const status = await sync.reach((each) => changesOf(each).includes(change));
  assertHas(status, { state: 'failed', failure_stage: 'schema', last_error: { code: 'SYNC_SCHEMA_DRIFT_DETECTED' }, valid_actions: actions });
  return status;
}

describe('drift', { concurrency: true }, () => {
  test('an added column or label is carried over, with its values in old rows', async () => {
    const sync = await start();
    await sync.source('ALTER TABLE doc ADD tier int NOT NULL DEFAULT 3, ADD empty text, ADD tags text[] DEFAULT \'{a,"b c"}\'; INSERT INTO doc (id, tier) VALUES (0, 4)');
    await sync.converge('doc');
    assert.deepEqual(await sync.target('SELECT tier FROM doc WHERE id < 2 ORDER BY id'), [{ tier: 4 }, { tier: 3 }]);

    await sync.source("ALTER TYPE mood ADD VALUE 'glad' BEFORE 'sad'");
    await sync.source("UPDATE doc SET mood = 'glad' WHERE id = 1; ALTER TABLE doc ADD serial serial, ADD luck float8 DEFAULT random(); UPDATE doc SET luck = NULL WHERE id = 2");
    await sync.converge('doc');
    assert.deepEqual(await sync.target('SELECT min(mood) FROM doc'), [{ min: 'glad' }]);
    await sync.reach('streaming');
  });

  test('a sync with a column that is not yet carried over is not streaming', async () => {
    const sync = await start();
    await sync.steer('pause');
    await sync.source('UPDATE doc SET n = 0; ALTER TABLE doc ADD key uuid DEFAULT gen_random_uuid()');
    assert.deepEqual(changesOf(await sync.status()), ['column_added key']);
    await sync.steer('resume');
    await sync.reach('streaming');
    assert.deepEqual(await sync.target('SELECT count(key)::int FROM doc'), [{ count: 2500 }]);
  });

  test('a dropped column is named, and a retry drops it', async () => {
    const sync = await start();
    await sync.source('UPDATE doc SET n = 0; ALTER TABLE doc DROP n, ADD later int DEFAULT 1; INSERT INTO other VALUES (1)');
    const status = await assertDrift(sync, 'column_dropped n', ['pause', 'retry', 'resnapshot']);
    assert.deepEqual(status.tables.map(({ state }) => state === 'failed'), [true, false]);
    await sync.converge('other');
    await sync.recover('retry', 'doc');
  });

  test('any other change of a column is named, and a resnapshot recovers', async () => {
    const sync = await start();
    for (const [statement, change] of [
      ['ALTER TABLE doc RENAME body TO content', 'column_renamed body'],
      ['ALTER TABLE doc ALTER n TYPE numeric USING n / 2.0', 'column_type_changed n'],
      ['ALTER TABLE doc ALTER content TYPE text USING upper(content)', 'column_rewritten content'],
      ["ALTER TYPE mood RENAME VALUE 'sad' TO 'blue'", 'label_renamed mood'],
    ]) {
      await sync.source(statement);
      await assertDrift(sync, change, ['pause', 'resnapshot']);
      await sync.source('VACUUM FULL doc');
      await assertDrift(sync, change, ['pause', 'resnapshot']);
      await sync.recover('resnapshot', 'doc');
    }
  });

  test('so is a change of a table', async () => {
    const sync = await start();
    for (const [statement, change, table] of [
      ['DROP TABLE other; CREATE TABLE other (name text PRIMARY KEY); INSERT INTO other VALUES (\'a\')', 'table_replaced', 'other'],
      ['ALTER TABLE doc DROP CONSTRAINT doc_pkey, ADD PRIMARY KEY (n)', 'key_changed', 'doc'],
      ['ALTER TABLE other RENAME TO another', 'table_renamed', 'another'],
      ['DROP TABLE another', 'table_dropped', 'doc'],
    ]) {
      await sync.source(statement);
      await assertDrift(sync, change, ['pause', 'resnapshot']);
      await sync.recover('resnapshot', table);
    }
    assert.deepEqual(await sync.target("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"), [{ tablename: 'doc' }]);
  });

  test('maintenance is no drift, and a table that loses its key is let go', async () => {
    const sync = await start();
    await sync.source('VACUUM FULL doc');
    await sync.source("CREATE INDEX ON doc (n); ALTER TABLE doc ALTER body SET DEFAULT 'x', ALTER n SET NOT NULL; TRUNCATE other");
    assert.deepEqual((await sync.reach('streaming')).schema_changes, []);

    await sync.source('ALTER TABLE doc DROP CONSTRAINT doc_pkey');
    await until('the source can update it again', () => sync.source('UPDATE doc SET n = 0 WHERE id = 1').catch(() => false));
    await assertDrift(sync, 'key_lost', ['pause', 'resnapshot']);
    await sync.peer.refused('resnapshot_synchronization', await sync.order('resnapshot'), 'SYNC_SELECTION_INVALID');
    await sync.source('ALTER TABLE doc ADD PRIMARY KEY (id)');
    await assertDrift(sync, 'table_unpublished', ['pause', 'resnapshot']);
    await sync.recover('resnapshot', 'doc');
  });

  test('a change that cannot be applied is named, without its value', async () => {
    const sync = await start();
    await sync.target('INSERT INTO other VALUES (424242)');
    await sync.source('INSERT INTO other VALUES (424242), (1)');
    const status = await sync.reach('failed');
    assertHas(status, { failure_stage: 'apply', last_error: { code: 'SYNC_TARGET_APPLY_FAILED' }, valid_actions: ['pause', 'retry', 'resnapshot'] });
    assert.match(status.last_error.message, /other/);
    assert.doesNotMatch(status.last_error.message, /424242/);
    await sync.target('DELETE FROM other');
    await sync.converge('other');
    await sync.reach('streaming');
  });

  test('a copy that keeps failing stops, so as to spare the source', async () => {
    const sync = await start();
    await sync.target("CREATE UNIQUE INDEX in_the_way ON doc (body)");
    await sync.source("UPDATE doc SET body = 'same' WHERE id < 3");
    const operation = await sync.ended((await sync.steer('resnapshot')).operation_id);
    assertHas(operation, { status: 'failed', error: { code: 'SYNC_TARGET_APPLY_FAILED' } });
    assertHas(await sync.status(), { failure_stage: 'snapshot', last_error: { details: { table_name: 'doc' } } });
    assert.deepEqual(await sync.target('SELECT subenabled FROM pg_subscription WHERE subname = $1', [sync.name]), [{ subenabled: false }]);
    await sync.target('DROP INDEX in_the_way');
    await sync.recover('retry', 'doc');
  });
});
