// A clone, and a trial on one, is true to its source or says that it is not.
import assert from 'node:assert/strict';
import path from 'node:path';
import { after, test } from 'node:test';
import { assertHas, until } from '../support/basics.js';
import { findOlderBindir, Postgres } from '../support/postgres.js';
import { Agent, listRemains, makeHome, writeProfiles } from './support.js';

const [postgres, older] = [await Postgres.create(), await Postgres.create({ bindir: findOlderBindir() })];
const oldMajor = path.basename(path.dirname(findOlderBindir()));
const config = `[server]\nfeatures=sandbox,projects,sql\n[postgres]\nprofile=main\n[profile main]\nurl=${postgres.url()}\n[masking veiled]\ncolumns=*.*.email`;
const home = makeHome({ config });
home.json('setup');
const peer = home.stdio();
const agent = new Agent(peer);
after(() => agent.close());
const clone = (args) => agent.make(args, 'clone_database');

/** A project whose role owns the database. The script starts as that role. */
async function attach(name, script, server = postgres) {
  await server.sql(`CREATE ROLE ${name} LOGIN PASSWORD 'pw'`);
  await server.sql(`CREATE DATABASE ${name} OWNER ${name}`);
  await server.sql(`SET ROLE ${name}; ${script}`, name);
  return home.attach(name, server.url(name, `${name}:pw`));
}

async function runTrial(through, tool, args) {
  const { operation: { id } } = await through.confirmed(tool, args);
  const operation = await until('it ends', async () => {
    const waited = await through.call('wait_for_operation', { project_id: args.project_id, operation_kind: 'sql', operation_id: id });
    return waited.terminal && waited.operation;
  }, 120);
  assert.equal(operation.status, 'succeeded', JSON.stringify(operation.error));
  return operation.result;
}

const tenants = await attach('tenants', `CREATE TABLE doc (id int PRIMARY KEY, tenant text, title text); INSERT INTO doc VALUES (1, 'a', 'same'), (2, 'b', 'same');
  CREATE TABLE note (doc int CONSTRAINT of_doc REFERENCES doc); COMMENT ON CONSTRAINT of_doc ON note IS 'why'; INSERT INTO note VALUES (2);
  ALTER TABLE doc ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; CREATE POLICY own ON doc USING (tenant = current_setting('app.tenant', true))`);

test('a clone that row security would thin out is refused, unless that is accepted', async () => {
  const gaps = [{ table: 'public.doc', reason: 'row_security' }];
  for (const source of [{ sourceProjectId: tenants, excludeTables: ['note'] }, { sourceDatabaseUrl: postgres.url('tenants', 'tenants:pw') }]) {
    const refusal = await agent.refused('clone_database', source, 'partial_clone');
    assert.match(`${refusal.message} ${refusal.hint}`, /public\.doc.*acceptPartial/);
    assert.deepEqual(refusal.gaps, gaps);
  }
  assert.deepEqual(await listRemains(postgres), []);
  for (const more of [{ schemaOnly: true }, { excludeTables: ['doc'] }]) assert.equal((await clone({ sourceProjectId: tenants, ...more })).partial, false);

  const { result, summary, warnings } = await agent.envelope('clone_database', { sourceProjectId: tenants, acceptPartial: true });
  assertHas(result, { partial: true, gaps });
  assert.match(`${summary} ${warnings}`, /part of the source.*partial copy.*"doc"/);
  assert.deepEqual(await postgres.sql('SELECT (SELECT count(*) FROM doc) AS docs, (SELECT count(*) FROM note) AS notes', result.databaseName), [{ docs: '0', notes: '1' }]);
  assertHas((await agent.call('create_template_from_sandbox', { ...result, templateName: 'thin' })).metadata, { partial: true, gaps });
  assertHas((await agent.call('list_templates'))[0], { partial: true, gaps });
  const copy = await agent.make({ templateName: 'thin' }, 'create_sandbox_from_template');
  assertHas(copy, { partial: true, gaps });
  assert.deepEqual((await agent.call('list_databases')).databases.map(({ partial }) => partial), [true, true, false, false]);
});

test('a policy that needs a setting which the role lacks is named, with what to do', async () => {
  const sourceProjectId = await attach('strict', `CREATE TABLE doc (tenant text); INSERT INTO doc VALUES ('a'), ('b');
    ALTER TABLE doc ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; CREATE POLICY own ON doc USING (tenant = current_setting('app.t'))`);
  const source = { sourceDatabaseUrl: postgres.url('strict', 'strict:pw'), acceptPartial: true };
  const { errors: [{ message, hint }] } = await agent.envelope('clone_database', { sourceProjectId, acceptPartial: true });
  assert.match(`${message} ${hint}`, /policy of public\.doc .*"app\.t".*ALTER ROLE.*excludeTables/);
  await clone({ ...source, excludeTables: ['doc'] });
  await postgres.sql("ALTER ROLE strict SET app.t = 'a'");
  assert.deepEqual(await postgres.sql('TABLE doc', (await clone(source)).databaseName), [{ tenant: 'a' }]);
});

test("a role that bypasses row security gets all rows, and the sandbox's role sees them", async () => {
  await postgres.sql('CREATE MATERIALIZED VIEW titles AS SELECT title FROM doc', 'tenants');
  const { result, warnings } = await agent.envelope('clone_database', { sourceDatabaseUrl: postgres.url('tenants') });
  assert.equal(result?.partial, false);
  assert.match(warnings.join(), /not forced.*"doc"/);
  assert.equal((await agent.call('run_sql', { ...result, sql: 'SELECT title FROM doc UNION ALL TABLE titles' })).rows.length, 4);
});

test('each way in which a role can miss rows is named, and the rest arrives', async () => {
  const sourceProjectId = await attach('guest', `RESET ROLE;
    CREATE TABLE open (id int PRIMARY KEY); INSERT INTO open VALUES (1); ALTER TABLE open ENABLE ROW LEVEL SECURITY; CREATE POLICY everyone ON open USING (true);
    CREATE TABLE "Some Rows" (id int); INSERT INTO "Some Rows" VALUES (1), (2); ALTER TABLE "Some Rows" ENABLE ROW LEVEL SECURITY; CREATE POLICY low ON "Some Rows" TO guest USING (id < 2);
    CREATE TABLE parted (id int, v text) PARTITION BY RANGE (id); CREATE TABLE part PARTITION OF parted DEFAULT; INSERT INTO parted VALUES (1, 'seen'), (2, 'hush');
    ALTER TABLE parted ENABLE ROW LEVEL SECURITY; CREATE POLICY low ON parted USING (id < 2);
    CREATE TABLE pay (id serial PRIMARY KEY, amount int); INSERT INTO pay VALUES (1, 1); CREATE VIEW totals AS SELECT sum(amount) FROM pay; COMMENT ON VIEW totals IS 'why';
    CREATE VIEW above AS TABLE totals; CREATE FUNCTION first_pay() RETURNS pay LANGUAGE sql AS 'TABLE pay'; COMMENT ON FUNCTION first_pay IS 'why';
    CREATE TABLE slip (id int GENERATED ALWAYS AS IDENTITY, pay int REFERENCES pay); INSERT INTO slip (pay) VALUES (1);
    CREATE SCHEMA closed; CREATE TABLE closed.t (id int);
    GRANT SELECT ON open, "Some Rows", parted, part, slip, closed.t TO guest; GRANT SELECT (id) ON pay TO guest`);
  const { gaps, message } = await agent.refused('clone_database', { sourceProjectId }, 'partial_clone');
  assert.deepEqual(gaps.map(({ table, reason }) => `${table} ${reason}`).sort(), [
    'closed.t unreadable', 'public."Some Rows" row_security', 'public.parted row_security', 'public.pay unreadable', 'public.slip_id_seq unreadable_sequence']);
  assert.ok(gaps.every(({ table }) => message.includes(table)));
  await agent.refused('clone_database', { sourceProjectId, schemaOnly: true }, 'partial_clone');
  await clone({ sourceProjectId, schemaOnly: true, excludeTables: ['pay', 'closed.t'] });

  const box = await clone({ sourceProjectId, acceptPartial: true });
  assert.deepEqual((await agent.call('describe_schema', box.id)).relations.map(({ tableName }) => tableName).sort(), ['Some Rows', 'open', 'part', 'parted', 'slip']);
  assert.deepEqual([await box.rows('TABLE part'), await box.rows('TABLE "Some Rows"'), await box.rows('TABLE open'), await box.rows('TABLE slip')],
    [[{ id: 1, v: 'seen' }], [{ id: 1 }], [{ id: 1 }], [{ id: 1, pay: 1 }]]);

  await postgres.sql('CREATE POLICY more ON parted USING (id < 3)', 'guest');
  await box.run('SELECT');
  await postgres.sql('DROP POLICY low ON parted', 'guest');
  await agent.refused('run_sql', { ...box.id, sql: 'SELECT' }, 'permission_denied');
});

test('a trial on a partial clone is refused, or is inconclusive', async () => {
  const rehearsal = { project_id: tenants, sql: 'CREATE UNIQUE INDEX ON doc (title)' };
  for (const [tool, args] of [['rehearse_migration', rehearsal], ['advise_indexes', { ...rehearsal, sql: 'TABLE doc' }]]) {
    const { message, hint } = await peer.refused(tool, args, 'CLONE_PARTIAL');
    assert.match(`${message} ${hint}`, /public\.doc.*accept_partial/);
    assert.match((await peer.call(tool, { ...args, accept_partial: true })).summary, /"tenants".*not be conclusive.*"doc"/);
  }
  assertHas(await runTrial(peer, 'rehearse_migration', { ...rehearsal, accept_partial: true }),
    { succeeded: true, verdict: 'inconclusive', partial: true, gaps: [{ table: 'public.doc', reason: 'row_security' }] });
});

test('masks make a trial inconclusive too', async () => {
  const veiled = await attach('veiled', "CREATE TABLE cust (id int PRIMARY KEY, email text); INSERT INTO cust VALUES (1, 'a'), (2, 'a'); CREATE TABLE keyed (email text PRIMARY KEY); SELECT lo_create(0)");
  const gaps = [{ table: 'pg_largeobject', reason: 'masked_large_objects' }, { table: 'public.keyed', reason: 'masked_key' }, { table: 'public.cust', reason: 'masked_columns', columns: ['email'] }];
  assertHas(await runTrial(peer, 'rehearse_migration', { project_id: veiled, sql: 'CREATE UNIQUE INDEX ON cust (email)' }), { verdict: 'inconclusive', gaps });
  const advice = await runTrial(peer, 'advise_indexes', { project_id: veiled, sql: 'SELECT id FROM cust' });
  assertHas(advice, { partial: true, gaps });
  assert.match(advice.warnings.join(), /not conclusive/);
});

const aged = await attach('aged', 'CREATE TABLE k (id int PRIMARY KEY); INSERT INTO k VALUES (1)', older);
const newSyntax = { project_id: aged, sql: 'ALTER TABLE k ADD u uuid DEFAULT uuidv7()' };

test("without the project's major version, a trial is refused and a clone says so", async () => {
  const { message, hint } = await peer.refused('rehearse_migration', newSyntax, 'POSTGRES_VERSION_UNAVAILABLE');
  for (const text of [message, hint]) assert.match(text, new RegExp(`PostgreSQL ${oldMajor}`));
  const { result, warnings } = await agent.envelope('clone_database', { sourceProjectId: aged });
  assertHas(result, { profile: 'main', sourcePostgresVersion: oldMajor });
  assert.match(warnings.join(), new RegExp(`its source on ${oldMajor}`));
});

for (const [kind, other, profile] of [
  ['a managed server', { name: 'local', managedLocal: true, postgresVersion: oldMajor }, 'local'],
  ['a profile that declares no version', { name: 'old', adminUrl: older.url() }, 'old'],
]) {
  test(`trials and clones find the project's major version on ${kind}`, async () => {
    const profiles = [{ name: 'main', adminUrl: postgres.url() }, other];
    const wider = new Agent(home.stdio([], { env: { PGSANDBOX_CONFIG: writeProfiles({ profiles }) } }));
    assertHas(await runTrial(wider.peer, 'rehearse_migration', newSyntax),
      { succeeded: false, verdict: 'failed', partial: false, postgres_version: Number(oldMajor), error: { details: { sqlstate: '42883' } } });

    // A program that names no profile still finds all that it made.
    const box = await wider.make({ sourceProjectId: aged }, 'clone_database');
    assertHas(box, { profile, resolvedPostgresVersion: oldMajor });
    assert.equal((await wider.call('list_databases')).databases[0].databaseId, box.databaseId);
    await wider.call('create_template_from_sandbox', { ...box.id, templateName: 'thin' });
    assert.deepEqual((await wider.call('list_templates')).map((each) => each.profile), [profile]);
    const copy = await wider.make({ templateName: 'thin' }, 'create_sandbox_from_template');
    assert.deepEqual([copy.profile, await copy.rows('TABLE k')], [profile, [{ id: 1 }]]);
    assert.equal((await wider.call('delete_template', { templateName: 'thin' })).deleted, true);
    assert.equal((await wider.make({ sourceProjectId: aged, profile: 'main' }, 'clone_database')).profile, 'main');
    await wider.close();
  });
}
