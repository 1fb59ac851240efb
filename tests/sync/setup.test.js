// From a URL to a project: the preflight, the selection, and what they refuse.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { assertHas, freePort, until } from '../support/basics.js';
import { makeCertificate } from '../support/certificate.js';
import { Home } from '../support/home.js';
import { Postgres, sql } from '../support/postgres.js';
import { CONFIRMED, createSource, LOGICAL, PASSWORD, preflight, Sync } from './support.js';

const postgres = await createSource();
const home = Home.ready({ config: `[postgres]\nreplication_workers=3\nstore_profile=store\n[profile store]\nurl=${postgres.url()}\n[plan free]\nstorage_mib=500` });
const storeUrl = postgres.url('howdah_store');
const server = await home.serve();
const setting = { home, server, postgres };
const peer = server.peer();
after(() => server.stop());

const ONE = 'CREATE TABLE one (id int PRIMARY KEY, body text); INSERT INTO one VALUES (1, \'a\')';
const failuresOf = ({ checks }) => checks.filter((check) => check.status === 'failed');
const checkOf = ({ checks }, code) => checks.find((check) => check.code === code);

test('a preflight prints an id, changes nothing, and warns of unlimited WAL', async () => {
  const sync = await Sync.prepare(setting, ONE);
  const { stdout, status } = home.run(['sync', 'preflight', '--url-env', 'SOURCE'], { env: { SOURCE: sync.sourceUrl } });
  assert.equal(status, 0);
  assert.match(stdout, /^pf[a-z0-9]{22}\n$/);
  const { preflight: attempt } = await peer.call('get_synchronized_project_preflight', { preflight_attempt_id: stdout.trim() });
  assertHas(attempt, { status: 'source_ready', selection_generation: 0, selection: { selected_count: 0 }, valid_actions: ['list_tables', 'update_selection'] });
  assert.deepEqual(attempt.checks.filter((check) => check.status !== 'passed').map((check) => check.code), ['wal_retention']);
  assert.match(checkOf(attempt, 'wal_retention').fix, /max_slot_wal_keep_size/);
  assert.deepEqual(await sync.traces(), []);
  assert.ok(!(await peer.names()).includes('preflight_source'));
});

test('a source that cannot be entered gets the code of the cause', async () => {
  const cases = [
    ['postgresql://app:hunter2@[', 'SOURCE_URL_INVALID'],
    [postgres.url('postgres', 'app:hunter2', await freePort()), 'SOURCE_NETWORK_UNREACHABLE'],
    [postgres.url('postgres', 'app:hunter2'), 'SOURCE_AUTH_FAILED'],
    [`${postgres.url()}?sslmode=require`, 'SOURCE_TLS_REQUIRED'],
    [`host=db.test hostaddr=127.0.0.1 port=${postgres.port} user=postgres`, 'SOURCE_TLS_REQUIRED'],
  ];
  for (const [url, code] of cases) {
    const attempt = preflight(home, url);
    assertHas(attempt, { exit: 1, status: 'connection_failed', failure: { code }, valid_actions: [] });
    assert.ok(attempt.failure.fix);
    assert.doesNotMatch(attempt.printed, /hunter2/);
    await peer.refused('list_synchronized_source_tables', { attempt_id: attempt.attempt_id }, 'SYNC_ATTEMPT_NOT_READY');
  }
});

test('the SQL that a failed check gives does mend it', async () => {
  const poor = await Postgres.create();
  await poor.sql("CREATE ROLE weak LOGIN PASSWORD 'secret'; ALTER ROLE weak SET default_transaction_read_only = on");
  await poor.sql('ALTER SYSTEM SET max_replication_slots = 1');
  poor.restart();
  const url = poor.url('postgres', 'weak:secret');
  const failed = preflight(home, url);
  assert.deepEqual([...new Set(failuresOf(failed).map((check) => check.failure_code))], [
    'SOURCE_WAL_LEVEL_NOT_LOGICAL', 'SOURCE_PUBLICATION_PRIVILEGE_MISSING', 'SOURCE_REPLICATION_PRIVILEGE_MISSING', 'SOURCE_SLOT_CAPACITY_EXHAUSTED',
  ]);
  for (const { fix } of failuresOf(failed)) await poor.sql(fix);
  poor.restart();
  assertHas(preflight(home, url, '--attempt', failed.attempt_id), { exit: 0, attempt_id: failed.attempt_id, attempt_generation: 2, status: 'source_ready' });

  const { cert, key } = makeCertificate();
  poor.write('server.crt', cert);
  poor.write('server.key', key);
  poor.configure(`${LOGICAL}ssl=on`);
  poor.restart();
  assert.equal(checkOf(preflight(home, `host=db.test hostaddr=127.0.0.1 port=${poor.port} user=postgres`), 'tls').status, 'passed');
  poor.stop();
});

test('a table whose publication would break the source is refused, with what mends it', async () => {
  const sync = await Sync.prepare(setting, `
    CREATE TABLE nokey (n int); INSERT INTO nokey VALUES (1);
    CREATE TABLE only_unique (n int NOT NULL UNIQUE); CREATE TABLE nullable (n int UNIQUE);
    CREATE TABLE deferred (n int PRIMARY KEY DEFERRABLE);
    CREATE TABLE no_identity (n int PRIMARY KEY); ALTER TABLE no_identity REPLICA IDENTITY NOTHING;
    CREATE TABLE generated (n int PRIMARY KEY, twice int GENERATED ALWAYS AS (n * 2) STORED); ALTER TABLE generated REPLICA IDENTITY FULL;
    CREATE UNLOGGED TABLE fleeting (n int PRIMARY KEY); CREATE VIEW seen AS SELECT 1;
    CREATE TABLE split (n int PRIMARY KEY) PARTITION BY HASH (n); CREATE TABLE part PARTITION OF split FOR VALUES WITH (MODULUS 1, REMAINDER 0)`);
  await postgres.sql('CREATE TABLE theirs (n int PRIMARY KEY)', sync.database);
  const list = async () => (await peer.pages('list_synchronized_source_tables', { attempt_id: sync.attempt, limit: 4 })).flatMap((page) => page.tables);
  const tables = await list();
  const [KEY, KIND] = ['SYNC_KEY_UNAVAILABLE', 'TABLE_KIND_UNSUPPORTED'];
  assert.deepEqual(Object.fromEntries(tables.map((table) => [table.table_name, table.ineligible_code ?? table.eligible])), {
    deferred: KEY, fleeting: KIND, generated: KEY, no_identity: KEY, nokey: KEY, nullable: KEY, only_unique: KEY, part: true, seen: KIND, split: KIND, theirs: 'SOURCE_PUBLICATION_PRIVILEGE_MISSING',
  });
  assert.match(checkOf(preflight(home, sync.sourceUrl), 'table_keys').message, /public\.nokey/);
  const error = await peer.refused('select_synchronized_tables', sync.selection(['nokey']), 'SYNC_SELECTION_INVALID');
  assert.match(error.message, /refuse its own updates/);
  await sync.source('UPDATE nokey SET n = 2');

  const mendable = ['fleeting', 'generated', 'no_identity', 'only_unique'];
  for (const { fix } of tables.filter((table) => mendable.includes(table.table_name))) await sync.source(fix);
  assert.equal((await sync.select(mendable)).selection.selected_count, 4);
  assert.deepEqual((await list()).find((table) => table.table_name === 'only_unique').sync_key, { kind: 'unique_index', index_name: 'only_unique_n_key', columns: ['n'] });
});

test('a selection is checked, and has generations', async () => {
  const sync = await Sync.prepare(setting, `${ONE}; CREATE TABLE whole (id int PRIMARY KEY, v text); ALTER TABLE whole REPLICA IDENTITY FULL;
    CREATE TABLE two (id int PRIMARY KEY, code text NOT NULL UNIQUE); CREATE TABLE huge (id int PRIMARY KEY)`);
  const refuse = (tables, code) => peer.refused('select_synchronized_tables', sync.selection(tables), code);
  await refuse([], 'SYNC_SELECTION_EMPTY');
  for (const [tables, cause] of [
    [['absent'], /no table public\.absent/],
    [['one', 'one'], /twice/],
    [[{ table_name: 'one', included_columns: ['body'] }], /"id".*part of its key/],
    [[{ table_name: 'one', included_columns: ['id', 'nope'] }], /item 2/],
    [[{ table_name: 'whole', included_columns: ['id'] }], /REPLICA IDENTITY FULL/],
    [[{ table_name: 'two', sync_key_index_name: 'two_code_key' }], /not the replica identity/],
    [[{ table_name: 'two', destination_key_index_name: 'nope' }], /sync_key_candidates/],
  ]) assert.match((await refuse(tables, 'SYNC_SELECTION_INVALID')).message, cause);
  await postgres.sql("UPDATE pg_class SET relpages = 100000 WHERE relname = 'huge'", sync.database);
  await refuse(['huge'], 'SYNC_SELECTION_OVER_TIER_LIMIT');
  await peer.refused('create_synchronized_project', sync.creation, 'SYNC_SELECTION_EMPTY');

  const stale = sync.selection(['two']);
  assertHas(await sync.select(['one']), { selection_generation: 1, valid_actions: ['list_tables', 'update_selection', 'create_project'] });
  await peer.refused('select_synchronized_tables', stale, 'SYNC_SELECTION_GENERATION_CONFLICT');
  await peer.refused('create_synchronized_project', { ...sync.creation, expected_selection_generation: 0 }, 'SYNC_SELECTION_GENERATION_CONFLICT');
  for (const confirmations of [{}, { ...CONFIRMED, source_authority: false }]) {
    await peer.refused('create_synchronized_project', { ...sync.creation, confirmations }, 'SYNC_CONFIRMATIONS_INCOMPLETE');
  }
  await postgres.sql('ALTER ROLE app NOREPLICATION');
  await peer.refused('create_synchronized_project', sync.creation, 'SYNC_PREFLIGHT_NOT_ADMITTED');
  await postgres.sql('ALTER ROLE app REPLICATION');
  assert.deepEqual(await sync.traces(), []);

  await peer.refused('get_synchronized_project_preflight', { attempt_id: `pf${'0'.repeat(22)}` }, 'SYNC_ATTEMPT_NOT_FOUND');
  await sql(storeUrl, "UPDATE howdah.sync_attempts SET expires_at = now() - interval '1 second' WHERE id = $1", [sync.attempt]);
  await refuse(['one'], 'SYNC_ATTEMPT_EXPIRED');
});

test('an attempt makes one project, within the workers, and the password shows nowhere', async () => {
  const syncs = [];
  while (syncs.length < 3) syncs.push(await Sync.prepare(setting, ONE));
  for (const sync of syncs) await sync.select(['one']);
  const [first, second, third] = syncs;

  const args = { ...first.creation, idempotency_key: 'once' };
  const { confirmation } = await peer.call('create_synchronized_project', args);
  const created = await peer.call('create_synchronized_project', { ...args, confirmation });
  assertHas(created.project, { project_mode: 'synced', status: 'syncing' });
  assert.equal((await peer.call('create_synchronized_project', { ...args, confirmation })).project.id, (first.project = created.project.id));
  await peer.refused('create_synchronized_project', { ...first.creation, name: 'again' }, 'SYNC_ATTEMPT_NOT_READY');
  assertHas(await first.ended(created.operation_id), { status: 'succeeded', processed_units: 1, total_units: 1, result: { state: 'streaming' } });

  await second.create();
  await peer.refused('create_synchronized_project', third.creation, 'SYNC_CAPACITY_BLOCKED');
  second.remove();
  assert.deepEqual(await second.traces(), []);
  await third.create();
  await third.converge('one');

  await assert.rejects(third.target('SELECT subconninfo FROM pg_subscription'), /permission denied/);
  const logs = fs.readdirSync(home.folder, { recursive: true }).filter((file) => /(log|jsonl)$/.test(file));
  assert.ok(logs.length > 0);
  const stored = await sql(storeUrl, `SELECT query_to_xml(format('SELECT whole::text FROM howdah.%I AS whole', tablename), true, false, '')::text
                                      FROM pg_tables WHERE schemaname = 'howdah'`);
  const texts = [server.log, JSON.stringify([stored, await first.status()]), ...logs.map((file) => fs.readFileSync(path.join(home.folder, file), 'utf8'))];
  for (const text of texts) assert.ok(!text.includes(PASSWORD) && !text.includes(encodeURIComponent(PASSWORD)));
});

test('a project that is full stops its stream until it has room', async () => {
  const { id } = (await peer.call('list_projects')).projects.find((project) => project.project_mode === 'synced');
  const sync = Object.assign(new Sync(), { server, project: id });
  const become = async (status, enabled) => {
    await sync.status();
    await sql(storeUrl, 'UPDATE howdah.projects SET status = $2 WHERE id = $1', [id, status]);
    // The server still has the former status in its cache, and must not go by that.
    assert.equal((await sync.status()).pause_reason, enabled ? null : 'storage_limit');
    const url = home.say('project', 'url', id);
    await until(status, async () => (await sql(url, 'SELECT FROM pg_subscription WHERE subname = $1 AND subenabled = $2', [sync.name, enabled])).length);
  };
  await become('read_only', false);
  assertHas(await sync.status(), { state: 'paused', desired_state: 'running', pause_reason: 'storage_limit', valid_actions: ['pause'] });
  await become('ready', true);
});

test('the status says when no server watches', async () => {
  const { id } = (await peer.call('list_projects')).projects.find((project) => project.project_mode === 'synced');
  assert.deepEqual((await peer.call('get_synchronization_status', { project_id: id })).sync.warnings, []);
  await server.stop();
  const daemon = home.json('postgres', 'status').daemon_pid;
  process.kill(daemon, 'SIGSTOP');
  await sql(storeUrl, 'UPDATE howdah.syncs SET watched_until = now()');
  const { warnings } = home.json('call', 'get_synchronization_status', '--project', id).sync;
  process.kill(daemon, 'SIGCONT');
  assert.equal(warnings[0].code, 'SYNC_UNWATCHED');
});

test('a bad setting stops the start', () => {
  for (const [config, complaint] of [['[sync]\ncheck_interval=0', /check_interval.*from 1/], ['[sync]\nwal_limit=1', /no key wal_limit/]]) {
    assert.match(new Home({ config }).complaint(['sync', 'preflight', '--url-env', 'SOURCE']), complaint);
  }
});
