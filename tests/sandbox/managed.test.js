// Sandboxes on the managed server, as someone gets them who configures nothing.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { assertHas, readManifests } from '../support/basics.js';
import { findOlderBindir, sql } from '../support/postgres.js';
import { makeHome } from './support.js';

const home = makeHome();
const agent = home.agent();
after(() => agent.close());
const older = path.basename(path.dirname(findOlderBindir()));

test('27 tools are listed, and looking makes no server', async () => {
  const names = readManifests(['sandbox']).map(({ name }) => name).sort();
  assert.equal(names.length, 27);
  assert.deepEqual(await agent.peer.names(), names);
  assert.ok((await agent.peer.tools()).every(({ inputSchema }) => !inputSchema.properties.confirmation));

  const { profiles, toolCount, availablePostgresVersions } = await agent.call('list_profiles');
  assertHas(profiles[0], { name: 'local', default: true, managedLocal: true, source: 'configured' });
  assert.ok(toolCount === 27 && availablePostgresVersions.includes(older) && profiles.some(({ name }) => name === `local-pg${older}`));
  assert.equal((await agent.call('list_profiles', { includeDiscoveredLocal: false })).profiles.length, 1);
  assert.equal((await agent.call('doctor')).ok, true);
  assert.deepEqual((await agent.call('list_databases', { includeAllVersions: true })).databases, []);
  assert.deepEqual(await agent.call('list_templates'), []);
  await agent.refused('run_sql', { databaseName: 'none', sql: 'SELECT 1' }, 'database_not_found');
  assert.ok(!fs.existsSync(path.join(home.folder, 'postgres.state')));
});

test('a sandbox is made, used, listed and deleted', async () => {
  const labels = { task: 7, deep: { list: [1] } };
  const box = await agent.make({ nameHint: ' Fix "Bug"; #12 ', owner: 'me', labels, ttlMinutes: 5, extensions: [' PG_TRGM', 'vector', 'pg_trgm'], profile: null, unknown: 1 });
  assert.equal(box.databaseName, `pgsandbox_fix_bug_12_${box.databaseId.replaceAll('-', '').slice(0, 10)}`);
  assertHas(box, { profile: 'local', resolvedProfile: 'local', roleName: `${box.databaseName}_role`, installedExtensions: ['pg_trgm', 'vector'] });
  assert.ok(Math.abs(Date.parse(box.expiresAt) - Date.now() - 300000) < 60000);
  assert.match(box.connectionStringRedacted, /^postgresql:\/\/\w+:\*{4}@127\.0\.0\.1:\d+\/\w+\?sslmode=disable$/);
  assert.match(box.connectionStringsRedacted.localContainer, /:\*{4}@host\.docker\.internal:/);
  assert.ok(!('connectionString' in (await agent.call('get_connection_string', box.id))));

  assert.deepEqual(await sql(await box.url(), "SELECT current_user AS role, '[1,2]'::vector <-> '[1,4]' AS far"), [{ role: box.roleName, far: 2 }]);
  const { installedExtensions, scope } = await agent.call('list_extensions', { databaseName: box.databaseName, postgresVersion: `${box.resolvedPostgresVersion}.4` });
  assert.deepEqual([scope, installedExtensions.map(({ name }) => name)], ['sandbox', ['pg_trgm', 'plpgsql', 'vector']]);
  assertHas(await agent.call('list_extensions'), { scope: 'profile', databaseId: null, installedExtensions: [] });

  const { databases } = await agent.call('list_databases', { owner: 'me' });
  assertHas(databases[0], { ...box.id, labels, purpose: ' Fix "Bug"; #12 ', expired: false, ttlStatus: 'active', deletedAt: null });
  assert.doesNotMatch(JSON.stringify(databases), /password/);
  assert.deepEqual((await agent.call('list_databases', { owner: 'you' })).databases, []);
  assert.deepEqual(await agent.call('delete_database', box.id), { ...box.id, databaseName: box.databaseName, deleted: true });
  await agent.refused('delete_database', box.id, 'database_not_found');
});

test("a sandbox's role reaches no other database, even one that invites it", async () => {
  const project = home.json('setup').project_id;
  const [first, second] = [await agent.make(), await agent.make()];
  await second.run(`GRANT CONNECT ON DATABASE ${second.databaseName} TO PUBLIC`);
  const names = (await first.rows('SELECT datname FROM pg_database WHERE datallowconn')).map(({ datname }) => datname);
  assert.ok(names.some((name) => name.includes(project)) && ['howdah_store', 'howdah_sandboxes', 'postgres'].every((name) => names.includes(name)));
  const url = new URL(await first.url());
  for (const name of names.filter((each) => each !== first.databaseName)) {
    url.pathname = name;
    await assert.rejects(sql(url.href, 'SELECT'), /pg_hba/, name);
    if (name !== second.databaseName) await agent.refused('delete_database', { databaseName: name }, 'database_not_found');
  }
  for (const text of ['CREATE DATABASE mine', 'CREATE ROLE mine', "COPY (SELECT 1) TO PROGRAM 'true'", `SET ROLE ${second.roleName}`]) {
    await agent.refused('run_sql', { ...first.id, sql: text }, 'permission_denied');
  }
});

test('bad arguments are refused by their codes, and make nothing', async () => {
  const before = await agent.call('list_databases');
  for (const [args, code] of [
    [{ ttlMinutes: 0 }, 'invalid_ttl'],
    [{ ttlMinutes: 1441 }, 'invalid_ttl'],
    [{ ttlMinutes: 'soon' }, 'invalid_ttl'],
    [{ extensions: ['a b'] }, 'invalid_extensions'],
    [{ extensions: ['dblink'] }, 'extension_not_allowed'],
    [{ postgresVersion: 'latest' }, 'postgres_version_unavailable'],
    [{ postgresVersion: '9.6' }, 'postgres_version_unavailable'],
    [{ postgresVersion: '39' }, 'local_postgres_unavailable'],
    [{ profile: 'local', postgresVersion: '13' }, 'version_mismatch'],
    [{ labels: [] }, 'invalid_arguments'],
  ]) await agent.refused('create_database', args, code);
  const { category, detailHandles } = await agent.refused('create_database', { profile: 'nope' }, 'unknown_profile');
  assert.deepEqual([category, detailHandles], ['validation', [{ type: 'diagnostic', tool: 'list_profiles', invalidProfile: 'nope', knownProfiles: ['local'] }]]);
  await agent.refused('delete_database', {}, 'missing_sandbox');
  await agent.refused('list_databases', { profile: 'local', postgresVersion: '*' }, 'invalid_arguments');
  await agent.refused('ensure_postgres', { postgresVersion: '39', installMissing: false }, 'local_postgres_unavailable');
  assert.equal((await agent.call('list_databases')).databases.length, before.databases.length);
});

test('another major version gets a server of its own, which starts again when it is needed', async () => {
  const server = await agent.call('ensure_postgres', { postgresVersion: `${older}.2` });
  assertHas(server, { profileName: `local-pg${older}`, postgresVersion: older, installMethod: null, installedPackage: null });
  assert.equal(fs.readFileSync(path.join(server.dataDir, 'PG_VERSION'), 'utf8').trim(), older);
  assert.ok(server.adminUrlRedacted.includes(`:****@127.0.0.1:${server.port}/`));

  const box = await agent.make({ postgresVersion: older, nameHint: 'é'.repeat(9) + 'x'.repeat(99) });
  assert.ok(box.roleName.length <= 63);
  const all = await agent.call('list_databases', { postgresVersion: '*' });
  assert.deepEqual([all.scope, all.profiles, all.databases[0].databaseId], ['allVersions', ['local', `local-pg${older}`], box.databaseId]);
  assert.match((await box.rows('SHOW server_version'))[0].server_version, new RegExp(`^${older}\\.`));
  home.say('postgres', 'stop');
  assert.equal((await box.run('SELECT 1', { profile: box.profile })).returnedRowCount, 1);
});
