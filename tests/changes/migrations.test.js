// apply_migration and list_migrations: once, whole, and within the caller's rights.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { assertHas, makeFolder, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { connect, countWaiting, Postgres, sql } from '../support/postgres.js';

const config = `[server]\nfeatures=projects,database,changes\n[migrations]\nlock_timeout_ms=200
[masking masked]\ncolumns=public.people.email`;
const home = new Home({ config });
home.setUp();
const postgres = await Postgres.create();
await postgres.sql("CREATE ROLE app LOGIN PASSWORD 'secret'; CREATE ROLE guest LOGIN PASSWORD 'secret'; GRANT guest TO app");
async function attach(name, setup, { login = 'app:secret', port } = {}) {
  await postgres.sql(`CREATE DATABASE ${name} OWNER app`);
  const url = postgres.url(name, 'app:secret');
  await sql(url, setup);
  return { url, id: home.attach(name, postgres.url(name, login, port)) };
}
const TABLE = "CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'same'), (2, 'same')";
const shop = await attach('shop', `${TABLE}; CREATE TYPE mood AS ENUM ('sad')`);
const root = await attach('root', TABLE, { login: 'postgres' });
const pooled = await attach('pooled', TABLE, { port: await postgres.pgbouncer(2, { logins: true }) });
const masked = await attach('masked', `CREATE TABLE people (id int PRIMARY KEY, name text, email text);
  INSERT INTO people VALUES (1, 'Ann', 'ann@secret.example');
  CREATE FUNCTION peek() RETURNS text STABLE LANGUAGE sql AS 'SELECT min(email) FROM people';
  CREATE FUNCTION uid() RETURNS text STABLE LANGUAGE sql AS $$ SELECT nullif(current_setting('request.jwt.sub', true), '') $$;
  CREATE FUNCTION vet(text) RETURNS bool LANGUAGE plpgsql AS $$ BEGIN RAISE check_violation USING MESSAGE = $1; END $$;
  CREATE DOMAIN word AS text CHECK (VALUE <> '');
  CREATE TABLE loud (id int);
  CREATE FUNCTION shout() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE unique_violation USING MESSAGE = peek(); END $$;
  CREATE TRIGGER shout BEFORE INSERT ON loud FOR EACH ROW EXECUTE FUNCTION shout()`);
const server = await home.serve();
const peer = server.inProject(shop.id);
after(() => server.stop());

let serial = 0;
const apply = (text, { name = `m${++serial}`, on = peer } = {}) => on.confirmed('apply_migration', { name, sql: text });
const refused = (text, code, on = peer) => on.refused('apply_migration', { name: 'refused', sql: text }, code);
async function fails(text, code, { name = `m${++serial}`, on = peer } = {}) {
  const { confirmation } = await on.call('apply_migration', { name, sql: text });
  return on.refused('apply_migration', { name, sql: text, confirmation }, code);
}
const value = async (text, url = shop.url) => Object.values((await sql(url, text))[0])[0];
const exists = (name, url) => value(`SELECT to_regclass('${name}') IS NOT NULL`, url);
const entryOf = async (name) => (await peer.call('list_migrations', { limit: 100 })).migrations.find((entry) => entry.name === name);

test('a migration runs once, and other tools see its work at once', async () => {
  const text = 'ALTER TABLE t ADD n int DEFAULT 0;\nUPDATE t SET n = n + 1;\nALTER TABLE t ALTER n TYPE bigint';
  await peer.rows('t');
  const { confirmation, confirmation_class: kind } = await peer.call('apply_migration', { name: 'first', sql: text });
  assert.equal(kind, 'destructive');
  assertHas(await peer.call('apply_migration', { name: 'first', sql: text, confirmation }), {
    status: 'applied', locks: [{ table: 'public.t', mode: 'ACCESS EXCLUSIVE', blocks: 'reads and writes' }], rewrites: [{ table: 'public.t' }],
  });
  const again = await peer.call('apply_migration', { name: 'first.up.sql', sql: `\ufeff${text.replaceAll('\n', '\r\n')}\r\n` });
  assert.equal(again.status, 'already_applied');
  assert.deepEqual((await peer.rows('t')).map((row) => row.n), ['1', '1']);
  await peer.refused('apply_migration', { name: 'first', sql: 'SELECT 1' }, 'MIGRATION_CHANGED');
  assert.match((await peer.call('apply_migration', { name: 'retry', sql: text })).summary, /same SQL has run as "first", and would run again/);
  assertHas(await entryOf('first'), { state: 'applied' });
});

test('the ledger is no table, and survives a dump', async () => {
  assert.equal(await value("SELECT count(*)::int FROM pg_tables WHERE schemaname !~ '^(pg_|information)'"), 1);
  assert.deepEqual((await peer.call('list_tables')).tables.map((table) => table.table_name), ['t']);
  await postgres.sql('CREATE DATABASE restored OWNER app');
  const run = (program, args, input) => spawnSync(path.join(process.env.HOWDAH_TEST_BINDIR, program), args, { input, encoding: 'utf8' });
  const dump = run('pg_dump', ['-n', 'howdah_migrations', postgres.url('shop', 'guest:secret')]);
  assert.equal(run('psql', ['-qX', '-vON_ERROR_STOP=1', postgres.url('restored')], dump.stdout).status, 0, dump.stderr);
  const elsewhere = new Home().run(['migrations', 'list', '--database-url-env', 'URL', '--json'], { env: { URL: postgres.url('restored') } });
  assert.deepEqual(JSON.parse(elsewhere.stdout).migrations, (await peer.call('list_migrations')).migrations);
});

test('a view that only bears the ledger\'s name is not read', async () => {
  await sql(root.url, 'CREATE VIEW howdah_migrations AS SELECT v AS name FROM t');
  await server.inProject(root.id).refused('list_migrations', {}, 'MIGRATION_LEDGER_UNUSABLE');
  await sql(root.url, 'DROP VIEW howdah_migrations');
});

test('a failure leaves nothing, and names its place', async () => {
  const error = await fails("BEGIN;\nCREATE TABLE half (id int);\nCOMMIT;\n\nINSERT INTO t VALUES (1, 'x');", 'DATABASE_ERROR', { name: 'broken' });
  assertHas(error.details, { statement: 4, line: 5, sqlstate: '23505', detail: 'Key (id)=(1) already exists.' });
  assert.equal(await exists('half'), false);
  assert.equal(await entryOf('broken'), undefined);
  assertHas((await fails('SELECT 1,\n  vv FROM t', 'DATABASE_ERROR')).details, { line: 2, hint: 'Perhaps you meant to reference the column "t.v".' });
  assert.equal((await apply('BEGIN; CREATE TABLE whole (id int); COMMIT;', { name: 'broken' })).status, 'applied');
});

test('what can never run is refused in the proposal', async () => {
  for (const [text, words] of [['SELECT 1;\n\\set x 1\nSELECT 2', /line 2: \\set is a command of psql/], ['COPY t FROM stdin;\n1\tx\n\\.', /COPY/],
    ['SELECT 1; ROLLBACK; SELECT 2', /roll back/], ['BEGIN; SET LOCAL search_path = x; COMMIT; SELECT 1', /SET LOCAL/]]) {
    assert.match((await refused(text, 'MIGRATION_INVALID')).message, words);
  }
  assert.match((await refused('SELECT 1;\nCREATE TABEL x ()', 'DATABASE_ERROR')).message, /line 2: syntax error at or near "TABEL"/);
  await refused('-- nothing', 'MCP_VALIDATION_ERROR');
});

test('what is dropped is pinned', async () => {
  const args = { name: 'pinned', sql: 'DROP TABLE whole CASCADE' };
  const { confirmation } = await peer.call('apply_migration', args);
  await sql(shop.url, 'CREATE VIEW over_whole AS TABLE whole');
  assert.equal((await peer.call('apply_migration', { ...args, confirmation })).status, 'action_required');
  assert.equal(await exists('whole'), true);
});

test('a lock that is not free ends it, whatever it sets, and its holder is named', async () => {
  const holder = await connect(shop.url);
  await holder.query("SET application_name = 'billing'; BEGIN; UPDATE t SET v = v");
  for (const text of ['SET lock_timeout = 0; ALTER TABLE t ADD late int', 'CREATE INDEX CONCURRENTLY late ON t (v)', 'VACUUM FULL t']) {
    const error = await fails(text, 'MIGRATION_LOCK_TIMEOUT');
    assert.match(error.message, new RegExp(`public.t is held by process ${holder.processID} \\(app, billing, idle in transaction\\)`));
    assert.equal(error.retryable, true);
  }
  await holder.end();
  assert.equal(await exists('late'), false);
});

test('statements that need no transaction mix with others', async () => {
  const text = `CREATE SCHEMA side; SET search_path = side, public; CREATE TABLE moods (m mood);
    ALTER TYPE mood ADD VALUE 'glad'; INSERT INTO moods VALUES ('glad');
    CREATE INDEX CONCURRENTLY by_mood ON moods (m); VACUUM moods;
    DO $$ BEGIN INSERT INTO moods VALUES ('sad'); COMMIT; END $$; CREATE TABLE last (id int)`;
  const { preview, summary } = await peer.call('apply_migration', { name: 'mixed', sql: text });
  assert.equal(preview.atomic, false);
  assert.match(summary, /not atomic/);
  await apply(text, { name: 'mixed' });
  assert.deepEqual([await exists('side.by_mood'), await exists('side.last'), await value('SELECT count(*)::int FROM side.moods')], [true, true, 2]);
  await apply('REINDEX INDEX CONCURRENTLY side.by_mood; DROP INDEX CONCURRENTLY side.by_mood');
  assert.equal(await exists('side.by_mood'), false);
  for (const name of ['typo', 'typo']) await fails('DROP INDEX CONCURRENTLY side.by_mod', 'DATABASE_ERROR', { name });
  assert.equal((await peer.call('apply_migration', { name: 'x', sql: "ALTER TYPE mood ADD VALUE 'calm'; SELECT 'sad'::mood" })).preview.atomic, true);
});

test('a failed build leaves no invalid index, and a repeat goes on from it', async () => {
  const start = 'UPDATE t SET n = n + 1; CREATE UNIQUE INDEX CONCURRENTLY ON t';
  assertHas((await fails(`${start} (v)`, 'DATABASE_ERROR', { name: 'unique' })).details, { statement: 2, statements_done: 1 });
  assert.equal(await value('SELECT count(*)::int FROM pg_index WHERE NOT indisvalid'), 0);
  assertHas(await entryOf('unique'), { state: 'incomplete', statements_done: 1, statement_in_doubt: undefined });
  await peer.refused('apply_migration', { name: 'unique', sql: 'SELECT 1' }, 'MIGRATION_CHANGED');
  await apply(`${start} (id, v)`, { name: 'unique' });
  assert.deepEqual([await value('SELECT max(n)::int FROM t'), await exists('t_id_v_idx')], [2, true]);
});

test('code that commits and then fails is not run again unchanged', async () => {
  const text = 'DO $$ BEGIN UPDATE t SET n = n + 1; COMMIT; PERFORM 1 / 0; END $$';
  await fails(text, 'DATABASE_ERROR', { name: 'batch' });
  await fails(text, 'MIGRATION_IN_DOUBT', { name: 'batch' });
  assert.equal(await value('SELECT max(n)::int FROM t'), 3);
  await apply('SELECT 1', { name: 'batch' });
});

test('two calls at once run it once', async () => {
  const args = { name: 'raced', sql: 'SELECT pg_sleep(0.3); UPDATE t SET n = n + 1; CREATE INDEX CONCURRENTLY ON t (n)' };
  const proposals = [await peer.call('apply_migration', args), await peer.call('apply_migration', args)];
  const first = peer.call('apply_migration', { ...args, confirmation: proposals[0].confirmation });
  await until('the first runs', () => countWaiting(shop.url).then(async (count) => count > 0 || entryOf('raced')));
  const second = await peer.call('apply_migration', { ...args, confirmation: proposals[1].confirmation });
  assert.deepEqual([(await first).status, second.status, await value('SELECT max(n)::int FROM t')], ['applied', 'already_applied', 4]);
});

test('behind a pooler, no setting or lock stays in a session', async () => {
  const on = server.inProject(pooled.id);
  await apply('CREATE INDEX CONCURRENTLY by_v ON t (v); SET search_path = nowhere; SET ROLE guest; CREATE TEMP TABLE scrap ()', { on });
  await refused('SET search_path = public; DROP INDEX CONCURRENTLY by_v', 'MIGRATION_INVALID', on);
  const clients = await Promise.all([0, 1].map(() => connect(home.say('project', 'url', 'pooled'))));
  for (const client of clients) {
    const [, { rows }] = await client.query("BEGIN; SELECT current_user, current_schema, to_regclass('scrap'), current_setting('lock_timeout')");
    assert.deepEqual(Object.values(rows[0]), ['app', 'public', null, '0']);
  }
  await Promise.all(clients.map((client) => client.end()));
  assert.deepEqual([await exists('by_v', pooled.url), await value("SELECT count(*)::int FROM pg_locks WHERE locktype = 'advisory'")], [true, 0]);
});

test('a privileged login runs ordinary SQL, and the rest only with the flag', async () => {
  const on = server.inProject(root.id);
  await apply(`CREATE EXTENSION pgcrypto; ALTER TABLE t ADD key uuid DEFAULT gen_random_uuid(); UPDATE t SET v = upper(t.v); GRANT SELECT ON t TO guest;
    CREATE POLICY mine ON t USING (v = current_setting('app.tenant')); COMMENT ON TABLE t IS 'x'`, { on });
  for (const text of ["COPY t TO 'copy.txt'", "COPY t FROM PROGRAM 'true'", "ALTER SYSTEM SET work_mem = '1MB'", 'CREATE ROLE another', 'DO $$ BEGIN END $$',
    "CREATE FUNCTION f() RETURNS int LANGUAGE sql AS 'SELECT 1'", "UPDATE t SET v = pg_read_file('PG_VERSION')", "SELECT ('PG_VERSION'::text).pg_read_file",
    "SELECT query_to_xml('SELECT 1', true, true, '')", 'CREATE TABLE c AS TABLE pg_authid', 'CREATE EXTENSION file_fdw', 'SET standard_conforming_strings = off',
    "SELECT current_setting('data_directory')", 'GRANT EXECUTE ON FUNCTION pg_read_file(text) TO guest', 'GRANT SELECT ON ALL TABLES IN SCHEMA pg_catalog TO guest',
    'SET session_replication_role = replica', 'SELECT JSON_ARRAY(1 RETURNING jsonb)']) {
    assert.match((await refused(text, 'PRIVILEGED_LOGIN', on)).message, /--allow-privileged-login/);
  }
  const args = JSON.stringify({ name: 'code', sql: 'DO $$ BEGIN CREATE TABLE coded (); END $$' });
  home.say('call', 'apply_migration', args, '--project', 'root', '--yes', '--allow-privileged-login');
  assert.equal(await exists('coded', root.url), true);
});

test('a migration is no way to a masked value', async () => {
  const on = server.inProject(masked.id);
  await apply(`ALTER TABLE people ADD copy text, ADD changed timestamptz, ALTER email TYPE varchar(99) USING email::varchar(99);
    CREATE POLICY mine ON people USING (name = uid()); UPDATE people p SET copy = p.name; CREATE INDEX ON people (email); CREATE TABLE notes (person int REFERENCES people);
    CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.changed = now(); RETURN NEW; END $$;
    CREATE TRIGGER touch BEFORE UPDATE ON people FOR EACH ROW EXECUTE FUNCTION touch()`, { on });
  for (const text of ['UPDATE people SET copy = email', 'UPDATE people p SET copy = p::text', 'UPDATE people SET copy = people.to_json', 'CREATE TABLE c AS TABLE people',
    'CREATE TABLE c AS SELECT x FROM people AS p (a, b, x)', 'CREATE TABLE c AS SELECT j FROM (people CROSS JOIN loud) AS j', 'ALTER TABLE people ALTER copy TYPE text USING email',
    'ALTER TABLE people ADD c text GENERATED ALWAYS AS (email) STORED', "ALTER TABLE people ADD CHECK (email LIKE 'a%')", "DELETE FROM people WHERE email > 'b'",
    'ALTER TABLE people RENAME email TO e; UPDATE people SET copy = e', 'ALTER TABLE people RENAME TO folk; UPDATE folk SET copy = email',
    'CREATE TABLE p (email text); ALTER TABLE people ALTER email TYPE text, INHERIT p; CREATE TABLE c AS SELECT email FROM p',
    'SAVEPOINT s; ALTER TABLE people RENAME TO folk; ROLLBACK TO s; CREATE TABLE c AS SELECT email FROM people',
    'ALTER TABLE people RENAME TO folk; SAVEPOINT s; DROP TABLE folk CASCADE; ROLLBACK TO s; CREATE TABLE c AS SELECT email FROM folk',
    "CREATE TRIGGER words BEFORE UPDATE ON people FOR EACH ROW EXECUTE FUNCTION tsvector_update_trigger(words, 'pg_catalog.simple', name, email)",
    'ALTER TABLE people ALTER email TYPE word', "CREATE DOMAIN a AS text CHECK (VALUE LIKE 'a%'); ALTER TABLE people ALTER email TYPE a",
    "ALTER DOMAIN word ADD CHECK (VALUE LIKE 'a%')", "CREATE FUNCTION f(text) RETURNS bool LANGUAGE plpgsql AS $$ BEGIN RAISE '%', $1; END $$",
    'ALTER TABLE people SET SCHEMA howdah', 'UPDATE people SET copy = peek()', "DO $$ BEGIN RAISE '%', peek(); END $$", 'CREATE TABLE c AS SELECT most_common_vals::text FROM pg_stats',
    'CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.copy = NEW.email; RETURN NEW; END $$']) {
    await refused(text, 'COLUMN_MASKED', on);
  }
  for (const text of ['ALTER TABLE people ALTER email TYPE int USING email::int', 'UPDATE people SET id = NULL', 'INSERT INTO loud VALUES (1)',
    'ALTER TABLE people ALTER email TYPE regclass USING email::regclass']) {
    assert.doesNotMatch(JSON.stringify(await fails(text, 'DATABASE_ERROR', { on })), /secret/);
  }
  await sql(masked.url, 'ALTER TABLE people ADD CONSTRAINT vetted CHECK (vet(email)) NOT VALID');
  assert.doesNotMatch(JSON.stringify(await fails('ALTER TABLE people VALIDATE CONSTRAINT vetted', 'DATABASE_ERROR', { on })), /secret/);
  assert.match((await fails('ALTER TABLE people ALTER changed SET NOT NULL', 'DATABASE_ERROR', { on })).message, /contains null values/);
  assert.match((await fails('ALTER TABLE poeple ADD x int', 'DATABASE_ERROR', { on })).message, /"poeple" does not exist/);
  assert.match((await fails('ALTER TABLE people ADD name text', 'DATABASE_ERROR', { on })).message, /already exists/);
  await apply('ALTER TABLE people RENAME email TO contact', { on });
  await refused('UPDATE people SET copy = contact', 'COLUMN_MASKED', on);
  assertHas((await on.rows('people'))[0], { copy: 'Ann', contact: { $masked: true } });
});

test('the command needs no --also and, like `howdah call`, no approval; it names every loss', async () => {
  const [folder, names] = [makeFolder(), [...'abcdefgh']];
  await sql(shop.url, `CREATE TABLE wide (${names.map((name) => `${name} int`)})`);
  fs.writeFileSync(path.join(folder, '1_narrow.sql'), `ALTER TABLE wide ${names.map((name) => `DROP ${name}`)}`);
  home.configure(`${config}\n[approval]\ndestructive=human\n`);
  const { stdout, stderr } = home.run(['migrations', 'apply', folder, '--project', 'shop', '--features', 'projects', '--yes', '--json']);
  assert.equal(JSON.parse(stdout).migrations[0].status, 'applied');
  assert.match(stderr, /drops the column "h"/);
  assert.equal(await value("SELECT count(*)::int FROM information_schema.columns WHERE table_name = 'wide'"), 0);
  assert.match(home.say('migrations', 'list', '--project', 'shop'), /1_narrow +applied/);
});

test('scopes, roles and read-only connections hold, and the audit trail has it', async () => {
  const query = `?project_id=${shop.id}`;
  const token = (...options) => home.say('token', 'create', ...options);
  for (const other of [server.peer(`${query}&read_only=true`), server.peer(query, token('--role', 'viewer')), server.peer(query, token('--role', 'owner', '--scopes', 'mcp:migrations:read'))]) {
    await refused('SELECT 1', 'MCP_VALIDATION_ERROR', other);
    assert.equal((await other.pages('list_migrations', { limit: 2 })).flatMap((page) => page.migrations).at(-1).name, 'first');
  }
  await server.peer(query, token('--role', 'owner', '--scopes', 'mcp:rows:write')).refused('list_migrations', {}, 'MCP_VALIDATION_ERROR');
  const trail = home.say('audit', '--limit', '1000');
  for (const line of [/apply_migration .*succeeded/, /apply_migration .*denied/, /migration apply first .*succeeded/, /migration apply broken .*failed/,
    /local +migration apply 1_narrow .*succeeded/]) assert.match(trail, line);
  const listed = (await peer.tools()).filter((tool) => /_migrations?$/.test(tool.name));
  assert.ok(JSON.stringify(listed).length <= 2500, JSON.stringify(listed).length);
});

test('under a policy, a person must approve it', async () => {
  const stdio = home.stdio(['--project', 'shop']);
  const args = { name: 'approved', sql: 'CREATE TABLE approved ()' };
  const { confirmation, approval } = await stdio.call('apply_migration', args);
  assert.equal((await stdio.call('apply_migration', { ...args, confirmation })).status, 'action_required');
  assert.equal(await exists('approved'), false);
  home.say('approve', approval.id, '--yes');
  assert.equal((await stdio.call('apply_migration', { ...args, confirmation })).status, 'applied');
  await stdio.close();
});
