// A sync removes only what it made, says so beforehand, and guards its source with no client there.
import assert from 'node:assert/strict';
import path from 'node:path';
import { after, describe, test } from 'node:test';
import { assertHas, makeFolder, sleep, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { changesOf, createSource, Sync, WATCHFUL } from './support.js';

const postgres = await createSource();
const home = Home.ready({ config: WATCHFUL });
const setting = { home, server: await home.serve(), postgres };
after(() => setting.server.stop());

const TWO = `CREATE TABLE doc (id int PRIMARY KEY, n int, body text); INSERT INTO doc VALUES (1, 1, 'a'), (2, 2, 'b');
  CREATE TABLE other (id int PRIMARY KEY); INSERT INTO other VALUES (1)`;
const start = () => Sync.start(setting, TWO, ['doc', 'other']);
const refuse = async (sync, action) => (await sync.peer.refused(`${action}_synchronization`, await sync.order(action), 'SYNC_TARGET_OBJECT_IN_THE_WAY')).message;

describe('a sync', { concurrency: true }, () => {
  test('keeps the views, tables, columns and constraints that a user has added to its project', async () => {
    const sync = await start();
    await sync.target(`CREATE VIEW numbers AS SELECT n FROM doc; CREATE VIEW others AS TABLE other; CREATE VIEW bodies AS SELECT body FROM doc GROUP BY id;
      ALTER TABLE doc ADD mine text, ADD CONSTRAINT positive CHECK (id > 0); CREATE TABLE another (precious text); INSERT INTO another VALUES ('kept');
      CREATE TABLE heir () INHERITS (doc); INSERT INTO heir VALUES (9)`);
    await sync.source('ALTER TABLE doc DROP n');
    assert.match(await refuse(sync, 'retry'), /public\.doc\.n must be dropped.*view numbers/);
    assert.match(await refuse(sync, 'resnapshot'), /view numbers/);
    await sync.target('DROP VIEW numbers');
    await sync.source('ALTER TABLE other RENAME TO another');
    assert.match(await refuse(sync, 'resnapshot'), /table public\.another that this sync did not make/);
    await sync.source('DROP TABLE another');
    assert.match(await refuse(sync, 'resnapshot'), /public\.other must be dropped.*view others/);

    await sync.target("DROP TABLE other CASCADE; CREATE TABLE other AS SELECT 'kept' AS precious");
    assert.match((await sync.propose('resnapshot')).summary, /for good.*public\.doc\.mine/);
    await sync.recover('resnapshot', '(SELECT id, body FROM ONLY doc)');
    assert.deepEqual(await sync.target('TABLE other UNION ALL TABLE another'), [{ precious: 'kept' }, { precious: 'kept' }]);
    assert.deepEqual(await sync.target('SELECT count(mine)::int AS mine, (SELECT count(*)::int FROM bodies) AS bodies FROM doc'), [{ mine: 0, bodies: 3 }]);
    await assert.rejects(sync.target('INSERT INTO doc VALUES (0)'), /positive/);
  });

  test('takes no column of the user for one that the source has added or dropped', async () => {
    const sync = await start();
    await sync.target("ALTER TABLE other ADD tag text; UPDATE other SET tag = 'mine'");
    await sync.source("ALTER TABLE other ADD tag text DEFAULT 'theirs'");
    assert.equal((await sync.reach('failed')).last_error.code, 'SYNC_TARGET_OBJECT_IN_THE_WAY');
    await sync.target('ALTER TABLE other RENAME tag TO my_tag; ALTER TABLE doc DROP n, ADD n int DEFAULT 7');
    await sync.source('ALTER TABLE doc DROP n');
    await sync.recover('retry');
    assert.deepEqual(await sync.target('SELECT my_tag, tag, n FROM other JOIN doc USING (id)'), [{ my_tag: 'mine', tag: 'theirs', n: 7 }]);
  });

  test('leaves alone a publication that has only taken its name', async () => {
    const syncs = [await start(), await start()];
    for (const sync of syncs) {
      await sync.source(`DROP PUBLICATION ${sync.name}; CREATE PUBLICATION ${sync.name} FOR TABLE doc`);
      assert.equal((await sync.status()).state, 'failed');
    }
    await syncs[1].recover('resnapshot', 'doc', 'other');
    for (const sync of syncs) {
      await sync.removeBesideOthers();
      assert.deepEqual(await sync.traces(), [sync.name]);
      assert.deepEqual(await sync.source('SELECT tablename FROM pg_publication_tables'), [{ tablename: 'doc' }]);
    }
  });

  test('is not led to a clone of its source, and prints SQL that removes nothing there', async () => {
    const sync = await start();
    const clone = await Sync.prepare(setting, `${TWO}; CREATE PUBLICATION ${sync.name} FOR TABLE doc`);
    assert.match(sync.reconnect(clone.sourceUrl).stderr, /another database than the source/);

    await postgres.sql(`ALTER DATABASE ${sync.database} CONNECTION LIMIT 0`);
    assert.equal(sync.reconnect(clone.sourceUrl).status, 0);
    assert.equal((await sync.status()).last_error.code, 'SYNC_RESNAPSHOT_REQUIRED');
    const { fix } = (await sync.removeBesideOthers()).left_on_source;
    await assert.rejects(clone.source(fix), /not the database that was synced/);
    assert.deepEqual(await clone.traces(), [sync.name]);
    await postgres.sql(`ALTER DATABASE ${sync.database} CONNECTION LIMIT -1`);
    await until('the slot is free', () => sync.source(fix).catch(() => false));
    assert.deepEqual(await sync.traces(), []);
  });

  test('says what each call will do, and asks again when that has changed', async () => {
    const peer = setting.server.peer();
    const sync = await Sync.prepare(setting, TWO);
    const tables = ['doc', { table_name: 'other', included_columns: ['id'] }];
    assert.match((await peer.call('select_synchronized_tables', sync.selection(tables))).summary,
      new RegExp(`2 tables \\(public.doc and public.other with only id\\) of the database ${sync.database} on 127.0.0.1`));
    await sync.select(tables);
    async function assertProposedAnew(caller, tool, args, first, change, second) {
      const { summary, confirmation } = await caller.call(tool, args);
      assert.match(summary, first);
      await sync.source(change);
      assert.match((await caller.call(tool, { ...args, confirmation })).summary, second);
    }
    const creating = new RegExp(`Create the project "${sync.database}".*replication slot.*2 tables`);
    await assertProposedAnew(peer, 'create_synchronized_project', sync.creation, creating, 'ALTER TABLE doc ADD salary int', creating);
    await sync.create();
    await sync.reach('streaming');

    assert.match((await sync.propose('pause')).summary, new RegExp(`^Pause the sync of 2 tables from the database ${sync.database}`));
    await sync.steer('pause');
    assert.match((await sync.propose('resume')).summary, /^Resume the sync of 2 tables/);
    await sync.steer('resume');
    await sync.source('ALTER TABLE doc DROP n');
    await assertProposedAnew(sync.peer, 'retry_synchronization', await sync.order('retry'),
      /drops.*1 column \(public\.doc\.n\)/, 'ALTER TABLE doc DROP body', /2 columns \(public\.doc\.n and public\.doc\.body\)/);
    await assertProposedAnew(sync.peer, 'resnapshot_synchronization', await sync.order('resnapshot'),
      /about 3 rows.*2 tables \(public\.doc and public\.other\)/, 'DROP TABLE other', /drops.*1 table \(public\.other\).*about 2 rows/);
  });
});

test('a restored home takes nothing from the home that still follows the source', async () => {
  const [kept, deleted, orphaned] = [await start(), await start(), await start()];
  const backup = path.join(makeFolder(), 'backup');
  home.say('backup', backup);
  const restored = new Home();
  restored.say('restore', backup);
  const server = await restored.serve();
  restored.token = home.token;
  const twinOf = (sync) => Object.assign(new Sync(), sync, { home: restored, server, url: restored.say('project', 'url', sync.project) });

  assert.match(twinOf(deleted).remove().left_on_source?.message ?? '', /restored from a backup/);
  const twin = twinOf(kept);
  assertHas(await twin.status(), { state: 'failed', valid_actions: ['resnapshot'] });
  assert.match((await twin.propose('resnapshot')).summary, /feeds another home and stays/);
  await twin.recover('resnapshot', 'doc');
  for (const sync of [kept, deleted]) await sync.source('UPDATE doc SET n = 5');
  for (const sync of [kept, deleted, twin]) await sync.converge('doc');
  twin.remove();
  assert.deepEqual(await kept.traces(), [kept.name, kept.name]);

  // A slot that nobody reads is taken for that of a home that is gone, which cannot read the new one.
  await orphaned.steer('pause');
  const heir = twinOf(orphaned);
  await until('the slot is idle', async () => /are replaced/.test((await heir.propose('resnapshot')).summary));
  await heir.recover('resnapshot', 'doc');
  assert.equal((await orphaned.traces()).filter((name) => name !== orphaned.name).length, 2);
  assertHas(await orphaned.status(), { state: 'failed', valid_actions: ['resnapshot'] });
  orphaned.remove();
  assert.equal((await orphaned.traces()).length, 2);
  await server.stop();
});

test('the source is guarded after the last client has gone, and by no process beyond its reach', async () => {
  const sync = await start();
  await setting.server.stop();
  await sync.source('ALTER TABLE doc ADD tier int DEFAULT 3; INSERT INTO doc VALUES (3)');
  await sync.converge('doc');
  await sync.source('ALTER TABLE doc DROP CONSTRAINT doc_pkey');
  await until('the application can update it', () => sync.source('UPDATE doc SET n = 0').catch(() => false));

  const daemon = home.json('postgres', 'status').daemon_pid;
  process.kill(daemon, 'SIGSTOP');
  try {
    const [reader, stranger] = [home.stdio(['--read-only', '--project', sync.project]), home.stdio(['--project', home.project])];
    await stranger.call('get_project');
    await sync.source('ALTER TABLE other DROP CONSTRAINT other_pkey');
    assert.ok(changesOf((await reader.call('get_synchronization_status')).sync).includes('key_lost'));
    await sleep(2500);
    assert.deepEqual(await sync.source('SELECT tablename FROM pg_publication_tables'), [{ tablename: 'other' }]);
    await Promise.all([reader.close(), stranger.close()]);
  } finally {
    process.kill(daemon, 'SIGCONT');
  }
  await until('the daemon has let it go', () => sync.source('UPDATE other SET id = 2').catch(() => false));
});
