// Servers that die under writes, and the guarding of the source.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { assertHas, sleep, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { connect, countWaiting, findOlderBindir } from '../support/postgres.js';
import { createSource, Sync, WATCHFUL } from './support.js';

const home = Home.ready({ config: `${WATCHFUL}wal_warning_mib=20\nwal_limit_mib=60\n[operations]\nlease=3` });
const setting = { home, server: await home.serve(), postgres: await createSource(findOlderBindir()) };
const { postgres } = setting;
after(() => setting.server.stop());

const LEDGER = `
  CREATE TABLE account (id int PRIMARY KEY, balance int); INSERT INTO account SELECT generate_series(1, 2000), 0;
  CREATE TABLE entry (id bigserial PRIMARY KEY, account int REFERENCES account, note text)`;

function keepWriting(sync) {
  const writer = { count: 0, going: true };
  const ended = (async () => {
    for (; writer.going; await sleep(10)) {
      await sync.source(`UPDATE account SET balance = balance + 1 WHERE id % 200 = ${writer.count % 200};
        INSERT INTO entry (account, note) SELECT i, random() FROM generate_series(1, 5) AS i;
        DELETE FROM entry WHERE id % 97 = ${writer.count % 97}`).then(() => writer.count++, () => {});
    }
  })();
  writer.more = (from = writer.count) => until('it has written more', () => writer.count > from + 5);
  writer.stop = () => ((writer.going = false), ended);
  return writer;
}

function crashTarget() {
  const file = path.join(home.json('postgres', 'status').data_directory, 'postmaster.pid');
  process.kill(parseInt(fs.readFileSync(file, 'utf8')), 'SIGQUIT');
  return until('it has gone', () => !fs.existsSync(file));
}

async function restartHowdah(sync) {
  await setting.server.kill();
  sync.server = setting.server = await home.serve();
}

const burn = (sync, mebibytes) => sync.source(`SELECT pg_logical_emit_message(true, 'filler', repeat('x', ${mebibytes} * 1048576))`);

test('after each server has died under writes, every table has the source\'s rows', async () => {
  const sync = await Sync.prepare(setting, LEDGER);
  const writer = keepWriting(sync);
  await sync.select(['account', 'entry']);
  await sync.create();
  await sync.reach('streaming');

  postgres.stop('immediate');
  assertHas(await sync.status(), { state: 'failed', failure_stage: 'source', lag_bytes: null, last_error: { code: 'SOURCE_NETWORK_UNREACHABLE' } });
  await sync.peer.refused('resnapshot_synchronization', await sync.order('resnapshot'), 'SOURCE_NETWORK_UNREACHABLE');
  postgres.start();
  await writer.more();
  await sync.reach('streaming');

  await crashTarget();
  await writer.more();
  home.say('postgres', 'start');
  await sync.reach('streaming');

  await restartHowdah(sync);
  await sync.steer('pause');
  await writer.more();
  await sync.steer('resume');
  await writer.stop();
  await sync.converge('account', 'entry');

  const again = keepWriting(sync);
  await sync.steer('resnapshot');
  await sync.reach('streaming');
  await again.more();
  await again.stop();
  await sync.converge('account', 'entry');
  assert.deepEqual(sync.remove().left_on_source, undefined);
  assert.deepEqual(await sync.traces(), []);
});

test('a snapshot that Howdah died in is finished by the next process', async () => {
  const sync = await Sync.start(setting, LEDGER, ['account', 'entry']);
  const writer = keepWriting(sync);
  const blocker = await connect(sync.url);
  await blocker.query('BEGIN; LOCK entry IN ACCESS SHARE MODE');
  await sync.steer('resnapshot');
  await until('it has emptied one table, and waits for the other', () => countWaiting(sync.url));
  assert.equal((await sync.peer.call('get_project')).project.status, 'syncing');
  await restartHowdah(sync);
  await blocker.end();
  await sync.reach('streaming');
  await writer.stop();
  await sync.converge('account', 'entry');
  assert.deepEqual(await sync.traces(), [sync.name, sync.name]);
  sync.remove();
});

test('past the limit of WAL, the slot is released', async () => {
  const sync = await Sync.start(setting, LEDGER, ['account']);
  await sync.steer('pause');
  await burn(sync, 25);
  assert.deepEqual((await sync.status()).warnings.map(({ code }) => code), ['SYNC_WAL_RETAINED']);
  await until('the log warns', () => (setting.server.log + fs.readFileSync(path.join(home.folder, 'daemon.log'))).includes('MiB of WAL for this sync'));
  assert.equal((await sync.traces()).length, 2);

  await burn(sync, 40);
  await sync.source('UPDATE account SET balance = 1');
  await until('the slot is gone', async () => (await sync.traces()).length === 1);
  assertHas(await sync.status(), { state: 'failed', failure_stage: 'retention', last_error: { code: 'SYNC_RESNAPSHOT_REQUIRED' }, valid_actions: ['resnapshot'] });
  await sync.steer('resnapshot');
  await sync.reach('streaming');
  await sync.converge('account');

  await crashTarget();
  await burn(sync, 65);
  await until('it is released even while the store is down', async () => (await sync.traces()).length === 1);
  home.say('postgres', 'start');
  assert.equal((await sync.reach('failed')).last_error.code, 'SYNC_RESNAPSHOT_REQUIRED');
  sync.remove();
});

test('a changed password is mended by reconnect, and a deletion says what it left', async () => {
  const sync = await Sync.start(setting, LEDGER, ['account']);
  await postgres.sql("CREATE ROLE successor LOGIN REPLICATION PASSWORD 'new' IN ROLE app; ALTER ROLE app NOLOGIN");
  await postgres.sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'app'");
  assert.equal((await sync.reach('failed')).last_error.code, 'SOURCE_AUTH_FAILED');
  const reconnect = (database) => home.run(['sync', 'reconnect', '--project', sync.project, '--url-env', 'URL'], { env: { URL: postgres.url(database, 'successor:new') } });
  assert.match(reconnect('postgres').stderr, /does not have this sync's publication/);
  assert.equal(reconnect(sync.database).status, 0);
  sync.sourceUrl = postgres.url(sync.database, 'successor:new');
  await sync.source('UPDATE account SET balance = 2');
  await sync.converge('account');

  postgres.stop();
  const { left_on_source: left } = sync.remove();
  assertHas(left, { slot: sync.name, publication: sync.name });
  postgres.start();
  await sync.source(left.fix);
  assert.deepEqual(await sync.traces(), []);
  await postgres.sql('ALTER ROLE app LOGIN');
});
