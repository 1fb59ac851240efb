// SQL sees the rows that the project's role sees, or is refused.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { until } from '../support/basics.js';
import { modern } from '../support/peers.js';
import { Postgres, sql } from '../support/postgres.js';
import { makeHome, onProfile } from './support.js';

const postgres = await Postgres.create();
await postgres.sql("GRANT SET ON PARAMETER app.tenant, hnsw.ef_search TO PUBLIC; CREATE ROLE keeper LOGIN CREATEDB CREATEROLE PASSWORD 'pw'; CREATE ROLE app LOGIN PASSWORD 'pw'; CREATE ROLE viewer LOGIN PASSWORD 'pw'");
const home = makeHome({
  config: `${onProfile(postgres.url('postgres', 'keeper:pw'))}[sql given]\nurl_env=READER\n[sql trusted]\nuse_project_role=true`,
  env: { READER: postgres.url('shop', 'viewer:pw') },
});
const role = new URL(home.url).username;
const server = await home.serve();
after(() => server.stop());
const made = server.inProject();
const ids = async (peer, text) => (await peer.call('execute_sql', { sql: text })).rows.map(({ id }) => id);
const refused = (peer, text, code) => peer.refused('execute_sql', { sql: text }, code);
const table = (name, security) => `CREATE TABLE ${name} (id int PRIMARY KEY, tenant text, secret text); INSERT INTO ${name} VALUES (1, 'a', 'one'), (2, 'b', 'hush');
  ${security ? `ALTER TABLE ${name} ${security} ROW LEVEL SECURITY;` : ''}`;
const FORCED = 'ENABLE ROW LEVEL SECURITY, FORCE';

test("a REVOKE from the project's role holds at once, for rows and for SQL", async () => {
  await home.sql(`${table('ledger')} CREATE SCHEMA side; ${table('side.notes')}
    CREATE VIEW through WITH (security_invoker) AS TABLE ledger; CREATE FUNCTION fetch_all() RETURNS SETOF ledger LANGUAGE plpgsql AS 'BEGIN RETURN QUERY TABLE ledger; END'`);
  const ways = ['TABLE ledger', 'TABLE through', 'SELECT * FROM fetch_all()', "SELECT query_to_xml('TABLE led' || 'ger', true, true, '')", 'TABLE U&"ledg\\0065r"'];
  for (const text of ways) {
    await home.sql(`GRANT SELECT ON ledger TO ${role}`);
    await ids(made, text);
    await home.sql(`REVOKE SELECT ON ledger FROM ${role}`);
    assert.equal((await refused(made, text, 'DATABASE_ERROR')).details.sqlstate, '42501', text);
  }
  await made.refused('read_table_rows', { table_name: 'ledger' }, 'ROW_READ_PERMISSION_DENIED');

  await home.sql(`GRANT SELECT ON ledger TO ${role}`);
  await ids(made, 'TABLE ledger');
  await home.sql(`REVOKE SELECT ON ledger FROM ${role}; GRANT SELECT (id) ON ledger TO ${role}; REVOKE USAGE ON SCHEMA side FROM ${role}`);
  for (const text of ['SELECT secret FROM ledger', 'TABLE side.notes']) await refused(made, text, 'DATABASE_ERROR');
  assert.deepEqual(await ids(made, 'SELECT id FROM ledger'), [1, 2]);
});

test('nor do statistics quote a table that was revoked', async () => {
  await home.sql("CREATE TABLE sampled AS SELECT 'hush' || n % 2 AS word FROM generate_series(1, 50) AS n; ANALYZE sampled");
  const common = "SELECT most_common_vals::text AS id FROM pg_stats WHERE attname = 'word'";
  await ids(made, 'TABLE sampled');
  assert.deepEqual(await ids(made, common), ['{hush0,hush1}']);
  await home.sql(`REVOKE SELECT ON sampled FROM ${role}`);
  assert.deepEqual(await ids(made, common), []);
});

test("the sessions that run callers' SQL are listed with their queries", async () => {
  const stop = new AbortController();
  const sleeping = made.post(modern('tools/call', { name: 'execute_sql', arguments: { sql: 'SELECT pg_sleep(60) AS napping' } }), {}, { signal: stop.signal });
  const session = await until('it is listed', async () => (await made.call('list_activity')).sessions.find(({ query }) => /AS napping/.test(query)));
  assert.deepEqual([session.user, session.state], [`${role}_reader`, 'active']);
  stop.abort();
  await assert.rejects(sleeping);
});

test('policies for the role, its exemption as the owner, and views that ask who reads', async () => {
  await home.sql(`${table('restricted', FORCED)} CREATE POLICY every ON restricted USING (true); CREATE POLICY few ON restricted AS RESTRICTIVE TO ${role} USING (id = 1);
    ${table('unforced', 'ENABLE')} ${table('"Odd ""name"""', FORCED)} CREATE POLICY own ON "Odd ""name""" TO ${role} USING (id = 2);
    CREATE FUNCTION is_app() RETURNS boolean LANGUAGE plpgsql STABLE AS $$BEGIN RETURN session_user = '${role}'; END$$;
    ${table('asking', FORCED)} CREATE POLICY who ON asking USING (id = 1 OR NOT is_app());
    ${table('plain')} CREATE VIEW mine AS SELECT id FROM plain WHERE id = 1 OR current_user <> '${role}';
    CREATE FUNCTION listed() RETURNS SETOF restricted LANGUAGE sql AS 'TABLE restricted'`);
  for (const [from, expected] of [['restricted', [1]], ['unforced', [1, 2]], ['"Odd ""name"""', [2]], ['asking', [1]], ['mine', [1]], ['listed()', [1]], ['PUBLIC.Restricted', [1]]]) {
    assert.deepEqual(await ids(made, `SELECT id FROM ${from} ORDER BY 1`), expected, from);
  }
  const { plan } = await made.call('explain_sql', { sql: 'TABLE restricted' });
  assert.equal(plan[0]['Actual Rows'], 1);
});

test("what runs as the project's own role can do no more than the reader", async () => {
  await home.sql(`${table('owned', 'ENABLE')} CREATE FUNCTION reserved() RETURNS int LANGUAGE sql AS 'SELECT 1'; REVOKE ALL ON FUNCTION reserved FROM PUBLIC`);
  await made.upsert('owned', { id: 1, secret: 'two' });
  for (const more of ['pg_terminate_backend(0)', 'pg_stat_activity', 'pg_user_mappings', 'pg_stats', 'reserved()', 'lo_get(1)', 'howdah.row_writes']) {
    await refused(made, `SELECT FROM owned, ${more}`, 'SQL_NOT_ALLOWED');
  }
  await refused(made, 'WITH gone AS (DELETE FROM owned RETURNING id) TABLE gone', 'SQL_NOT_READ_ONLY');
  assert.deepEqual(await ids(made, 'SELECT current_user::text AS id'), [`${role}_reader`]);
});

const TENANTS = `${table('orders', FORCED)} CREATE POLICY tenant ON orders USING (tenant = current_setting('app.tenant', true));
  CREATE FUNCTION choose(text) RETURNS text LANGUAGE sql AS $$SELECT set_config('app.tenant', $1, true)$$;
  CREATE FUNCTION become_b() RETURNS int LANGUAGE plpgsql AS $$BEGIN SET LOCAL app.tenant = 'b'; RETURN 1; END$$;
  CREATE FUNCTION run(text) RETURNS int LANGUAGE plpgsql STABLE AS $$BEGIN PERFORM $q$it's$q$, E'it\\'s'; EXECUTE $1; RETURN length('x'); END$$;
  CREATE FUNCTION peek() RETURNS text LANGUAGE sql SET app.tenant = 'b' AS 'SELECT max(secret) FROM orders';
  CREATE FUNCTION mild() RETURNS int LANGUAGE plpgsql SET hnsw.ef_search = 9 AS $$BEGIN RAISE DEBUG 'cannot execute; set it'; RETURN 1; END$$;
  CREATE OPERATOR ### (RIGHTARG = text, FUNCTION = choose); CREATE VIEW as_b AS SELECT choose('b')`;
const CHOOSING = [
  "set_config('app.tenant', 'b', true)", `pg_catalog."set_config"('app.tenant', 'b', true)`, `U&"set\\005fconfig"('app.tenant', 'b', true)`, "/* \" */SET_CONFIG('app.tenant', 'b', true)",
  "query_to_xml('SELECT set_' || 'config(''app.tenant'', ''b'', true)', true, true, '')", "('SELECT set_' || 'config(''app.tenant'', ''b'', true)::tsvector').ts_stat",
  "choose('b')", 'become_b()', 'peek()', "run('SELECT set_' || 'config(''app.tenant'', ''b'', true)')", "###'b'", '(SELECT count(choose) FROM as_b)',
];

async function assertKeepsTenant(peer) {
  assert.deepEqual(await ids(peer, "SELECT id, mild() FROM orders WHERE secret <> 'howdah'"), [1]);
  for (const choice of CHOOSING) {
    const text = `SELECT ${choice} AS chosen, (SELECT max(secret) FROM orders) AS secret`;
    await refused(peer, text, 'SQL_NOT_ALLOWED');
    await peer.refused('explain_sql', { sql: text }, 'SQL_NOT_ALLOWED');
  }
  assert.deepEqual((await peer.call('execute_sql', { sql: 'SELECT id FROM orders WHERE secret <> $1', parameters: ['set_config'] })).rows, [{ id: 1 }]);
}

test('no statement chooses its own tenant', async () => {
  const url = home.say('project', 'url', home.say('project', 'create', 'tenants'));
  await postgres.sql(`ALTER ROLE ${new URL(url).username} SET app.tenant = 'a'`);
  const peer = server.inProject(new URL(url).username.replace('howdah_', ''));
  await sql(url, `${table('items')} CREATE VIEW own_items AS SELECT id FROM items WHERE tenant = current_setting('app.tenant', true)`);
  assert.deepEqual(await ids(peer, 'TABLE own_items'), [1]);
  await refused(peer, "SELECT set_config('app.tenant', 'b', true), (TABLE own_items)", 'SQL_NOT_ALLOWED');
  await sql(url, `DROP VIEW own_items; ${TENANTS}`);
  await assertKeepsTenant(peer);
});

test("an attached project's login for SQL is held to the project's role", async () => {
  await postgres.sql('CREATE DATABASE shop OWNER app');
  await postgres.sql("ALTER ROLE app SET app.tenant = 'a'; ALTER ROLE viewer SET app.tenant = 'a'");
  const url = postgres.url('shop', 'app:pw');
  await sql(url, `${TENANTS}; ${table('restricted', FORCED)} CREATE POLICY every ON restricted USING (true); CREATE POLICY few ON restricted AS RESTRICTIVE TO app USING (id = 1);
    ${table('unforced', 'ENABLE')} ${table('revoked')} GRANT SELECT ON ALL TABLES IN SCHEMA public TO viewer; REVOKE SELECT ON revoked FROM app;
    ${table('behind', 'ENABLE')} CREATE VIEW front AS TABLE behind; GRANT SELECT ON front TO viewer`);
  const [given, trusted] = ['given', 'trusted'].map((name) => server.inProject(home.attach(name, url)));
  for (const peer of [given, trusted]) await assertKeepsTenant(peer);
  assert.deepEqual([await ids(trusted, 'TABLE restricted'), await ids(trusted, 'TABLE unforced'), await ids(given, 'TABLE front')], [[1], [1, 2], [1, 2]]);
  for (const name of ['restricted', 'unforced', 'revoked']) assert.match((await refused(given, `TABLE ${name}`, 'SQL_ROLE_UNSAFE')).message, new RegExp(name));
  await postgres.sql("ALTER ROLE viewer SET app.tenant = 'b'");
  await refused(given, 'TABLE orders', 'SQL_ROLE_UNSAFE');
  await sql(url, 'DROP TABLE revoked');
  await ids(given, 'TABLE pg_stats');
  await postgres.sql('ALTER ROLE viewer BYPASSRLS');
  await refused(given, 'TABLE pg_stats', 'SQL_ROLE_UNSAFE');
});
