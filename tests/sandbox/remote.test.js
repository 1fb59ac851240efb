// What callers may do over HTTP.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { makeFolder } from '../support/basics.js';
import { Postgres } from '../support/postgres.js';
import { Agent, expire, makeHome, writeFiles } from './support.js';

const REPO_TOOLS = ['prepare_for_repo', 'run_repo_command', 'seed_database', 'validate_schema_change'];
const NOBODY = 65534;

const postgres = await Postgres.create();
await postgres.database('shop');
await postgres.sql("CREATE ROLE reader LOGIN PASSWORD 'pw' IN ROLE pg_read_all_data");
const config = `[server]\nfeatures=sandbox,projects\n[postgres]\nprofile=main\n[profile main]\nurl=${postgres.url()}
[sandbox]\nsource_hosts=127.0.0.1:${postgres.port}\n`;
const home = makeHome({ config });
const project = home.json('setup').project_id;
const server = await home.serve();
after(() => server.stop());
const tokenFor = (...rights) => home.say('token', 'create', '--role', ...rights);
const agentFor = (...rights) => new Agent(server.peer('?features=sandbox', tokenFor(...rights)));
const [ann, bob] = [agentFor('developer'), agentFor('owner')];

test('the repo tools are hidden, and roles, scopes and read-only mode hold', async () => {
  const names = await ann.peer.names();
  assert.ok(names.length === 23 && !REPO_TOOLS.some((name) => names.includes(name)));
  assert.equal((await ann.envelope('run_repo_command', { repoPath: home.folder, command: ['true'] })).isError, true);
  const reading = await agentFor('viewer').peer.names();
  assert.ok(reading.includes('describe_schema') && !['run_sql', 'get_connection_string', 'create_database'].some((name) => reading.includes(name)));
  assert.deepEqual(await agentFor('owner', '--scopes', 'mcp:sandbox:read').peer.names(), reading);
  assert.deepEqual(await server.peer('?features=sandbox&read_only=true', ann.peer.token).names(), reading);
  await agentFor('viewer').refused('create_database', {}, 'permission_denied');
});

test('callers reach only their own sandboxes and templates', async () => {
  const [hers, his] = [await ann.make({ owner: 'bob' }), await bob.make()];
  await ann.call('create_template_from_sandbox', { ...hers.id, templateName: 'base' });
  for (const name of ['run_sql', 'delete_database', 'get_connection_string', 'describe_schema', 'list_schema_snapshots', 'create_template_from_sandbox']) {
    await bob.refused(name, { databaseName: hers.databaseName, sql: 'SELECT 1', templateName: 't' }, 'database_not_found');
  }
  await bob.refused('schema_diff', { ...his.id, baseDatabaseId: hers.databaseId }, 'database_not_found');
  await bob.declined('create_sandbox_from_template', { templateName: 'base' }, 'template_not_found');
  assert.deepEqual([await bob.call('list_templates'), (await bob.call('list_databases', { owner: 'bob' })).databases], [[], []]);
  await expire(postgres, hers);
  assert.deepEqual((await bob.call('cleanup_expired')).deleted, []);
  await ann.call('create_sandbox_from_template', { templateName: 'base' });
  assert.deepEqual(fs.readdirSync(home.env.PGSANDBOX_HOME), []);
});

test("a source must be on an allowed host, with the caller's own credentials", async () => {
  const url = postgres.url('shop', 'reader:pw');
  await ann.call('clone_database', { sourceDatabaseUrl: `${url}?sslmode=disable` });
  for (const sourceDatabaseUrl of [
    url.replace('127.0.0.1', 'localhost'),
    postgres.url('shop', 'reader:pw', server.port),
    postgres.url('shop'),
    `${url}?hostaddr=127.0.0.1`,
    `${url}?host=127.0.0.1,localhost`,
    `${url}?sslkey=${home.folder}/key`,
    `${url}?service=x`,
  ]) await ann.refused('clone_database', { sourceDatabaseUrl }, 'permission_denied');
});

test('a project is cloned only by who may read it', async () => {
  const sourceProjectId = project;
  home.attach('other', postgres.url('shop'));
  await agentFor('developer', '--scopes', 'mcp:sandbox:manage').refused('clone_database', { sourceProjectId }, 'permission_denied');
  home.say('member', 'add', 'cy', '--role', 'developer', '--projects', 'other');
  await new Agent(server.peer('', home.say('token', 'create', '--member', 'cy'))).refused('clone_database', { sourceProjectId }, 'database_not_found');
  await agentFor('developer', '--scopes', 'mcp:sandbox:manage,mcp:rows:read').call('clone_database', { sourceProjectId });
});

test('nothing is installed', async () => {
  const managed = await home.serve([], { env: { PGSANDBOX_POSTGRES_VERSION: '39' } });
  const agent = new Agent(managed.peer('', bob.peer.token));
  assert.match((await agent.refused('ensure_postgres', {}, 'local_postgres_unavailable')).message, /nothing is installed over HTTP/);
  await managed.stop();
});

test("with the operator's leave, commands run in its folders and as its account", async () => {
  const allowed = makeFolder();
  home.configure(`${config}repo_folders=${allowed}\nrepo_account=nobody`);
  if (process.getuid() !== 0) return assert.match(home.complaint(['serve']), /only root can/);
  const open = await home.serve();
  const agent = new Agent(open.peer('', ann.peer.token));
  const [repoPath, linked] = ['repo', 'linked'].map((name) => path.join(allowed, name));
  for (const folder of [repoPath, linked, `${allowed}-twin`]) fs.mkdirSync(folder);
  fs.chownSync(repoPath, NOBODY, NOBODY);
  fs.symlinkSync(home.folder, path.join(allowed, 'out'));
  const { id } = await agent.make();

  const { configPath } = await agent.call('prepare_for_repo', { repoPath, migrationCommand: ['id'] });
  assert.equal(fs.statSync(configPath).uid, NOBODY);
  assert.match((await agent.call('run_repo_command', { ...id, repoPath })).stdout, /^uid=65534\S* gid=65534\S*( groups=65534\S*)?\n$/);
  await agent.declined('run_repo_command', { ...id, repoPath, command: ['cat', path.join(home.folder, 'howdah.conf')] }, 'repo_command_failed');
  for (const outside of [home.folder, `${allowed}/out`, `${repoPath}/../..`, `${allowed}-twin`]) await agent.declined('seed_database', { ...id, repoPath: outside, command: ['id'] }, 'repo_not_found');
  fs.rmdirSync(`${allowed}-twin`);

  const secrets = writeFiles({ 'project.json': '{"migrationCommand": ["echo", "hush"]}' });
  fs.chmodSync(secrets, 0o700);
  fs.symlinkSync(secrets, path.join(linked, '.pgsandbox'));
  assert.match((await agent.refused('run_repo_command', { ...id, repoPath: linked }, 'pgsandbox_tool_failed')).message, /Permission denied/);
  return open.stop();
});
