// SQL under --database-url-env, where it runs as the application's own role.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { after, test } from 'node:test';
import { assertHas } from '../support/basics.js';
import { Home } from '../support/home.js';
import { connect, findOlderBindir, Postgres, sql } from '../support/postgres.js';

// Only the older release lets a query make large objects, or reset its read-only mode.
const postgres = await Postgres.create({ bindir: findOlderBindir() });
await postgres.sql("CREATE ROLE app LOGIN CREATEDB PASSWORD 'pw'; CREATE ROLE other LOGIN PASSWORD 'pw'");
await postgres.sql('CREATE DATABASE shop OWNER app');
const admin = await connect(postgres.url('shop'));
await admin.query('CREATE EXTENSION dblink');
const url = postgres.url('shop', 'app:pw');
const application = await connect(url);
const pid = application.processID;
await application.query(`CREATE TABLE notes (id int PRIMARY KEY, body text, doc jsonb, run text); CREATE SEQUENCE s;
  INSERT INTO notes VALUES (1, 'pg_terminate_backend(1)', '[1]'), (2, 'NULL', '{"a": 1}'), (3, 'a "b", {c} \\ d', NULL), (4, NULL, NULL);
  CREATE FUNCTION stop(int) RETURNS boolean LANGUAGE sql AS 'SELECT pg_terminate_backend($1)';
  CREATE FUNCTION atomic_stop() RETURNS boolean RETURN stop(${pid});
  CREATE FUNCTION by_default(done boolean DEFAULT stop(${pid})) RETURNS int LANGUAGE sql AS 'SELECT 1 -- one';
  CREATE FUNCTION run(a text, b int) RETURNS void LANGUAGE plpgsql AS 'BEGIN /* /* */ it''s */ EXECUTE a; END';
  CREATE FUNCTION tell() RETURNS void LANGUAGE plpgsql AS $$BEGIN -- at once\n NOTIFY news; END$$;
  CREATE FUNCTION unlock() RETURNS bigint LANGUAGE plpgsql AS $$BEGIN RESET transaction_read_only; RETURN nextval('s'); END$$;
  CREATE FUNCTION mild() RETURNS text LANGUAGE plpgsql AS $$BEGIN /* execute */ PERFORM set_config('work_mem', '9MB', true); RETURN 'notify'; END$$;
  CREATE FUNCTION step(boolean, int) RETURNS boolean LANGUAGE sql AS 'SELECT stop($2)'; CREATE AGGREGATE stop_all(int) (SFUNC = step, STYPE = boolean);
  CREATE OPERATOR ### (RIGHTARG = int, FUNCTION = stop); CREATE VIEW stopping AS SELECT ### ${pid} AS done; CREATE VIEW outer_view AS TABLE stopping;
  CREATE DOMAIN stopped AS int CHECK (pg_terminate_backend(VALUE)); CREATE TYPE ending AS (done boolean);
  CREATE FUNCTION to_ending(int) RETURNS ending LANGUAGE sql AS 'SELECT stop($1)'; CREATE CAST (int AS ending) WITH FUNCTION to_ending`);

const home = new Home();
const peer = home.guestOn(url, ['--also', 'sql']);
after(() => Promise.all([peer.close(), application.end(), admin.end()]));
const rows = async (text, parameters, on = peer) => (await on.call('execute_sql', { sql: text, parameters })).rows;
const refused = (text, code, on = peer) => on.refused('execute_sql', { sql: text }, code);

async function using(config, login, args, func) {
  const other = new Home({ config, env: { READER: postgres.url('shop', 'other:pw') } }).guestOn(postgres.url('shop', login), ['--also', 'sql', ...args]);
  await func(other);
  await other.close();
}

test('the flag is all that it takes, and nothing is started or written', async () => {
  assert.deepEqual(await rows('SELECT current_user::text AS name, count(*)::int FROM notes'), [{ name: 'app', count: 4 }]);
  assert.ok(!(await peer.names()).some((name) => /advise|rehearse/.test(name)));
  assert.deepEqual(fs.readdirSync(home.folder), []);
});

test("no spelling ends the application's connection, or leaves anything behind", async () => {
  const hidden = `'SELECT pg_termi' || 'nate_backend(${pid})'`;
  const expressions = [
    `pg_terminate_backend(${pid})`, `PG_CATALOG."pg_cancel_backend" /* /* ' */ */ (${pid})`, `U&"pg\\005fterminate\\+00005fbackend"(${pid})`,
    `U&"pg!005fterminate_backend" UESCAPE '!' (${pid})`, `(${pid}).pg_terminate_backend`, `g.stop FROM generate_series(${pid}, ${pid}) AS g`,
    `'\\', E'a'\n'\\'', stop(${pid}), ''`, `$a$'$a$, stop(${pid}), $a$'$a$`, 'atomic_stop()', 'by_default()', `stop_all(${pid})`, `###${pid}`, '* FROM outer_view',
    `${pid}::stopped`, `${pid}::ending`, `run(${hidden}, 1)`, `query_to_xml(${hidden}, true, true, '')`, "table_to_xml(('stop' || 'ping')::regclass, true, true, '')",
    `ts_stat(${hidden} || '::text::tsvector')`, `dblink_exec('${url}', ${hidden})`, "pg_logical_emit_message(false, 'a', 'b')", 'lo_create(0)', "lo_from_bytea(0, 'a')",
    "pg_notify('news', '')", 'tell()', 'unlock()', "set_config('transaction_read_only', NULL, true), nextval('s')", "set_config('transaction_' || 'read_only', NULL, true), nextval('s')",
    'pg_stat_reset()', "pg_create_physical_replication_slot('slot')", "gin_clean_pending_list('notes_pkey')",
  ];
  for (const expression of expressions) {
    await refused(`SELECT ${expression}`, 'SQL_NOT_ALLOWED').catch((error) => assert.fail(`${expression}: ${error.message}`));
  }
  // Both tools read through the one guard.
  await peer.refused('explain_sql', { sql: `SELECT stop(${pid})` }, 'SQL_NOT_ALLOWED');
  for (const text of ["SELECT nextval('s')", 'NOTIFY news', 'EXPLAIN ANALYZE CREATE TABLE made AS SELECT 1', 'SELECT FROM notes FOR UPDATE']) await refused(text, 'SQL_NOT_READ_ONLY');
  await rows('SELECT pg_advisory_lock(1)');
  const left = await application.query("SELECT is_called, (SELECT count(*)::int FROM pg_locks WHERE locktype = 'advisory') AS locks FROM s");
  assert.deepEqual(left.rows, [{ is_called: false, locks: 0 }]);
});

test('a string that ends elsewhere under the role\'s own settings hides nothing', async () => {
  await admin.query('ALTER ROLE other SET standard_conforming_strings = off');
  await using('', 'other:pw', [], (other) => refused("SELECT '\\'', pg_cancel_backend(0), '\\''", 'SQL_NOT_ALLOWED', other));
  await admin.query('ALTER ROLE other RESET ALL');
});

test('such a name in a string, a comment or a column is no reason to refuse', async () => {
  const text = `SELECT id AS stop, n.run, mild() AS U&"d\\0061t", set_config('work_mem', '8MB', true) AS memory -- dblink_exec('')
    FROM notes AS n WHERE body IN ('pg_terminate_backend(1)', $$lo_create(0)$$, E'\\' stop(1)')`;
  assert.deepEqual(await rows(text), [{ stop: 1, run: null, dat: 'notify', memory: '8MB' }]);
  assert.ok((await rows('SELECT pid, random(), pg_relation_size(\'notes\') FROM pg_stat_activity')).length > 0);
});

test('only a login that can reach beyond the database needs the other flag', async () => {
  const other = home.guestOn(postgres.url('shop', 'other:pw'), ['--also', 'sql']);
  await admin.query('CREATE ROLE between_them NOINHERIT IN ROLE postgres; CREATE ROLE rds_superuser');
  const grants = ['between_them', 'rds_superuser', 'pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program', 'pg_signal_backend', 'EXECUTE ON FUNCTION lo_export'];
  const ways = [...grants.map((what) => [`GRANT ${what} TO other`, `REVOKE ${what} FROM other`]), ...['SUPERUSER', 'REPLICATION'].map((what) => [`ALTER ROLE other ${what}`, `ALTER ROLE other NO${what}`])];
  for (const [opening, closing] of ways) {
    await admin.query(opening);
    assert.match((await refused('SELECT 1', 'PRIVILEGED_LOGIN', other)).message, /^the login other .* --allow-privileged-login/, opening);
    await admin.query(closing);
  }
  await admin.query('ALTER ROLE other CREATEROLE; GRANT pg_monitor, pg_read_all_data TO other');
  assert.equal((await rows('TABLE notes', [], other)).length, 4);
  await refused('TABLE pg_authid', 'PRIVILEGED_LOGIN', other);
  await admin.query('ALTER ROLE other SUPERUSER');
  await refused("SELECT pg_read_file('PG_VERSION')", 'PRIVILEGED_LOGIN', other);
  await admin.query('ALTER ROLE other NOSUPERUSER');
  await other.close();

  for (const [config, args] of [['', ['--allow-privileged-login']], ['[server]\nallow_privileged_login=true', []], ['[sql]\nuse_project_role=true', []]]) {
    await using(config, 'postgres', args, async (allowed) => {
      assert.deepEqual(await rows('SELECT current_user::text AS name', [], allowed), [{ name: 'postgres' }]);
      await refused(`SELECT pg_terminate_backend(${pid})`, 'SQL_NOT_ALLOWED', allowed);
    });
  }
});

test("the operator's own choice of login goes first", async () => {
  await using('[sql]\nuse_project_role=false', 'app:pw', [], (other) => refused('SELECT 1', 'SQL_READER_REQUIRED', other));
  await using('[sql database]\nurl_env=READER', 'postgres', [], async (other) => assert.deepEqual(await rows('SELECT current_user::text AS name', [], other), [{ name: 'other' }]));
});

test('under masks, a query is refused only if it could get at a masked column', async () => {
  await sql(url, `CREATE TABLE "order" (id int PRIMARY KEY, card text, "order" int); INSERT INTO "order" VALUES (1, 'hush', 7);
    CREATE TABLE buyers (id int PRIMARY KEY, name text, secret text); INSERT INTO buyers VALUES (1, 'ann', 'hush'), (2, 'bob', 'hush'); ANALYZE buyers;
    CREATE TABLE shops AS SELECT 1 AS id, 'open' AS secret;
    CREATE VIEW renamed AS SELECT id, secret AS word FROM buyers; CREATE VIEW chosen AS SELECT id FROM buyers WHERE secret > 'h';
    CREATE FUNCTION peek(int) RETURNS text LANGUAGE sql AS 'SELECT secret FROM buyers WHERE id = $1'; CREATE OPERATOR @@@ (RIGHTARG = int, FUNCTION = peek);
    CREATE DOMAIN whole AS buyers`);
  const allowed = {
    'SELECT * FROM shops': [{ id: 1, secret: 'open' }],
    "SELECT count(*)::int * 2 AS buyers FROM buyers WHERE name <> 'secret' -- secret": [{ buyers: 4 }],
    'SELECT b.name, s.* FROM shops s JOIN public.buyers AS b USING (id) WHERE s.secret > b.name': [{ name: 'ann', id: 1, secret: 'open' }],
    'SELECT b.name AS buyers FROM buyers b GROUP BY buyers ORDER BY 1, buyers LIMIT 1': [{ buyers: 'ann' }],
    'WITH few AS (SELECT buyers.name FROM shops, buyers WHERE buyers.id NOT IN (SELECT id FROM shops)) SELECT * FROM few': [{ name: 'bob' }],
    'SELECT "order", o.id FROM "order" o, renamed ORDER BY (renamed.id) LIMIT 1': [{ order: 7, id: 1 }],
  };
  const refusals = [
    ...['secret', 'B.SECRET::int', 'U&"s\\0065cret"', '(b).secret', '*', 'DISTINCT ON (id) *', 'b.*', 'b', '1, b', 'b x', 'b.to_json', 'b.whole', 'to_json(b)', '1 AS from, b', 'b IS DISTINCT FROM b', 'id IS DISTINCT FROM 1, b',
      "trim('a' FROM name, b::text)", '(SELECT b LIMIT 1)', 'id, peek(id)', '@@@ id'].map((list) => `SELECT ${list} FROM buyers b`),
    ...['buyers AS b (a, b, c)', 'buyers b GROUP BY b', 'shops GROUP BY id UNION TABLE buyers', 'public.buyers * AS b (id, c, name)', 'ONLY (public.buyers) b (a, b, c)', '(shops s JOIN buyers b ON true) AS j', '(ROWS FROM (pi()) JOIN buyers b ON true) AS j', 'buyers NATURAL JOIN shops',
      'buyers JOIN shops USING (secret)', 'buyers ORDER BY 1, buyers', '(TABLE ONLY public.buyers) t', 'renamed WHERE word > $$h$$', 'chosen', '"order" o WHERE o IS NULL',
      '"order" ctid JOIN shops ON true ORDER BY ctid', 'pg_stats', 'pg_stat_activity', 'pg_stat_get_activity(NULL)'].map((tables) => `SELECT 1 FROM ${tables}`),
    "EXPLAIN DELETE FROM public.buyers WHERE secret = 'hush'",
  ];
  await using('[masking]\ncolumns=public.buyers.secret,public.order.card', 'postgres', ['--allow-privileged-login'], async (other) => {
    for (const [text, expected] of Object.entries(allowed)) assert.deepEqual(await rows(text, [], other), expected);
    for (const text of [...refusals, "SELECT pg_read_binary_file('PG_VERSION')", 'TABLE pg_statistic']) await refused(text, 'COLUMN_MASKED', other).catch((error) => assert.fail(`${text}: ${error.message}`));
    await refused("SELECT query_to_xml('TABLE buy' || 'ers', true, true, '')", 'SQL_NOT_ALLOWED', other);
    assertHas(await refused('SELECT b.nam FROM buyers b', 'DATABASE_ERROR', other), { details: { hint: 'Perhaps you meant to reference the column "b.name".', position: 8 } });
  });
});

test("PostgreSQL's detail and hint come along, and its position counts in the caller's text", async () => {
  const text = "-- SELECT 'é', bodi FROM notes\n  SELECT 'é', bodi FROM notes;";
  for (const tool of ['execute_sql', 'explain_sql']) {
    const { details } = await peer.refused(tool, { sql: text }, 'DATABASE_ERROR');
    assertHas(details, { hint: 'Perhaps you meant to reference the column "notes.body".', position: text.lastIndexOf('bodi') + 1 });
  }
  assertHas(await refused('SELECT 1 +', 'DATABASE_ERROR'), { message: 'syntax error at end of input', details: { position: 11 } });
  assert.doesNotMatch((await refused("SELECT 'open", 'DATABASE_ERROR')).message, /LIMIT/);
  assert.equal((await refused("SELECT '{a'::jsonb", 'DATABASE_ERROR')).details.detail, 'Token "a" is invalid.');
});

test("a write's detail is shown unless it could quote a masked value", async () => {
  await sql(url, `CREATE TABLE people (id int PRIMARY KEY, nick text UNIQUE, email text UNIQUE, age int CHECK (age > 0)); INSERT INTO people VALUES (1, 'ann', 'hush', 1), (2, 'bob', 'mum', 1);
    CREATE TABLE pets (id int PRIMARY KEY, age int CHECK (age > 0))`);
  const writer = new Home({ config: '[masking]\ncolumns=public.people.email' });
  const other = writer.stdioOn(url);
  const detail = async (table, row) => (await other.refused('upsert_row', { table, row, conflict_columns: ['id'], idempotency_key: crypto.randomUUID() }, 'ROW_CONSTRAINT_VIOLATION')).details.detail;
  assert.equal(await detail('pets', { id: 1, age: 0 }), 'Failing row contains (1, 0).');
  assert.equal(await detail('people', { id: 2, nick: 'ann' }), 'Key (nick)=(ann) already exists.');
  assert.equal(await detail('people', { id: 2, email: 'hush' }), undefined);
  assert.equal(await detail('people', { id: 1, age: 0 }), undefined);
  await other.close();
});
