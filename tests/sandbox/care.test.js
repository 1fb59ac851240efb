// What sandboxes must not do to the server that they are on, and what a person is told before they act.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { readManifests, sleep, until } from '../support/basics.js';
import { Postgres } from '../support/postgres.js';
import { Agent, expire, forgetOrigins, listRemains, makeHome, writeFiles } from './support.js';

const postgres = await Postgres.create({ settings: 'log_statement=ddl' });
await postgres.sql(`CREATE ROLE "Kee per" LOGIN CREATEDB CREATEROLE PASSWORD 'pw'`);
const env = { PGSANDBOX_ADMIN_DATABASE_URL: postgres.url('postgres', 'Kee%20per:pw') };
const home = makeHome({ config: '[sandbox]\ncleanup_interval=0', env });
let agent = home.agent();
after(() => agent.close());
const folder = path.join(home.env.PGSANDBOX_HOME, 'templates/default');

async function remake(name, owner = '"Kee per"') {
  await postgres.sql(`DROP DATABASE ${name} WITH (FORCE)`);
  await postgres.sql(`CREATE DATABASE ${name} OWNER ${owner}`);
  await postgres.sql('CREATE TABLE precious AS SELECT 1 AS n', name);
}

async function assertKeptAndDrop(name) {
  assert.deepEqual(await postgres.sql('TABLE precious', name), [{ n: 1 }]);
  await postgres.sql(`DROP DATABASE ${name} WITH (FORCE)`);
}

test('every role is named, since some hosted servers crash on a keyword in its place', async () => {
  const source = await postgres.database('source');
  await postgres.sql('CREATE POLICY p ON k TO postgres USING (true)', 'source');
  const box = await agent.make({ sourceDatabaseUrl: source }, 'clone_database');
  await agent.call('create_template_from_sandbox', { ...box.id, templateName: 't' });
  const copy = await agent.make({ templateName: 't' }, 'create_sandbox_from_template');
  for (const each of [box, copy]) await agent.call('delete_database', each.id);
  await agent.call('delete_template', { templateName: 't' });
  const log = fs.readFileSync(path.join(postgres.folder, 'log'), 'utf8');
  assert.doesNotMatch(log, /\b(TO|FROM|ROLE|BY|AUTHORIZATION) (CURRENT_USER|SESSION_USER|CURRENT_ROLE)\b/i);
  for (const statement of [/GRANT "\w+_role" TO "Kee per"/, /OWNER TO "Kee per"/, /CREATE POLICY p ON public\.k TO "\w+_role"/]) assert.match(log, statement);
});

for (const recorded of [true, false]) {
  test(`what has only taken a sandbox's name is left alone, ${recorded ? 'by its identity' : 'also where none was recorded'}`, async () => {
    const [first, second, whole] = [await agent.make(), await agent.make(), await agent.make()];
    await whole.run('CREATE TABLE t ()');
    await agent.call('create_template_from_sandbox', { ...whole.id, templateName: 't' });
    await remake(first.databaseName);
    await remake(second.databaseName);
    await postgres.sql(`DROP ROLE ${second.roleName}; CREATE ROLE ${second.roleName} LOGIN`);
    if (!recorded) {
      await agent.close();
      await forgetOrigins(postgres);
      agent = home.agent();
    }

    const { warnings } = await agent.envelope('delete_database', first.id);
    await assertKeptAndDrop(first.databaseName);
    assert.match(warnings.join(), /left alone/);
    await agent.refused('run_sql', { ...second.id, sql: 'SELECT' }, 'database_not_found');
    await expire(postgres, second, whole);
    await agent.call('cleanup_expired');
    await agent.call('delete_template', { templateName: 't' });
    await assertKeptAndDrop(second.databaseName);
    assert.deepEqual(await postgres.sql(`SELECT rolcanlogin FROM pg_roles WHERE rolname = '${second.roleName}'`), [{ rolcanlogin: true }]);
    await postgres.sql(`DROP ROLE ${second.roleName}; DROP ROLE IF EXISTS ${second.databaseName}`);
    assert.deepEqual(await listRemains(postgres), []);
  });
}

test("a database in a mould's place is neither copied nor dropped, nor a file beside the templates", async () => {
  const box = await agent.make();
  await box.run('CREATE TABLE t ()');
  fs.utimesSync(path.join(writeFiles({ 'backup.draft': 'mine' }, folder), 'backup.draft'), 0, 0);
  await agent.call('create_template_from_sandbox', { ...box.id, templateName: 't' });
  const [{ datname: mould }] = await postgres.sql("SELECT datname FROM pg_database WHERE datname ~ '^pgsandbox_template_'");
  await remake(mould);
  const copy = await agent.make({ templateName: 't' }, 'create_sandbox_from_template');
  assert.deepEqual(await copy.rows("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"), [{ tablename: 't' }]);
  await agent.call('delete_template', { templateName: 't' });
  await assertKeptAndDrop(mould);
  assert.deepEqual(fs.readdirSync(folder), ['backup.draft']);
  for (const each of [box, copy]) await agent.call('delete_database', each.id);
});

test("an operator's copy of a sandbox keeps its tables", async () => {
  const box = await agent.make();
  await box.run('CREATE TABLE precious AS SELECT 1 AS n');
  await postgres.sql(`CREATE DATABASE keepsake TEMPLATE ${box.databaseName}`);
  assert.match((await agent.refused('delete_database', box.id, 'pgsandbox_tool_failed')).message, /keepsake, which is no sandbox/);
  await assertKeptAndDrop('keepsake');
  const other = await agent.make();
  await remake(other.databaseName, other.roleName);
  await agent.refused('delete_database', other.id, 'pgsandbox_tool_failed');
  await assertKeptAndDrop(other.databaseName);
  await agent.call('cleanup_expired');
  assert.deepEqual(await listRemains(postgres), []);
});

test('a read-only host sweeps nothing', async () => {
  const box = await agent.make();
  await expire(postgres, box);
  const sweeping = makeHome({ config: '[sandbox]\ncleanup_interval=1', env });
  const reader = new Agent(sweeping.stdio(['--features', 'sandbox', '--read-only']));
  await reader.call('list_databases');
  await sleep(2500);
  assert.equal((await listRemains(postgres)).length, 3);
  const writer = sweeping.agent();
  await until('another has swept it', async () => (await listRemains(postgres)).length === 0);
  await Promise.all([reader.close(), writer.close()]);
});

test('each tool that writes says what it will do, and does nothing yet', async () => {
  const writers = readManifests(['sandbox']).filter(({ effect }) => effect === 'write').map(({ name }) => name);
  const config = `[server]\nfeatures=sandbox,projects\n[postgres]\nprofile=main\n[profile main]\nurl=${postgres.url()}\n[sandbox]\ncleanup_interval=0\n`;
  const profiles = [{ name: 'main' }, { name: 'local', managedLocal: true }];
  const guarded = makeHome({ config, env: { PGSANDBOX_CONFIG: path.join(writeFiles({ 'p.json': JSON.stringify({ profiles }) }), 'p.json') } });
  const sourceProjectId = guarded.json('setup').project_id;
  const free = new Agent(guarded.stdio());
  const [box, old] = [await free.make({ sourceProjectId }, 'clone_database'), await free.make()];
  await free.call('create_template_from_sandbox', { ...box.id, templateName: 'base' });
  await free.call('create_schema_snapshot', { ...box.id, snapshotName: 'before' });
  const repoPath = fs.realpathSync(writeFiles({}));
  await free.call('prepare_for_repo', { repoPath, migrationCommand: ['touch', 'ran'], seedCommand: ['touch', 'seeded'] });
  await expire(postgres, old);
  guarded.configure(`${config}[approval]\ntools=${writers.join(';')}`);
  const peer = guarded.stdio();
  const propose = async (tool, args) => (await peer.attempt(tool, args)).structuredContent;

  const named = `${box.databaseName} (a copy of the project "default")`;
  const cases = [
    ['ensure_postgres', {}, 'Start the PostgreSQL server of the profile "local"'],
    ['create_database', { ttlMinutes: 5 }, 'empty sandbox database on the profile "main"', 'after 5 minutes'],
    ['clone_database', { sourceProjectId }, 'the rows of the project "default", which has'],
    ['clone_database', { sourceDatabaseUrl: postgres.url('source', 'me:hush'), schemaOnly: true, excludeTables: ['k'] }, 'the schema of the database "source" at 127.0.0.1', 'tables k'],
    ['delete_database', box.id, `Delete the sandbox ${box.databaseName}`, box.roleName],
    ['get_connection_string', { ...box.id, includeCredentials: true }, named, 'with its password'],
    ['cleanup_expired', {}, `1 expired sandbox for good: ${old.databaseName}`],
    ['run_sql', { ...box.id, sql: 'CREATE TABLE a (); DROP TABLE a' }, '2 SQL statements', named, 'DROP TABLE a'],
    ['create_schema_snapshot', { ...box.id, snapshotName: 'before' }, named, 'replaces the snapshot'],
    ['delete_schema_snapshot', { ...box.id, snapshotName: 'before' }, 'Delete the schema snapshot before', named],
    ['create_template_from_sandbox', { ...box.id, templateName: 'base' }, named, 'template base', 'is lost'],
    ['create_sandbox_from_template', { templateName: 'base' }, 'from the template base'],
    ['delete_template', { templateName: 'base' }, 'Delete the template base'],
    ['prepare_for_repo', { repoPath, seedCommand: ['make', 'seed'] }, repoPath, '["make","seed"]'],
    ['run_repo_command', { ...box.id, repoPath }, '["touch","ran"]', repoPath, named],
    ['seed_database', { ...box.id, repoPath }, '["touch","seeded"]', named],
    ['validate_schema_change', { repoPath }, '["touch","ran"]', 'a new, empty sandbox'],
  ];
  assert.deepEqual([...new Set(cases.map(([tool]) => tool))].sort(), writers.sort());
  const before = await listRemains(postgres);
  for (const [tool, args, ...phrases] of cases) {
    const { summary } = await propose(tool, args);
    for (const phrase of phrases) assert.ok(summary?.includes(phrase), `${tool}: ${summary}`);
    assert.doesNotMatch(summary, /hush/);
  }
  assert.deepEqual([await listRemains(postgres), fs.readdirSync(repoPath)], [before, ['.pgsandbox']]);

  // An approval is for the command that was read, whatever the repository records afterwards.
  const args = { ...box.id, repoPath };
  const { approval, confirmation } = await propose('run_repo_command', args);
  guarded.say('approve', approval.id);
  await free.call('prepare_for_repo', { repoPath, migrationCommand: ['touch', 'other'] });
  assert.match((await propose('run_repo_command', { ...args, confirmation })).summary, /"other"/);
  await free.call('prepare_for_repo', { repoPath, migrationCommand: ['touch', 'ran'] });
  assert.equal((await propose('run_repo_command', { ...args, confirmation })).ok, true);
  assert.deepEqual(fs.readdirSync(repoPath).sort(), ['.pgsandbox', 'ran']);
  await Promise.all([free.close(), peer.close()]);
});
