// Poolers, TLS, restarts, limits and timeouts.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { makeFolder, range, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { modern, upsertOf } from '../support/peers.js';
import { countWaiting, Postgres, sql } from '../support/postgres.js';

const UNAVAILABLE = 'DEPENDENCY_UNAVAILABLE';
const ONE = [{ id: 1, v: 'one' }];
const postgres = await Postgres.create();
const home = new Home({ config: '[server]\nfeatures=database,fixture' });

test('through PgBouncer with one server connection, nothing is left in the session', async () => {
  const direct = await postgres.database('pooled');
  await sql(direct, `ALTER DATABASE pooled SET bytea_output = 'escape'; CREATE VIEW bytes AS SELECT '\\x41'::bytea AS b;
                     CREATE SEQUENCE counter; CREATE VIEW sly AS SELECT nextval('counter')`);
  const url = postgres.url('pooled', 'postgres', await postgres.pgbouncer(1));
  const session = () => sql(url, `SELECT name, setting FROM pg_settings WHERE name <> 'application_name'
                                  UNION ALL SELECT name, statement FROM pg_prepared_statements
                                  UNION ALL SELECT locktype, mode FROM pg_locks WHERE locktype = 'advisory'`);
  const before = await session();
  const peer = home.stdioOn(url);
  assert.deepEqual(await peer.rows('k'), ONE);
  assert.deepEqual(await peer.rows('bytes'), [{ b: '\\x41' }]);
  await peer.refused('read_table_rows', { table_name: 'sly' }, 'DATABASE_ERROR');
  await peer.upsert('k', { id: 2 });
  await peer.refused('upsert_row', upsertOf('k', { id: 'x' }), 'ROW_VALUE_TYPE_INVALID');
  await peer.call('list_tables');

  const message = modern('tools/call', { name: 'fixture_sleep', arguments: { seconds: 600 } });
  peer.send(message);
  await until('it sleeps', () => countWaiting(direct));
  peer.send({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: message.id } });

  await sql(url, "INSERT INTO k VALUES (3, 'three')");
  assert.deepEqual(await session(), before);
  await peer.close();
});

test('through PgBouncer with two, 50 reads at once get 50 right answers', async () => {
  await sql(await postgres.database('shared'), 'INSERT INTO k SELECT n, n FROM generate_series(2, 51) AS n');
  const peer = home.stdioOn(postgres.url('shared', 'postgres', await postgres.pgbouncer(2)));
  const answers = await Promise.all(range(50, 2).map((id) => peer.rows('k', { filter: { must: [{ key: 'id', match: id }] } })));
  assert.deepEqual(answers, range(50, 2).map((id) => [{ id, v: String(id) }]));
  await peer.close();
});

test('after a restart, the next read and the next write just work', async () => {
  const peer = home.stdioOn(await postgres.database('restarted'));
  await Promise.all(range(8).map(() => peer.call('fixture_sleep', { seconds: 0.1 })));
  postgres.restart();
  assert.deepEqual(await peer.rows('k'), ONE);
  postgres.restart();
  await Promise.all(range(8, 2).map((id) => peer.upsert('k', { id })));
  await peer.close();
});

test('a database that is down leaves the others working, and recovers', async () => {
  const flaky = await Postgres.create();
  const managed = Home.ready();
  const [live, down] = [managed.attach('live', await postgres.database('live')), managed.attach('down', await flaky.database('down'))];
  flaky.stop();
  const server = await managed.serve();
  assert.equal((await server.inProject(down).refused('list_tables', {}, UNAVAILABLE)).retryable, true);
  assert.equal((await server.inProject(down).call('get_project_status')).status.database, 'unavailable');
  assert.deepEqual(await server.inProject(live).rows('k'), ONE);
  assert.match(managed.run(['doctor']).stdout, /fail +project down: cannot connect/);
  flaky.start();
  assert.deepEqual(await server.inProject(down).rows('k'), ONE);
  await server.stop();
});

test('a role with three connections serves many calls, and many killed clients', async () => {
  await postgres.database('scarce');
  await postgres.sql("CREATE ROLE few LOGIN PASSWORD 'x' CONNECTION LIMIT 3; GRANT SELECT ON k TO few", 'scarce');
  const backends = async () => (await postgres.sql("SELECT FROM pg_stat_activity WHERE usename = 'few'")).length;
  for (const session of range(5)) {
    const peer = home.stdioOn(postgres.url('scarce', 'few:x'));
    await Promise.all(range(10).map(() => peer.call('fixture_sleep', { seconds: 0.05 })));
    assert.deepEqual(await peer.rows('k'), ONE);
    if (session % 2) {
      await peer.running.kill();
    } else {
      peer.running.child.stdout.destroy();
      await peer.close();
    }
    await until('no backend remains', async () => (await backends()) === 0);
  }
});

test('a timeout stops the query itself, with or without a pooler', async () => {
  const direct = await postgres.database('slow');
  await sql(direct, 'CREATE VIEW dawdle AS SELECT pg_sleep(60)::text');
  const hasty = new Home({ config: '[postgres]\nstatement_timeout=1' });
  for (const url of [direct, postgres.url('slow', 'postgres', await postgres.pgbouncer(1))]) {
    const peer = hasty.stdioOn(url);
    await peer.refused('read_table_rows', { table_name: 'dawdle' }, 'ROW_STATEMENT_TIMEOUT');
    assert.equal(await countWaiting(direct), 0);
    assert.deepEqual(await peer.rows('k'), ONE);
    await peer.close();
  }
});

test("a database that its owner made read-only stays so", async () => {
  const url = await postgres.database('frozen');
  await postgres.sql('ALTER DATABASE frozen SET default_transaction_read_only = on');
  const peer = home.stdioOn(url);
  await peer.refused('upsert_row', upsertOf('k', { id: 2 }), 'STORAGE_READ_ONLY');
  assert.deepEqual(await peer.rows('k'), ONE);
  await peer.close();
});

test('a server that has frozen does not keep Howdah from exiting', async () => {
  const url = await postgres.database('stuck');
  const peer = home.stdioOn(url);
  peer.send(modern('tools/call', { name: 'fixture_sleep', arguments: { seconds: 600 } }));
  await until('it sleeps', () => countWaiting(url));
  const postmaster = parseInt(fs.readFileSync(path.join(postgres.folder, 'data/postmaster.pid'), 'utf8'));
  process.kill(postmaster, 'SIGSTOP');
  try {
    peer.running.child.stdout.destroy();
    await peer.close();
  } finally {
    process.kill(postmaster, 'SIGCONT');
  }
});

test('verify-full connects with the right authority and name, and never falls back', async () => {
  const folder = makeFolder();
  const issue = (name, ...more) =>
    execFileSync('openssl', ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-subj', `/CN=${name}`, '-keyout', `${name}.key`, '-out', `${name}.crt`, ...more], { cwd: folder, stdio: 'ignore' });
  issue('ours');
  issue('theirs');
  issue('db.example', '-CA', 'ours.crt', '-CAkey', 'ours.key');
  const url = (authority, host = 'db.example') =>
    `host=${host} hostaddr=127.0.0.1 port=${postgres.port} user=postgres dbname=secure sslmode=verify-full sslrootcert=${folder}/${authority}.crt`;
  const assertRefused = async (target, cause) => {
    const peer = home.stdioOn(target);
    assert.match((await peer.refused('list_tables', {}, UNAVAILABLE)).message, cause);
    await peer.close();
  };
  await sql(await postgres.database('secure'), 'CREATE VIEW link AS SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()');
  await assertRefused(url('ours'), /does not support SSL/);

  for (const kind of ['crt', 'key']) postgres.write(`server.${kind}`, fs.readFileSync(path.join(folder, `db.example.${kind}`)));
  postgres.configure('ssl=on');
  postgres.restart();
  const peer = home.stdioOn(url('ours'));
  assert.deepEqual(await peer.rows('link'), [{ ssl: true }]);
  await peer.close();
  await assertRefused(url('theirs'), /certificate verify failed/);
  await assertRefused(url('ours', 'other.example'), /does not match host name/);
});

for (const [what, limit, config] of [['total_connections', 100, 'total_connections=4'], ["the server's own limit", 16, '']]) {
  test(`many projects take turns under ${what}`, async () => {
    const crowded = await Postgres.create({ settings: `max_connections=${limit}` });
    const shared = new Home({ config: `[server]\nfeatures=projects,database,sql\n[postgres]\nprofile=main\npool_size=2\n${config}\n[profile main]\nurl=${crowded.url()}` });
    const many = await shared.serve(['--no-auth']);
    const ids = [];
    for (const name of range(config ? 8 : 18)) ids.push((await many.peer().confirmed('create_standard_project', { name: `p${name}` })).project.id);
    for (let round = 0; round < 3; round++) await Promise.all(ids.map((id) => many.inProject(id).call('list_tables')));
    for (const id of config ? ids : []) assert.deepEqual((await many.inProject(id).call('execute_sql', { sql: 'SELECT 1 AS one' })).rows, [{ one: 1 }]);
    const countBackends = async () => (await crowded.sql("SELECT count(*)::int FROM pg_stat_activity WHERE usename LIKE 'howdah_p%'"))[0].count;
    if (config) await until('those that were closed have gone', async () => (await countBackends()) === 4, 5);
    await many.stop();
  });
}
