// Templates, and the whole loop on real databases.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { assertHas, data, needsData, range } from '../support/basics.js';
import { loadPagila, Postgres, sql } from '../support/postgres.js';
import { expire, listRemains, makeHome, psql, writeFiles } from './support.js';

const postgres = await Postgres.create();
const home = makeHome({ env: { PGSANDBOX_ADMIN_DATABASE_URL: postgres.url(), PGSANDBOX_ALLOWED_EXTENSIONS: 'vector' } });
const folder = path.join(home.env.PGSANDBOX_HOME, 'templates/default');
const agent = home.agent();
after(() => agent.close());
const copyOf = (templateName) => agent.make({ templateName }, 'create_sandbox_from_template');
const listMoulds = () => postgres.sql("SELECT datname, datallowconn, datdba::regrole::text AS owner FROM pg_database WHERE datname ~ '^pgsandbox_template_'");

async function assertAllGoes(...names) {
  for (const templateName of names) assert.deepEqual(await agent.call('delete_template', { templateName }), { templateName, deleted: true });
  await expire(postgres, ...(await agent.call('list_databases')).databases);
  await agent.call('cleanup_expired');
  assert.deepEqual([await listRemains(postgres), fs.readdirSync(folder)], [[], []]);
}

for (const [name, table, load] of [
  ['chinook', 'track', (url) => sql(url, fs.readFileSync(path.join(data, 'chinook/chinook.sql'), 'utf8'))],
  ['pagila', 'rental', loadPagila],
]) {
  test(`${name}: clone, snapshot, migrate, diff, template, copy, expire`, needsData(name), async () => {
    await postgres.sql(`CREATE DATABASE ${name}`);
    await load(postgres.url(name));
    const count = `SELECT count(*) FROM ${table}`;
    const box = await agent.make({ sourceDatabaseUrl: postgres.url(name) }, 'clone_database');
    await agent.call('create_schema_snapshot', { ...box.id, snapshotName: 'before' });

    const repoPath = writeFiles({ 'up.sql': `ALTER TABLE ${table} ADD flagged boolean; CREATE INDEX by_flag ON ${table} (flagged)` });
    await agent.call('prepare_for_repo', { repoPath, migrationCommand: [psql, '-X', '-vON_ERROR_STOP=1', '-f', 'up.sql'] });
    assertHas(await agent.call('run_repo_command', { ...box.id, repoPath }), { exitCode: 0, stdout: 'ALTER TABLE\nCREATE INDEX\n' });
    assertHas(await agent.call('diff_schema_snapshot', { ...box.id, snapshotName: 'before' }),
      { added: [{ kind: 'column', key: `public.${table}.flagged` }, { kind: 'index', key: `public.${table}.by_flag` }], removed: [], changed: [] });

    await agent.call('create_template_from_sandbox', { ...box.id, templateName: name });
    const copy = await copyOf(name);
    assert.deepEqual(await copy.rows(count), await postgres.sql(count, name));
    assert.equal((await agent.call('schema_diff', { ...copy.id, baseDatabaseId: box.databaseId })).changed, false);
    assert.deepEqual(await copy.rows(`SELECT DISTINCT refobjid::regrole::text AS owner FROM pg_shdepend
      WHERE dbid = (SELECT oid FROM pg_database WHERE datname = current_database())`), [{ owner: copy.roleName }]);
    await assertAllGoes(name);
  });
}

test('a template keeps extensions, policies and hidden rows, and copies share nothing', async () => {
  const box = await agent.make({ extensions: ['vector'], owner: 'me' });
  await box.run(`CREATE TABLE t (v vector(1), shown boolean); INSERT INTO t VALUES ('[1]', true), ('[2]', false); CREATE EXTENSION citext;
    ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; CREATE POLICY p ON t TO CURRENT_USER USING (shown)`);
  const { result, warnings } = await agent.envelope('create_template_from_sandbox', { ...box.id, templateName: 'v1', notes: 'why' });
  assertHas(result.metadata, { templateName: 'v1', profile: 'default', sourceSandboxId: box.databaseId, owner: 'me', createdBy: null, notes: 'why', sizeBytes: fs.statSync(`${folder}/v1.dump`).size });
  assert.deepEqual([warnings, await agent.call('list_templates')], [[result.metadata.privacyWarning], [result.metadata]]);
  assert.equal(fs.statSync(`${folder}/v1.dump`).mode & 0o77, 0);
  const moulds = await listMoulds();

  const copies = await Promise.all(range(3).map(() => copyOf('v1')));
  assert.deepEqual(await listMoulds(), [{ ...moulds[0], datallowconn: false, owner: 'postgres' }]);
  await agent.refused('delete_database', { databaseName: moulds[0].datname }, 'database_not_found');
  await copies[0].run('DROP TABLE t; DROP EXTENSION citext');
  await box.run('CREATE TABLE later ()');
  await agent.call('create_template_from_sandbox', { ...box.id, templateName: 'v1' });
  assert.equal((await listMoulds()).length, 1);
  assert.deepEqual(await (await copyOf('v1')).rows('TABLE later'), []);
  assert.deepEqual(await copies[1].rows('SELECT v FROM t'), [{ v: [1] }]);
  assert.deepEqual(await copies[1].rows('ALTER TABLE t NO FORCE ROW LEVEL SECURITY; SELECT count(*) FROM t'), [{ count: '2' }]);
  await assertAllGoes('v1');
});

test("PGSandbox's dumps are templates as they are, and a broken one leaves nothing", async () => {
  const url = await postgres.database('theirs');
  writeFiles({ 'theirs.json': '{"templateName": "theirs"}', 'cut.json': '{', 'text.dump': 'SELECT 1;' }, folder);
  spawnSync(path.join(process.env.HOWDAH_TEST_BINDIR, 'pg_dump'), ['-Fc', '-O', '-x', '-f', `${folder}/theirs.dump`, url]);
  fs.writeFileSync(`${folder}/cut.dump`, fs.readFileSync(`${folder}/theirs.dump`).subarray(0, -20));
  for (const templateName of ['text', 'cut']) await agent.declined('create_sandbox_from_template', { templateName }, 'template_restore_failed');
  await agent.declined('create_sandbox_from_template', { templateName: 'absent' }, 'template_not_found');
  await agent.declined('delete_template', { templateName: '../default/theirs' }, 'invalid_artifact_name');
  assert.deepEqual(await listRemains(postgres), []);

  const { result, warnings } = await agent.envelope('list_templates');
  assert.deepEqual([result, warnings.length], [[{ templateName: 'theirs' }], 1]);
  assert.deepEqual(await (await copyOf('theirs')).rows('TABLE k'), [{ id: 1, v: 'one' }]);
  await assertAllGoes('theirs', 'cut', 'text');
  assert.equal((await agent.call('delete_template', { templateName: 'theirs' })).deleted, false);
});
