import assert from 'node:assert/strict';
import fs from 'node:fs';
import { after, test } from 'node:test';
import { sleep } from '../support/basics.js';
import { Home } from '../support/home.js';
import { connect, Postgres, sql } from '../support/postgres.js';

const PASSWORD = 'a@b/c#d%e:f ?';
const external = await Postgres.create();
await external.sql(`CREATE ROLE keeper LOGIN CREATEDB CREATEROLE PASSWORD '${PASSWORD}'`);
const home = Home.ready({ config: `[profile far]\nurl=${external.url('postgres', 'keeper')}\npassword=${PASSWORD}` });
const server = await home.serve();
after(() => server.stop());
const peer = server.peer();
const statusOf = async (id) => (await peer.call('get_project_status', { project_id: id })).status;

test('whoami', async () => {
  const token = home.say('token', 'create', '--role', 'viewer', '--name', 'reader');
  const identity = await server.peer('?features=projects,database&read_only=true', token).call('whoami');
  assert.deepEqual([identity.profile.name, identity.organization.role, identity.project_count], ['reader', 'viewer', 1]);
  assert.deepEqual(identity.connection, {
    targeting_mode: 'multi_project',
    read_only: true,
    features: ['projects', 'database'],
    scopes: ['context', 'imports', 'graph', 'sync', 'sql', 'projects', 'capacity', 'rows'].map((subject) => `mcp:${subject}:read`),
  });
});

test('a created project is a database that its role owns and cannot leave', async () => {
  const name = `Ünï'"; DROP DATABASE x; --`;
  const { project } = await peer.confirmed('create_standard_project', { name, idempotency_key: 'one' });
  assert.match(project.id, /^p[a-z0-9]{23}$/);
  assert.deepEqual([project.external_id, project.name, project.status, project.project_mode], [project.id, name, 'ready', 'standard']);
  assert.deepEqual(await peer.call('get_project', { project_id: project.id }), { project });

  const url = new URL(home.say('project', 'url', name));
  assert.deepEqual(await sql(url.href, 'CREATE TABLE t (); SELECT rolsuper OR rolcreatedb OR rolcreaterole AS mighty FROM pg_roles WHERE rolname = user'), [{ mighty: false }]);
  for (const database of ['/postgres', '/template1', '/howdah_store', new URL(home.url).pathname]) {
    url.pathname = database;
    await assert.rejects(connect(url.href), /pg_hba/);
  }
  const status = await statusOf(project.id);
  assert.deepEqual([status.project, status.database, status.can_retry_provisioning], ['ready', 'ready', false]);
  assert.ok(status.last_storage_measurement.used_bytes > 1e6);
  await peer.refused('create_standard_project', { name: 'else', idempotency_key: 'one' }, 'BILLING_IDEMPOTENCY_CONFLICT');
});

const withoutPgvector = /pgvector is not available/.test(home.run(['doctor']).stdout.split('profile far')[0]);
test('a managed project has pgvector', { skip: withoutPgvector && 'no pgvector; `howdah doctor` says how to get it' }, async () => {
  assert.match((await statusOf(home.project)).pgvector_version, /^\d+\.\d+/);
  await home.sql('CREATE TABLE points (id int PRIMARY KEY, v vector(3))');
  const { returned } = await server.inProject().upsert('points', { id: 1, v: [0.5, -1, 3e-7] }, { returning: ['v'] });
  assert.deepEqual(returned.v, [0.5, -1, 3e-7]);
});

test('creation refuses a bad or taken name, an unknown region and a quote', async () => {
  const cases = [
    [{ name: 'default' }, 'PROJECT_NAME_CONFLICT'],
    [{ name: '  ' }, 'MCP_VALIDATION_ERROR'],
    [{ name: 'a\u001b[2J' }, 'MCP_VALIDATION_ERROR'],
    [{ name: 'x', region: 'moon' }, 'PROFILE_NOT_FOUND'],
    [{ name: 'x', quote_confirmation: { quote_id: 'q' } }, 'CAPACITY_CONFIGURATION_INVALID'],
  ];
  const before = (await peer.call('whoami')).project_count;
  for (const [args, code] of cases) {
    const { confirmation } = await peer.call('create_standard_project', args);
    await peer.refused('create_standard_project', { ...args, confirmation }, code);
  }
  assert.equal((await peer.call('whoami')).project_count, before);
});

test('provisioning fails while a profile is down, and can be retried', async () => {
  assert.deepEqual((await peer.call('get_project_creation_options')).options.regions, ['local', 'far']);
  external.stop();
  const { project } = await peer.confirmed('create_standard_project', { name: 'remote', region: 'far' });
  const target = { project_id: project.id };
  assert.deepEqual([project.status, (await statusOf(project.id)).can_retry_provisioning], ['failed', true]);
  assert.match(project.status_reason, /cannot connect/);
  await peer.refused('list_tables', target, 'PROJECT_PROVISIONING_FAILED');

  external.start();
  assert.equal((await peer.confirmed('retry_project_provisioning', target)).project.status, 'ready');
  await sql(home.say('project', 'url', 'remote'), 'CREATE TABLE t ()');
  assert.equal((await peer.call('list_tables', target)).tables.length, 1);
  const { confirmation } = await peer.call('retry_project_provisioning', target);
  await peer.refused('retry_project_provisioning', { ...target, confirmation }, 'PROVISIONING_RETRY_UNAVAILABLE');

  const report = home.say('doctor');
  assert.match(report, /warning +profile far: .*also connect to: postgres, template1\n/);
  assert.ok(!report.includes(PASSWORD));
});

test('list_projects pages, and the command prints every page', async () => {
  const pages = await peer.pages('list_projects', { limit: 2 });
  const projects = pages.flatMap((page) => page.projects);
  assert.deepEqual([pages.length, projects[0].name], [2, 'default']);
  assert.deepEqual(home.json('project', 'list').projects, projects);
  assert.match(home.say('project', 'list'), new RegExp(`${home.project} +ready +standard +local +default`));
  await peer.refused('list_projects', { cursor: 'nonsense' }, 'CURSOR_INVALID');
});

test('pause and restore', async () => {
  home.say('project', 'pause', 'default');
  await sleep(1050);
  await peer.refused('list_tables', { project_id: home.project }, 'PROJECT_NOT_READY');
  assert.ok(!(await server.inProject().names()).includes('list_tables'));
  assert.equal((await statusOf(home.project)).project, 'suspended');
  home.say('project', 'restore', home.project);
  await sleep(1050);
  await server.inProject().call('list_tables');
});

test('deleting drops what Howdah made, whatever its owner did', async () => {
  const url = home.say('project', 'url', 'remote');
  const name = new URL(url).username;
  await sql(url, `ALTER DATABASE ${name} IS_TEMPLATE true`);
  const lingering = await connect(url);
  assert.match(home.complaint(['project', 'delete', 'remote']), /--yes/);
  await lingering.query('SELECT 1');
  home.say('project', 'delete', 'remote', '--yes');
  await lingering.end();
  assert.deepEqual(await external.sql(`SELECT FROM pg_database WHERE datname = '${name}' UNION ALL SELECT FROM pg_roles WHERE rolname = '${name}'`), []);
  assert.match(home.complaint(['project', 'url', 'remote']), /no such project/);
  home.say('project', 'create', 'remote');
});

test('an attached database is left as it was, even when its project is deleted', async () => {
  const url = await external.database('theirs');
  await external.sql('GRANT SELECT ON k TO keeper', 'theirs');
  const objects = () => sql(url, 'SELECT (SELECT count(*) FROM pg_class) AS classes, (SELECT count(*) FROM pg_namespace) AS schemas');
  const before = await objects();
  const logins = {
    'by url': external.url('theirs', `keeper:${encodeURIComponent(PASSWORD)}`),
    'by fields': `host=127.0.0.1 port=${external.port} dbname=theirs user=keeper password='${PASSWORD}'`,
  };
  for (const [name, login] of Object.entries(logins)) {
    const attached = server.inProject(home.attach(name, login));
    assert.deepEqual(await attached.rows('k'), [{ id: 1, v: 'one' }]);
    assert.doesNotMatch(JSON.stringify([await attached.call('get_project'), await attached.call('get_project_status')]), /keeper|a@b|a%40b/);
    assert.equal(home.json('project', 'delete', name, '--yes').database_dropped, false);
  }
  assert.deepEqual(await objects(), before);

  const complaint = home.complaint(['project', 'attach', 'wrong', '--url-env', 'URL'], { env: { URL: external.url('theirs', 'keeper:hunter2') } });
  assert.match(complaint, /password authentication failed/);
  assert.doesNotMatch(complaint + server.log + fs.readFileSync(home.json('postgres', 'status').log), /hunter2|a@b/);
});
