// Whatever is derived from a project shows no more than the project would.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { assertHas, until } from '../support/basics.js';
import { connect, Postgres, sql } from '../support/postgres.js';
import { Agent, expire, forgetOrigins, makeHome } from './support.js';

const postgres = await Postgres.create();
const config = `[server]\nfeatures=sandbox,projects\n[postgres]\nprofile=main\n[profile main]\nurl=${postgres.url()}
[sandbox]\nsource_hosts=127.0.0.1:${postgres.port}\n`;
const home = makeHome({ config });
const alpha = home.json('setup').project_id;
let server = await home.serve();
after(() => server.stop());

/** A project with a table of customers, under a role that does not own it. */
async function attach(name) {
  await postgres.database(name);
  await postgres.sql(`CREATE ROLE ${name} LOGIN PASSWORD 'pw'; CREATE TABLE cust (id int PRIMARY KEY, name text, email text);
    INSERT INTO cust VALUES (1, 'Ann', 'hush@x'); GRANT SELECT ON cust, k TO ${name}`, name);
  return home.attach(name, postgres.url(name, `${name}:pw`));
}

function addMember(name, ...rights) {
  home.say('member', 'add', name, '--role', 'developer', ...rights);
  return (...limits) => {
    const token = home.say('token', 'create', '--member', name, ...limits);
    return Object.assign(new Agent(server.peer('', token)), { again: () => new Agent(server.peer('', token)) });
  };
}

const clone = (agent, sourceProjectId, more) => agent.make({ sourceProjectId, ...more }, 'clone_database');
const denial = (agent, box) => agent.refused('run_sql', { ...box.id, sql: 'TABLE cust' }, 'permission_denied');
const isDenied = async (agent, box) => !(await agent.envelope('run_sql', { ...box.id, sql: 'SELECT' })).ok;
const listIds = async (agent) => (await agent.call('list_databases')).databases.map(({ databaseId }) => databaseId);
const listNames = async (agent) => (await agent.call('list_templates')).map(({ templateName }) => templateName);
const isDead = (url) => sql(url, 'SELECT').then(() => false, (error) => error.code === '28P01');

const beta = await attach('beta');

test('a clone, and all that is made from it, needs its project on every call', async () => {
  const tokenOf = addMember('ann', '--projects', 'default,beta');
  const ann = tokenOf();
  const [first, plain] = [await clone(ann, beta), await ann.make()];
  await ann.call('create_schema_snapshot', { ...first.id, snapshotName: 's' });
  await ann.call('create_template_from_sandbox', { ...first.id, templateName: 'of-beta' });
  await ann.call('create_template_from_sandbox', { ...plain.id, templateName: 'plain' });
  const second = await ann.make({ templateName: 'of-beta' }, 'create_sandbox_from_template');
  const url = await second.url();
  const third = await ann.make({ sourceDatabaseUrl: url }, 'clone_database');

  async function assertKeptOut(agent) {
    for (const box of [first, second, third]) await denial(agent, box);
    for (const tool of ['explain_query', 'describe_schema', 'schema_digest', 'list_extensions', 'get_connection_string', 'create_schema_snapshot',
      'list_schema_snapshots', 'diff_schema_snapshot', 'create_template_from_sandbox']) {
      await agent.refused(tool, { databaseName: first.databaseName, sql: 'TABLE cust', snapshotName: 's', templateName: 'more' }, 'permission_denied');
    }
    await agent.refused('schema_diff', { ...plain.id, baseDatabaseId: first.databaseId }, 'permission_denied');
    await agent.refused('create_sandbox_from_template', { templateName: 'of-beta' }, 'permission_denied');
    assert.deepEqual([await listIds(agent), await listNames(agent)], [[plain.databaseId], ['plain']]);
    await agent.call('run_sql', { ...plain.id, sql: 'SELECT' });
  }
  const fixed = tokenOf('--project', alpha);
  await assertKeptOut(fixed);
  await assertKeptOut(tokenOf('--scopes', 'sandbox:read,sandbox:manage'));
  await fixed.refused('clone_database', { sourceDatabaseUrl: url }, 'permission_denied');
  await addMember('bo', '--projects', 'default')().refused('clone_database', { sourceDatabaseUrl: url }, 'permission_denied');
  assertHas(home.json('audit', '--outcome', 'denied').records.find(({ tool }) => tool === 'run_sql'), { code: 'permission_denied' });

  assert.deepEqual([third.sourceProjectId, await third.rows('SELECT name FROM cust')], [beta, [{ name: 'Ann' }]]);
  assert.deepEqual([(await listIds(ann)).length, await listNames(ann)], [4, ['of-beta', 'plain']]);
  const session = await connect(url);
  assert.equal((await session.query('TABLE cust')).rowCount, 1);

  home.say('member', 'set', 'ann', '--projects', 'default');
  await assertKeptOut(ann);
  await until('the connection string is dead', () => isDead(url));
  await until('its session has ended', () => session.query('SELECT').then(() => false, () => true));

  await expire(postgres, third);
  assertHas((await ann.call('cleanup_expired', { dryRun: true })).selected[0], { database_id: third.databaseId, database_name: null });
  assert.deepEqual((await ann.call('cleanup_expired')).deleted, [third.databaseId]);
  await ann.call('delete_database', first.id);
  assert.equal((await ann.call('delete_template', { templateName: 'of-beta' })).deleted, true);

  home.say('member', 'set', 'ann', '--all-projects');
  assert.equal((await sql(await second.url(), 'TABLE cust')).length, 1);
});

const owner = new Agent(server.peer('', home.say('token', 'create', '--role', 'owner')));

test('a copy is paused and deleted with its project', async () => {
  const project = await attach('brief');
  const box = await clone(owner, project);
  const url = await box.url();
  home.say('project', 'pause', project);
  assert.match((await denial(owner, box)).message, /paused/);
  await until('the connection string is dead', () => isDead(url));
  home.say('project', 'restore', project);
  await box.run('TABLE cust');
  home.say('project', 'delete', project, '--yes');
  assert.match((await denial(owner, box)).message, /deleted/);
  await owner.call('delete_database', box.id);
});

test('a copy is refused once its project withholds what it has, and no sooner', async () => {
  const project = await attach('tight');
  const [box, outline] = [await clone(owner, project), await clone(owner, project, { schemaOnly: true })];
  for (const [change, undoing, expected] of [
    ['REVOKE SELECT ON cust FROM tight', 'GRANT SELECT ON cust TO tight', /right to read public\.cust/],
    ['ALTER TABLE cust RENAME TO old; REVOKE SELECT ON old FROM tight; GRANT SELECT (id) ON old TO tight', 'GRANT SELECT ON old TO tight; ALTER TABLE old RENAME TO cust', /public\.old/],
    ['REVOKE USAGE ON SCHEMA public FROM PUBLIC', 'GRANT USAGE ON SCHEMA public TO PUBLIC', /right to read/],
    ['ALTER TABLE cust ENABLE ROW LEVEL SECURITY', 'CREATE POLICY everyone ON cust USING (true)', /row security of public\.cust/],
    ['CREATE POLICY few ON cust AS RESTRICTIVE TO tight USING (id > 1)', 'ALTER POLICY few ON cust TO beta', /row security/],
  ]) {
    await postgres.sql(change, 'tight');
    assert.match((await denial(owner, box)).message, expected);
    await outline.run('TABLE cust');
    await postgres.sql(undoing, 'tight');
    await box.run('TABLE cust');
  }
  await postgres.sql('CREATE TABLE later (id int); ALTER TABLE cust DROP name; DROP TABLE k', 'tight');
  await box.run('TABLE k');
});

test('a copy from before a mask is refused while that mask holds', async () => {
  const project = await attach('masked');
  const [early, other] = [await clone(owner, project), await clone(owner, beta)];
  await owner.call('create_template_from_sandbox', { ...early.id, templateName: 'early' });
  const url = await early.url();
  home.configure(`${config}[masking masked]\ncolumns=*.*.email;*.*.secret`);
  await until('the mask holds', () => isDenied(owner, early), 10);
  assert.match((await denial(owner, early)).message, /before a mask/);
  await owner.refused('create_sandbox_from_template', { templateName: 'early' }, 'permission_denied');
  await until('the connection string is dead', () => isDead(url));
  await other.run('TABLE cust');

  const late = await clone(owner, project);
  await postgres.sql('CREATE TABLE staff (id int PRIMARY KEY, email text); GRANT SELECT ON staff TO masked', 'masked');
  assert.deepEqual(await late.rows('TABLE cust'), [{ id: 1, name: 'Ann', email: null }]);
  await postgres.sql('ALTER TABLE cust RENAME name TO secret', 'masked');
  assert.match((await denial(owner, late)).message, /"secret" of public\.cust was masked/);

  home.configure(config);
  await until('the mask is lifted', async () => !(await isDenied(owner, early)), 10);
  await owner.call('create_sandbox_from_template', { templateName: 'early' });
});

test('a copy whose source was not recorded counts as one of whatever its maker may have cloned', async () => {
  const [cloner, maker] = [addMember('cy'), addMember('di', '--projects', 'default')];
  const before = [cloner(), maker(), cloner('--project', alpha)];
  const early = await before[0].make();
  await before[0].call('create_template_from_sandbox', { ...early.id, templateName: 'early' });
  await until('that is a while ago', async () => Date.now() - Date.parse(early.expiresAt) + 240 * 60000 > 2500);
  const [copy, plain] = [await clone(before[0], beta), await before[1].make()];
  await before[0].call('create_template_from_sandbox', { ...copy.id, templateName: 'old' });
  await before[1].call('create_template_from_sandbox', { ...plain.id, templateName: 'old' });

  await server.stop();
  await forgetOrigins(postgres);
  for (const name of fs.readdirSync(home.folder, { recursive: true }).filter((each) => /templates\/.*\.json$/.test(each))) {
    const file = path.join(home.folder, name);
    fs.writeFileSync(file, JSON.stringify({ ...JSON.parse(fs.readFileSync(file)), origin: undefined, sourceProjectId: undefined }));
  }
  server = await home.serve();
  const [cy, di, fixed] = before.map((agent) => agent.again());

  assert.match((await denial(fixed, copy)).message, /not recorded/);
  await fixed.refused('create_sandbox_from_template', { templateName: 'old' }, 'permission_denied');
  await fixed.call('run_sql', { ...early.id, sql: 'SELECT' });
  await di.call('run_sql', { ...plain.id, sql: 'SELECT' });
  await di.call('create_sandbox_from_template', { templateName: 'old' });
  const heir = await cy.make({ templateName: 'old' }, 'create_sandbox_from_template');
  await denial(fixed, heir);

  home.configure(`${config}[masking beta]\ncolumns=public.cust.email`);
  await until('the mask holds', () => isDenied(cy, copy), 10);
  await denial(cy, heir);
  await cy.refused('create_sandbox_from_template', { templateName: 'old' }, 'permission_denied');
  await postgres.sql('UPDATE cust SET email = NULL', copy.databaseName);
  await cy.call('run_sql', { ...copy.id, sql: 'TABLE cust' });
  await fixed.call('delete_database', heir.id);
  assert.deepEqual(await postgres.sql(`SELECT FROM pg_roles WHERE rolname ~ '^${heir.databaseName}'`), []);
});

test('an approved call is replayed only while its copy may still be used', async () => {
  const project = await attach('twice');
  await server.stop();
  home.configure(`${config}[approval]\ntools=run_sql;get_connection_string`);
  server = await home.serve();
  const peer = server.peer('', home.say('token', 'create', '--role', 'owner'));
  const box = await clone(new Agent(peer), project);
  const replays = [];
  for (const [tool, more] of [['run_sql', { sql: 'UPDATE cust SET id = id + 1 RETURNING id, email' }], ['get_connection_string', { includeCredentials: true }]]) {
    const { approval, confirmation } = (await peer.attempt(tool, { ...box.id, ...more })).structuredContent;
    home.say('approve', approval.id);
    replays.push(() => peer.attempt(tool, { ...box.id, ...more, confirmation }));
  }
  const [first] = [await replays[0](), await replays[1]()];
  assert.deepEqual(first.structuredContent.result.rows, [{ id: 2, email: 'hush@x' }]);

  for (const [change, undo, cause] of [
    [() => home.say('project', 'pause', project), () => home.say('project', 'restore', project), /paused/],
    [() => postgres.sql('REVOKE SELECT ON cust FROM twice', 'twice'), () => postgres.sql('GRANT SELECT ON cust TO twice', 'twice'), /right to read/],
  ]) {
    await change();
    for (const replay of replays) {
      const text = JSON.stringify(await replay());
      assert.match(text, /already run, and its result is withheld/);
      assert.match(text, cause);
      assert.doesNotMatch(text, /hush|postgres(ql)?:\/\//);
    }
    await undo();
    assert.deepEqual((await replays[0]()).structuredContent, first.structuredContent);
  }
});
