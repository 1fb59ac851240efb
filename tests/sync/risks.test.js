// What a sync would leak or harm, and that only an operator can accept it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, describe, test } from 'node:test';
import { assertHas, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { sql } from '../support/postgres.js';
import { changesOf, createSource, preflight, Sync, WATCHFUL } from './support.js';

const postgres = await createSource();
const home = Home.ready({ config: `${WATCHFUL}[postgres]\nstore_profile=store\n[profile store]\nurl=${postgres.url()}\n` });
const setting = { home, server: await home.serve(), postgres };
const peer = setting.server.peer();
after(() => setting.server.stop());

const NOTE = "CREATE TABLE note (id int PRIMARY KEY, tenant text, body text); INSERT INTO note VALUES (1, 'a', 'apple'), (2, 'b', 'boat');";
const protect = (table) => `ALTER TABLE ${table} ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON ${table} USING (tenant = current_user);`;
const checkOf = ({ checks }, code) => checks.find((check) => check.code === code);
const warningOf = ({ warnings }, code) => warnings.find((warning) => warning.code === code)?.message;

async function listTables(sync) {
  const { tables } = await peer.call('list_synchronized_source_tables', { attempt_id: sync.attempt });
  return Object.fromEntries(tables.map((table) => [table.table_name, table]));
}

describe('a sync', { concurrency: true }, () => {
  test('takes no table with row-level security, its own or inherited, until an operator accepts that', async () => {
    const sync = await Sync.prepare(setting, `${NOTE} ${protect('note')}
      CREATE TABLE top (id int PRIMARY KEY, tenant text) PARTITION BY RANGE (id); ${protect('top')}
      CREATE TABLE middle PARTITION OF top DEFAULT PARTITION BY RANGE (id); CREATE TABLE leaf PARTITION OF middle DEFAULT;
      CREATE TABLE child (PRIMARY KEY (id)) INHERITS (note);
      CREATE TABLE later (id int PRIMARY KEY, tenant text); GRANT SELECT (id) ON later TO PUBLIC`);
    const codes = async () => Object.values(await listTables(sync)).filter((table) => table.ineligible_code === 'SYNC_ROW_SECURITY_UNACCEPTED').map((table) => table.table_name);
    assert.deepEqual(await codes(), ['child', 'leaf', 'note']);
    assert.match((await peer.refused('select_synchronized_tables', sync.selection(['leaf']), 'SYNC_SELECTION_INVALID')).message, /row-level security/);
    assert.deepEqual((await peer.names()).filter((name) => /accept|preflight_source/.test(name)), []);

    const accepted = preflight(home, sync.sourceUrl, '--attempt', sync.attempt, '--accept-row-security');
    assert.match(checkOf(accepted, 'row_security').message, /accepted.*public\.leaf.*public\.note/);
    assert.match(checkOf(accepted, 'column_grants').message, /public\.later/);
    await sync.source(protect('later'));
    assert.deepEqual(await codes(), ['later']);

    await sync.select(['note', 'leaf']);
    assert.match((await peer.call('create_synchronized_project', sync.creation)).summary, /row-level security hides in: public\.note and public\.leaf/);
    await sync.create();
    assert.match(warningOf(await sync.reach('streaming'), 'SYNC_ROW_SECURITY_NOT_COPIED'), /public\.leaf and public\.note/);
    await sync.recover('resnapshot', 'ONLY note');
  });

  test('closes its project when a table gets a policy, until an operator accepts that or the policy goes', async () => {
    const sync = await Sync.start(setting, NOTE, ['note']);
    const read = () => sync.peer.attempt('list_context_collections');
    const reachClosed = (closed) => until(`closed is ${closed}`, async () => Boolean((await read()).isError) === closed);
    await reachClosed(false);
    await sync.source(protect('note'));
    await reachClosed(true);
    assertHas(await sync.status(), { state: 'failed', failure_stage: 'row_security', last_error: { code: 'SYNC_ROW_SECURITY_UNACCEPTED' }, valid_actions: ['pause', 'resnapshot'] });
    await sync.peer.refused('list_context_collections', {}, 'PROJECT_NOT_READY');
    assert.match(JSON.stringify(await sync.peer.call('get_project')), /row-level security.*public\.note/);
    await sync.peer.refused('resnapshot_synchronization', await sync.order('resnapshot'), 'SYNC_SELECTION_INVALID');

    await postgres.sql(`ALTER DATABASE ${sync.database} CONNECTION LIMIT 0`);
    await sync.steer('retry');
    assert.equal((await sync.peer.call('get_project')).project.status, 'syncing');
    await postgres.sql(`ALTER DATABASE ${sync.database} CONNECTION LIMIT -1`);
    await sync.source('ALTER TABLE note DISABLE ROW LEVEL SECURITY');
    await reachClosed(false);

    await sync.source("ALTER TABLE note ENABLE ROW LEVEL SECURITY; INSERT INTO note VALUES (3, 'c', 'cloud')");
    await reachClosed(true);
    assert.match(home.json('call', 'accept_synchronized_row_security', '--project', sync.project, '--yes').sync.warnings[0].message, /public\.note/);
    await reachClosed(false);
    await sync.converge('note');
    assert.match(home.complaint(['sync', 'accept-row-security', '--project', sync.project, '--yes']), /no table of this sync/);
  });

  test('that release 1.1 made names its policies, finds what has gone wrong, and knows what it made', async () => {
    const sync = await Sync.start(setting, `${NOTE} ${protect('note')} CREATE TABLE gone (id int PRIMARY KEY)`, ['note', 'gone'], '--accept-row-security');
    await sync.target("UPDATE note SET body = 'stale' WHERE id = 2");
    await sql(postgres.url('howdah_store'), `
      DELETE FROM howdah.sync_copies WHERE project_id = '${sync.project}';
      UPDATE howdah.syncs SET accepted = NULL, made = NULL, copies_known = false, generation = generation + 1,
        mirror = (SELECT jsonb_agg(value - 'version') FROM jsonb_array_elements(mirror)) WHERE project_id = '${sync.project}'`);
    const status = await sync.reach((each) => changesOf(each).join() === 'column_rewritten body');
    assert.match(warningOf(status, 'SYNC_ROW_SECURITY_NOT_COPIED'), /public\.note/);
    assert.equal((await sync.peer.call('get_project')).project.status, 'ready');
    await sync.source('DROP TABLE gone');
    await sync.recover('resnapshot', 'note');
    assert.deepEqual(await sync.target("SELECT to_regclass('gone')"), [{ to_regclass: null }]);
    assert.deepEqual(await sync.traces(), [sync.name, sync.name]);
  });

  test('takes no index for a key whose NOT NULL is not valid, and no key or reference with a period', async () => {
    const sync = await Sync.prepare(setting, `
      CREATE TABLE loose (u int); INSERT INTO loose VALUES (NULL), (NULL), (1); CREATE UNIQUE INDEX loose_u ON loose (u);
      ALTER TABLE loose ADD CONSTRAINT present NOT NULL u NOT VALID, REPLICA IDENTITY FULL;
      CREATE TABLE second (id int PRIMARY KEY, u int UNIQUE); ALTER TABLE second ADD NOT NULL u NOT VALID;
      CREATE TABLE timed (id int4range, during daterange, PRIMARY KEY (id, during WITHOUT OVERLAPS));
      CREATE TABLE nulls (u int UNIQUE NULLS NOT DISTINCT); ALTER TABLE nulls REPLICA IDENTITY FULL;
      CREATE TABLE virtual (id int PRIMARY KEY, twice int GENERATED ALWAYS AS (id * 2) VIRTUAL); ALTER TABLE virtual REPLICA IDENTITY FULL;
      CREATE TABLE dropped (u int NOT NULL); CREATE UNIQUE INDEX d ON dropped (u); ALTER TABLE dropped REPLICA IDENTITY USING INDEX d; DROP INDEX d;
      CREATE TABLE covering (id int, v text, PRIMARY KEY (id) INCLUDE (v), CHECK (id > 0) NOT ENFORCED)`);
    const tables = await listTables(sync);
    assert.deepEqual(Object.values(tables).filter((table) => table.eligible).map((table) => table.table_name), ['covering', 'second']);
    assert.deepEqual(tables.second.sync_key_candidates.map((key) => key.columns), [['id']]);
    assert.deepEqual(tables.covering.sync_key.columns, ['id']);
    await sync.source(`DELETE FROM loose WHERE u IS NULL; ${tables.loose.fix}`);
    assert.deepEqual((await listTables(sync)).loose.sync_key.columns, ['u']);
  });
});

test('beyond loopback, a source without a limit on WAL is refused unless an operator accepts that', async () => {
  const sync = await Sync.start(setting, NOTE, ['note']);
  const remote = `host=db.test hostaddr=127.0.0.1 port=${postgres.port} user=postgres dbname=${sync.database} sslmode=disable`;
  assertHas(preflight(home, remote), { exit: 1, failure: { code: 'SOURCE_WAL_RETENTION_UNLIMITED' }, valid_actions: [] });
  assert.match(sync.reconnect(remote).stderr, /max_slot_wal_keep_size/);
  assert.equal(sync.reconnect(remote, '--accept-unlimited-wal').status, 0);
  assert.ok(warningOf(await sync.status(), 'SYNC_WAL_UNLIMITED'));

  const second = Object.assign(new Sync(), setting, { database: 'second', attempt: preflight(home, remote, '--accept-unlimited-wal').attempt_id });
  await second.select(['note']);
  await second.create();
  await second.reach('streaming');

  await postgres.sql("ALTER SYSTEM SET max_slot_wal_keep_size = '1GB'");
  await postgres.sql('SELECT pg_reload_conf()');
  assert.equal(checkOf(preflight(home, remote), 'wal_retention').status, 'passed');
  assert.deepEqual((await sync.status()).warnings, []);
});

test('a failure that quotes a value is withheld once the project has a mask, which does not hinder a comparison', async () => {
  const sync = await Sync.start(setting, NOTE, ['note']);
  await sync.target(`CREATE FUNCTION refuse () RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''no %'', NEW.body; END';
    CREATE TRIGGER refuse BEFORE INSERT ON note FOR EACH ROW EXECUTE FUNCTION refuse (); ALTER TABLE note ENABLE ALWAYS TRIGGER refuse`);
  await sync.ended((await sync.steer('resnapshot')).operation_id);
  assert.match((await sync.status()).last_error.message, /apple/);
  fs.appendFileSync(path.join(home.folder, 'howdah.conf'), `[masking ${sync.project}]\ncolumns=public.note.body\n`);
  const status = await sync.reach((each) => !JSON.stringify(each).includes('apple'));
  assertHas(status.last_error, { code: 'SYNC_TARGET_APPLY_FAILED', details: { table_name: 'note' } });

  await sync.target('DROP TRIGGER refuse ON note');
  await sync.recover('retry', 'note');
  await sync.source('ALTER TABLE note ALTER body TYPE text USING upper(body)');
  assert.deepEqual(changesOf(await sync.reach('failed')), ['column_rewritten body']);
});
