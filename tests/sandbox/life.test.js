// Expiry, and removal in spite of owners, failures and crashes, on a server that Howdah does not manage.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { assertHas, range, sleep, until } from '../support/basics.js';
import { modern } from '../support/peers.js';
import { connect, Postgres, sql } from '../support/postgres.js';
import { expire, listRemains, makeHome } from './support.js';

const postgres = await Postgres.create({ settings: 'max_prepared_transactions=5' });
await postgres.sql("CREATE ROLE keeper LOGIN CREATEDB CREATEROLE PASSWORD 'p@ss'");
const source = await postgres.database('source');
const env = { PGSANDBOX_ADMIN_DATABASE_URL: postgres.url(), PGSANDBOX_ALLOWED_EXTENSIONS: 'pg_trgm,absent,earthdistance' };
const home = makeHome({ config: '[sandbox]\ncleanup_interval=0', env });
const agent = home.agent();
after(() => agent.close());
const inOther = async (box, database) => Object.assign(new URL(await box.url()), { pathname: database }).href;

for (const admin of ['postgres', 'keeper:p%40ss']) {
  test(`nothing that its owner does keeps ${admin.split(':')[0]} from deleting a sandbox`, async () => {
    if (admin !== 'postgres') await postgres.sql('DROP DATABASE howdah_sandboxes WITH (FORCE)');
    const keeper = home.agent({ PGSANDBOX_ADMIN_DATABASE_URL: postgres.url('postgres', admin) });
    const [box, friend] = [await keeper.make(), await keeper.make()];
    await assert.rejects(sql(await inOther(box, friend.databaseName), 'SELECT'), /permission denied/);
    await assert.rejects(sql(await inOther(box, 'howdah_sandboxes'), 'SELECT'), /permission denied/);

    await friend.run('CREATE TABLE t (); CREATE SCHEMA s');
    await keeper.call('create_template_from_sandbox', { ...friend.id, templateName: 't' });
    const copy = await keeper.make({ templateName: 't' }, 'create_sandbox_from_template');
    await copy.run('DROP TABLE t; DROP SCHEMA s');
    const outside = await connect(await inOther(friend, 'postgres'));
    await friend.run(`GRANT ALL ON t TO ${box.roleName}, ${box.databaseName}; GRANT CONNECT ON DATABASE ${friend.databaseName} TO ${box.roleName};
      ALTER DATABASE ${friend.databaseName} SET statement_timeout = 1; ALTER DATABASE ${friend.databaseName} SET role = ${friend.roleName};
      ALTER DATABASE ${friend.databaseName} SET default_transaction_read_only = on`);
    await outside.query(`ALTER DATABASE ${friend.databaseName} ALLOW_CONNECTIONS false CONNECTION LIMIT 0`);
    await sql(await inOther(box, 'postgres'), 'SELECT lo_create(0); ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC');
    const holder = await connect(await box.url());
    await box.run(`ALTER DATABASE ${box.databaseName} IS_TEMPLATE true; BEGIN; CREATE TABLE p (); PREPARE TRANSACTION 'it''s'`);
    await holder.query("BEGIN; ALTER ROLE CURRENT_USER PASSWORD 'mine'");

    for (const each of [box, friend, copy]) await keeper.call('delete_database', each.id);
    await keeper.call('delete_template', { templateName: 't' });
    assert.deepEqual(await listRemains(postgres), []);
    await keeper.close();
  });
}

test("PGSandbox's own sandboxes are never touched, nor one that an operator has taken over", async () => {
  await postgres.sql('CREATE DATABASE pgsandbox_theirs_0123456789');
  await agent.refused('delete_database', { databaseName: 'pgsandbox_theirs_0123456789' }, 'database_not_found');
  const box = await agent.make();
  await box.run('CREATE TABLE precious AS SELECT 1 AS n');
  await until('it is renamed', () => postgres.sql(`ALTER DATABASE ${box.databaseName} RENAME TO kept`).catch(() => false));
  assert.match((await agent.refused('delete_database', box.id, 'pgsandbox_tool_failed')).message, /kept, which is no sandbox/);
  await postgres.sql(`REASSIGN OWNED BY ${box.roleName} TO postgres`, 'kept');
  assertHas(await agent.call('cleanup_expired'), { deleted: [], failures: [] });
  assert.deepEqual(await postgres.sql('TABLE precious', 'kept'), [{ n: 1 }]);
  assert.deepEqual(await listRemains(postgres), ['pgsandbox_theirs_0123456789']);
  await postgres.sql('DROP DATABASE pgsandbox_theirs_0123456789');
});

test('an extension that fails undoes the creation', async () => {
  await agent.refused('create_database', { extensions: ['pg_trgm', 'absent'] }, 'invalid_extensions');
  assert.match((await agent.refused('create_database', { extensions: ['earthdistance'] }, 'extension_setup_required')).message, /cube/);
  assert.deepEqual(await listRemains(postgres), []);
});

test('cleanup_expired takes only what has expired and passes the filters', async () => {
  const [old, labelled, fresh] = [await agent.make({ owner: 'a' }), await agent.make({ labels: { ci: 1, more: 2 } }), await agent.make()];
  await expire(postgres, old, labelled);
  assert.equal((await old.run('SELECT 1')).returnedRowCount, 1);
  assert.deepEqual((await agent.call('list_databases')).databases.map(({ databaseId }) => databaseId), [fresh.databaseId]);
  assertHas((await agent.call('list_databases', { includeExpired: true })).databases[2], { ...old.id, ttlStatus: 'expired', expired: true });

  const dry = await agent.call('cleanup_expired', { dryRun: true, owner: 'a' });
  assertHas(dry, { scope: 'profile', profile: 'default', dryRun: true, deleted: null, failures: null, filters: { owner: 'a' } });
  assert.deepEqual(Object.keys(dry.selected[0]), ['database_id', 'profile_name', 'database_name', 'role_name', 'owner', 'purpose', 'labels', 'created_at', 'expires_at', 'deleted_at']);
  assert.deepEqual(dry.selected.map((row) => row.database_id), [old.databaseId]);
  assertHas(await agent.call('cleanup_expired', { labels: { ci: 1 } }), { selected: null, deleted: [labelled.databaseId] });
  assertHas(await agent.call('cleanup_expired', { includeAllVersions: true }), { profile: null, deleted: [old.databaseId] });
  await agent.call('delete_database', fresh.id);
  assert.deepEqual(await listRemains(postgres), []);
});

test('an expired sandbox goes by itself, unless that is turned off', async () => {
  const [old, fresh] = [await agent.make(), await agent.make()];
  await expire(postgres, old);
  await sleep(1500);
  assert.equal((await listRemains(postgres)).length, 6);
  const sweeper = makeHome({ config: '[sandbox]\ncleanup_interval=1', env }).agent();
  await until('it has gone', async () => (await listRemains(postgres)).length === 3);
  await sweeper.close();
  await agent.call('delete_database', fresh.id);
});

test('the quota holds against calls at once, and spares calls without an owner', async () => {
  const limited = home.agent({ PGSANDBOX_MAX_ACTIVE_DATABASES_PER_OWNER: '2' });
  const answers = await Promise.all([...range(5).map(() => ({ owner: 'a' })), {}, {}, {}].map((args) => limited.envelope('create_database', args)));
  assert.equal(answers.filter(({ ok }) => ok).length, 5);
  assert.match(answers.find(({ ok }) => !ok).summary, /quota of 2/);
  await Promise.all(answers.filter(({ ok }) => ok).map(({ result }) => limited.call('delete_database', result)));
  await limited.close();
});

test('cleanup leaves a sandbox alone while it is being made, and cancelling undoes it', async () => {
  const locker = await connect(source);
  await locker.query('BEGIN; LOCK k');
  const request = modern('tools/call', { name: 'clone_database', arguments: { sourceDatabaseUrl: source } });
  agent.peer.send(request);
  await until('pg_dump waits', async () => (await postgres.sql("SELECT FROM pg_stat_activity WHERE application_name = 'pg_dump'")).length);
  await agent.call('cleanup_expired');
  assert.equal((await listRemains(postgres)).length, 3);
  assert.deepEqual((await agent.call('list_databases')).databases, []);
  agent.peer.send({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: request.id } });
  await until('it is undone', async () => (await listRemains(postgres)).length === 0);

  const { detailHandles } = await agent.refused('clone_database', { sourceDatabaseUrl: source, timeoutSeconds: 1 }, 'command_timeout');
  assertHas(detailHandles[0], { type: 'clone-timeout', timeoutSeconds: 1 });
  assert.deepEqual(await listRemains(postgres), []);
  await locker.end();
});

test('after kill -9 at any moment, cleanup knows all that is left', async () => {
  const model = await agent.make();
  await agent.call('create_template_from_sandbox', { ...model.id, templateName: 'base' });
  const states = new Set();
  for (const round of range(12)) {
    const doomed = home.agent();
    const victim = await doomed.make();
    for (const [name, args] of [
      ['create_database', { extensions: ['pg_trgm'] }],
      ['clone_database', { sourceDatabaseUrl: source }],
      ['create_sandbox_from_template', { templateName: 'base' }],
      ['delete_database', victim.id],
    ]) doomed.peer.send(modern('tools/call', { name, arguments: args }));
    await sleep(3 * round * round);
    await doomed.peer.running.kill();
    for (const { state } of await postgres.sql('SELECT state FROM howdah.sandboxes', 'howdah_sandboxes')) states.add(state);
  }
  assert.ok(states.has('making'));
  await agent.call('delete_template', { templateName: 'base' });
  await until('nothing is left', async () => {
    await expire(postgres, ...(await agent.call('list_databases')).databases);
    await agent.call('cleanup_expired');
    return (await listRemains(postgres)).length === 0;
  });
  assert.deepEqual(await postgres.sql('TABLE howdah.sandboxes', 'howdah_sandboxes'), []);
});
