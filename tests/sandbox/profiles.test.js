// PGSandbox's profile file and variables, and the plugin's own settings.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { assertHas, freePort } from '../support/basics.js';
import { Postgres } from '../support/postgres.js';
import { makeHome, writeFiles, writeProfiles } from './support.js';

const postgres = await Postgres.create();
await postgres.sql("CREATE ROLE keeper LOGIN SUPERUSER PASSWORD 'first-secret'");
const [{ major }] = await postgres.sql("SELECT (current_setting('server_version_num')::int / 10000)::text AS major");
const home = makeHome();

test('the profile file overrides the variables, and one profile that is down hides no other', async () => {
  const profiles = [
    { name: 'down', adminUrl: postgres.url('postgres', 'x:y', await freePort()), postgresVersion: '14' },
    { name: 'main', adminUrl: postgres.url('postgres', 'keeper:first-secret'), postgresVersion: `${major}.1`, databasePrefix: 'Team-A', defaultTtlMinutes: 2, maxTtlMinutes: 3, future: 1 },
    { name: 'locked', adminUrl: postgres.url('postgres', 'keeper:wrong') },
  ];
  const agent = home.agent({ PGSANDBOX_CONFIG: writeProfiles({ defaultProfile: 'main', profiles, telemetry: { enabled: false } }), PGSANDBOX_DATABASE_PREFIX: 'ignored' });
  const listed = await agent.call('list_profiles');
  assert.deepEqual(listed.profiles[1], { name: 'main', default: true, postgresVersion: major, port: postgres.port, managedLocal: false, allowedExtensions: [], adminUrl: postgres.url('postgres', 'keeper:****'), source: 'configured' });

  const box = await agent.make({ postgresVersion: major });
  assert.match(box.databaseName, /^team_a_sandbox_[0-9a-f]{10}$/);
  assert.equal((await box.run('SELECT 1')).returnedRowCount, 1);
  await agent.refused('create_database', { ttlMinutes: 4 }, 'invalid_ttl');
  await agent.refused('create_database', { extensions: ['pgcrypto'] }, 'extension_not_allowed');
  await agent.refused('create_database', { postgresVersion: '16' }, 'postgres_version_unavailable');
  assertHas(await agent.refused('create_database', { postgresVersion: '14' }, 'postgres_connection_failed'), { category: 'postgres', resolvedProfile: 'down' });
  await agent.refused('create_database', { profile: 'locked' }, 'postgres_auth_failed');
  await agent.refused('ensure_postgres', {}, 'local_postgres_unavailable');

  const { databases, failures } = await agent.call('list_databases', { includeAllVersions: true });
  assert.deepEqual([databases.length, failures.map(({ profile, category }) => `${profile} ${category}`)], [1, ['down profile_unavailable', 'locked profile_unavailable']]);
  const { result, warnings } = await agent.envelope('doctor');
  assert.equal(result.ok, false);
  assert.match(result.lines.join('\n'), /problem: profile down: cannot connect[^]*ok: profile main: PostgreSQL/);
  assert.match(warnings[0], /any role may connect to postgres, template1/);
  assert.doesNotMatch(JSON.stringify([listed, result, failures]), /first-secret|wrong/);
  await agent.close();
});

test("a new administrator's password leaves sandboxes usable", async () => {
  const first = home.agent({ PGSANDBOX_ADMIN_DATABASE_URL: postgres.url('postgres', 'keeper:first-secret') });
  const { id } = await first.make();
  await first.close();
  await postgres.sql("ALTER ROLE keeper PASSWORD 'second-secret'");
  const second = home.agent({ PGSANDBOX_ADMIN_DATABASE_URL: postgres.url('postgres', 'keeper:second-secret') });
  assert.equal((await second.call('run_sql', { ...id, sql: 'SELECT 1' })).returnedRowCount, 1);
  await second.close();
});

test("without PGSandbox's settings, the host's profiles serve", async () => {
  const hosted = makeHome({ config: `[postgres]\nprofile=main\n[profile main]\nurl=${postgres.url()}` });
  const agent = hosted.agent({ PGSANDBOX_DATABASE_PREFIX: 'mine', PGSANDBOX_ALLOWED_EXTENSIONS: ' pg_trgm ,' });
  const box = await agent.make({ extensions: ['pg_trgm'] });
  assert.deepEqual([box.profile, box.databaseName.split('_')[0]], ['main', 'mine']);
  await agent.close();
});

test('a mistake in the settings stops the start, and is named', () => {
  const file = (text) => ({ PGSANDBOX_CONFIG: path.join(writeFiles({ 'p.json': text }), 'p.json') });
  const one = (profile, more) => file(JSON.stringify({ profiles: [{ name: 'a', adminUrl: postgres.url(), ...profile }], ...more }));
  const elsewhere = 'postgresql://admin:hush@db.invalid/postgres';
  for (const [env, expected] of [
    [{ PGSANDBOX_CONFIG: path.join(home.folder, 'absent.json') }, /absent\.json.*No such file/],
    [file('{"profiles": ['), /p\.json: /],
    [file('[]'), /p\.json: /],
    [file('{"profiles": []}'), /profiles/],
    [one({ adminUrl: undefined }), /profile "a": it has no adminUrl/],
    [one({ adminUrl: 'postgresql://a:hu@sh@h/d' }), /URL cannot be read/],
    [one({ maxTtlMinutes: 5 }), /default TTL is longer/],
    [one({}, { defaultProfile: 'b' }), /defaultProfile/],
    [one({ adminUrl: elsewhere }), /db\.invalid, which is not this machine/],
    [one({ adminUrl: elsewhere, allowExternalAdminUrl: true, allowedAdminHosts: ['other.invalid'] }), /db\.invalid/],
    [{ PGSANDBOX_MAX_TTL_MINUTES: '1h' }, /PGSANDBOX_MAX_TTL_MINUTES must be a whole number/],
  ]) {
    const complaint = home.complaint(['stdio', '--features', 'sandbox'], { env, input: '' });
    assert.match(complaint, expected);
    assert.doesNotMatch(complaint, /hush|hu@sh/);
  }
  for (const env of [file(`\uFEFF{"profiles":[{"name":"a","managedLocal":true}]}`), { PGSANDBOX_ADMIN_DATABASE_URL: elsewhere, PGSANDBOX_ALLOW_EXTERNAL_ADMIN_URL: 'Yes' }]) {
    assert.equal(home.run(['plugins', '--features', 'sandbox'], { env }).status, 0);
  }
  for (const [config, expected] of [
    ['cleanup=1', /has no key cleanup/],
    ['repo_folders=/', /go together/],
    ['repo_folders=here\nrepo_account=nobody', /here, which is no folder/],
    ['repo_folders=/\nrepo_account=root', /neither root nor/],
    ['repo_folders=/\nrepo_account=no-such-account', /names no account/],
  ]) assert.match(makeHome({ config: `[sandbox]\n${config}` }).complaint(['stdio', '--features', 'sandbox'], { input: '' }), expected);
});
