// clone_database, from a URL and from a project.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { assertHas } from '../support/basics.js';
import { findOlderBindir, Postgres } from '../support/postgres.js';
import { Agent, listRemains, makeHome, writeProfiles } from './support.js';

const newBindir = process.env.HOWDAH_TEST_BINDIR;
const [postgres, older] = [await Postgres.create(), await Postgres.create({ bindir: findOlderBindir() })];
const majorOf = async (server) => (await server.sql("SELECT (current_setting('server_version_num')::int / 10000)::text AS major"))[0].major;
const [newMajor, oldMajor] = [await majorOf(postgres), await majorOf(older)];
const profiles = [{ name: 'new', adminUrl: postgres.url(), allowedExtensions: ['vector'] }, { name: 'old', adminUrl: older.url() }];
const env = { PGSANDBOX_CONFIG: writeProfiles({ profiles }) };
const agent = makeHome({ env }).agent({ PATH: `${newBindir}:${process.env.PATH}` });
after(() => agent.close());
const clone = (args) => agent.make(args, 'clone_database');

const shop = await postgres.database('shop');
await postgres.sql(`CREATE ROLE app; ALTER TABLE k OWNER TO app; GRANT SELECT ON k TO PUBLIC;
  CREATE SCHEMA "Ext ras"; CREATE EXTENSION vector SCHEMA "Ext ras"; CREATE EXTENSION citext; CREATE EXTENSION pg_stat_statements;
  CREATE TABLE "Log *" (id int PRIMARY KEY, k int REFERENCES k); INSERT INTO "Log *" VALUES (1, 1);
  CREATE TABLE "Log 2" (v "Ext ras".vector(2), log int REFERENCES "Log *"); INSERT INTO "Log 2" VALUES ('[1,2]', 1);
  CREATE VIEW recent AS TABLE "Log *"; CREATE PUBLICATION all_of_it FOR ALL TABLES;
  ALTER TABLE k ENABLE ROW LEVEL SECURITY; CREATE POLICY "a; TO b" ON k FOR SELECT TO app, postgres USING (v <> ' TO x;'); COMMENT ON POLICY "a; TO b" ON k IS 'why';
  CREATE FUNCTION note() RETURNS event_trigger LANGUAGE plpgsql AS 'BEGIN END'; CREATE EVENT TRIGGER noted ON sql_drop EXECUTE FUNCTION note()`, 'shop');

test("everything in a clone belongs to the sandbox's role", async () => {
  const { result, warnings } = await agent.envelope('clone_database', { sourceDatabaseUrl: shop });
  assertHas(result, { source: 'external', schemaOnly: false, excludedSourceExtensions: ['pg_stat_statements'] });
  assert.ok(result.sourceSizeBytes > 1e6);
  assert.match(warnings.join('\n'), /Event triggers[^]*1 policy/);
  const { resultSets } = await agent.call('run_sql', { ...result, sql: `ALTER TABLE k ADD more int; TABLE "Log 2"; CREATE TABLE "Ext ras".t (c citext);
    SELECT roles::text, qual FROM pg_policies; SELECT string_agg(extname, ' ' ORDER BY extname) AS names FROM pg_extension` });
  assert.deepEqual([1, 3, 4].map((i) => resultSets[i].rows[0]), [{ v: [1, 2], log: 1 }, { roles: `{${result.roleName}}`, qual: "(v <> ' TO x;'::text)" }, { names: 'citext plpgsql vector' }]);
  await postgres.sql('DROP OWNED BY app CASCADE', result.databaseName);
});

test('schemaOnly, excludeTables and excludeSourceExtensions leave out what they name and no more', async () => {
  const empty = await clone({ sourceDatabaseUrl: shop, schemaOnly: true, excludeSourceExtensions: ['CITEXT'] });
  assert.deepEqual(await empty.rows("SELECT (SELECT count(*) FROM k), to_regtype('citext') AS type"), [{ count: '0', type: null }]);
  const part = await clone({ sourceDatabaseUrl: shop, excludeTables: ['Log *'] });
  assert.deepEqual((await agent.call('describe_schema', part.id)).relations.map(({ tableName }) => tableName), ['Log 2', 'k']);
  assert.equal((await part.rows('TABLE "Log 2"')).length, 1);
});

test('a clone that fails says why, shows no password and leaves nothing', async () => {
  const before = await listRemains(postgres);
  await postgres.database('linked');
  await postgres.sql('CREATE EXTENSION dblink', 'linked');
  for (const [args, code, expected] of [
    [{}, 'invalid_arguments', /exactly one source/],
    [{ sourceDatabaseUrl: 'shop' }, 'pgsandbox_tool_failed', /URL cannot be read/],
    [{ sourceDatabaseUrl: 'postgresql:///shop' }, 'invalid_arguments', /no host/],
    [{ sourceDatabaseUrl: postgres.url('shop', 'app:hush') }, 'postgres_auth_failed', /sourceDatabaseUrl/],
    [{ sourceDatabaseUrl: shop, excludeTables: ['log *'] }, 'undefined_table', /log \*/],
    [{ sourceDatabaseUrl: postgres.url('linked') }, 'extension_not_allowed', /dblink.*excludeSourceExtensions/],
    [{ sourceDatabaseUrl: shop, excludeSourceExtensions: ['vector'] }, 'pgsandbox_tool_failed', /vector" does not exist/],
  ]) {
    const { message, hint } = await agent.refused('clone_database', args, code);
    assert.match(`${message} ${hint}`, expected);
    assert.doesNotMatch(message, /hush/);
  }
  assert.deepEqual(await listRemains(postgres), before);
});

test('the programs suit both servers, whichever come first on the PATH', async () => {
  const sourceDatabaseUrl = await older.database('plain');
  for (const profile of ['old', 'new']) assert.deepEqual(await (await clone({ sourceDatabaseUrl, profile })).rows('TABLE k'), [{ id: 1, v: 'one' }]);
  if (newMajor === oldMajor) return;
  const before = [await listRemains(postgres), await listRemains(older)];
  assertHas(await agent.refused('clone_database', { sourceDatabaseUrl: shop, profile: 'old' }, 'restore_incompatible'), { sourceVersion: newMajor, targetVersion: oldMajor });
  const limited = makeHome({ env, config: `[postgres]\nbindir=${findOlderBindir()}` });
  const [without, told] = [limited.agent(), limited.agent({ [`PGSANDBOX_POSTGRES_${newMajor}_BIN_DIR`]: newBindir })];
  assert.match((await without.refused('clone_database', { sourceDatabaseUrl: shop }, 'postgres_version_unavailable')).message, new RegExp(`PostgreSQL ${newMajor} are needed`));
  assert.deepEqual([await listRemains(postgres), await listRemains(older)], before);
  await told.call('clone_database', { sourceDatabaseUrl: shop });
  await Promise.all([without.close(), told.close()]);
});

test("a project's clone has none of its masked values, and none of Howdah's own tables", async () => {
  const config = `[server]\nfeatures=sandbox,projects,graph\n[postgres]\nprofile=main\n[profile main]\nurl=${postgres.url()}\n`;
  const home = makeHome({ env, config });
  const sourceProjectId = home.json('setup').project_id;
  home.url = home.say('project', 'url', 'default');
  await home.sql(`CREATE TABLE people (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name text, email text NOT NULL UNIQUE, loud text GENERATED ALWAYS AS (upper(email)) STORED, at timestamptz);
    INSERT INTO people (name, email, at) VALUES (E'a "b",\\n\\\\.\\n', 'hush1@x', '2026-01-01Z'), ('', 'hush2@x', NULL), (NULL, 'hush3@x', NULL);
    CREATE TABLE visits (id int PRIMARY KEY, person int REFERENCES people, email text NOT NULL) PARTITION BY RANGE (id);
    CREATE TABLE early PARTITION OF visits FOR VALUES FROM (0) TO (9); INSERT INTO visits VALUES (1, 1, 'hush4@x');
    CREATE MATERIALIZED VIEW contacts AS SELECT email AS address FROM people; SELECT lo_from_bytea(0, 'hush5'); ANALYZE`);
  home.say('graph', 'build', '--project', sourceProjectId);
  await home.sql("CREATE TABLE keyed (email text PRIMARY KEY); INSERT INTO keyed VALUES ('hush6@x')");
  home.configure(`${config}[masking]\ncolumns=*.*.email`);
  const masked = new Agent(home.stdio());

  const { result, warnings } = await masked.envelope('clone_database', { sourceProjectId });
  assert.equal(result?.source, 'project', JSON.stringify(warnings));
  assert.match(warnings.join('\n'), /NULL.*"people"[^]*all rows out of.*"keyed"/);
  const dump = spawnSync(path.join(newBindir, 'pg_dump'), [postgres.url(result.databaseName)], { encoding: 'utf8' }).stdout;
  assert.match(dump, /COPY public\.early .*\n1\t1\t\\N\n/);
  assert.doesNotMatch(dump, /hush|68757368|howdah/i);
  const { rows } = await masked.call('run_sql', { ...result, sql: "INSERT INTO people (name) VALUES ('new'); SELECT id, name, email FROM people ORDER BY id" });
  assert.deepEqual(rows.map(Object.values), [[1, 'a "b",\n\\.\n', null], [2, '', null], [3, null, null], [4, 'new', null]]);

  await home.sql("CREATE TABLE strict (id int PRIMARY KEY, email text CHECK (email IS NOT NULL)); INSERT INTO strict VALUES (1, 'hush7@x')");
  assert.match((await masked.refused('clone_database', { sourceProjectId }, 'constraint_violation')).hint, /excludeTables/);
  await masked.call('clone_database', { sourceProjectId, excludeTables: ['public.strict'] });
  await masked.refused('clone_database', { sourceProjectId: `p${'0'.repeat(23)}` }, 'database_not_found');
  await masked.close();
  assert.deepEqual(fs.readdirSync(home.folder, { recursive: true }).filter((name) => name.endsWith('.draft')), []);
});
