// Plugins that are a folder of SQL files: written by `howdah plugin new --sql`, or by hand.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, test } from 'node:test';
import { howdah, makeFolder, range, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { findOlderBindir, Postgres, sql as query } from '../support/postgres.js';

const parent = makeFolder();
let home, server, peer;

function writePlugin(folder, files) {
  fs.mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries({ 'manifest.conf': '[plugin]\ndescription=For tests\n', ...files })) fs.writeFileSync(path.join(folder, name), text);
}

const tool = (...lines) => ['-- A tool.', ...lines].join('\n');
const rows = async (name, args) => (await peer.call(name, args)).rows;

const UNTIDY = "CREATE FUNCTION untidy(fail bool) RETURNS int LANGUAGE plpgsql AS 'BEGIN SET work_mem = 777; PERFORM pg_advisory_lock(7); ASSERT NOT fail; RETURN 1; END'";
const SHOP = {
  'saved.SQL': '\ufeff-- Finds a customer,\r\n-- by id.\r\n\r\n--\u00a0@param\u00a0id INTEGER: Whose\r\n--   row.\r\nSELECT name, \'a\r\nb\' AS text FROM customers WHERE id = :id;;\r\n-- The end: :other',
  'saved.sql~': 'broken (',
  '.#saved.sql': 'broken (',
  '_scratch.sql': 'broken (',
  'echo.sql': tool(
    ...['s string', 'i integer', 'b bigint', 'n number', 't boolean', 'd date', 'tm time', 'ts timestamp', 'tz timestamptz', 'iv interval', 'u uuid', 'j json', 'e enum(a, b)', 'ss string[]', 'ii integer[]'].map((line) => `-- @param ${line} optional`),
    'SELECT :s s, :i i, :b b, :n n, :t t, :d d, :tm tm, :ts ts, :tz = \'2031-03-09 00:30Z\' tz, :iv iv, :u u, :j j, :e e, :ss ss, :ii ii',
  ),
  'defaults.sql': tool("-- @param a string = 'it''s: x': Quoted.", '-- @param b string = 007', '-- @param c integer[] = [1, 2]: A list.', '-- @param d json = {"k": {"l": 1}}', '-- @param e time = 12:30', 'SELECT :a a, :b b, :c c, :d d, :e e'),
  'lexical.sql': tool(
    '-- @param n integer',
    String.raw`SELECT ':n' a, E'\':n' b, $x$ :n; $x$ c, /* :m /* ; */ */ '7'::int ":n", list[1:n] d, list[:hi] e, list[:n] f, list[:n : :n] g,`,
    "  ARRAY[:n, :n] h, left('abcd', :n) i, DATE '2031-03-09' - :n j FROM (SELECT ARRAY[5, 6, 7] list, 1 n, 1 hi) AS t -- :m",
  ),
  'by_ids.sql': tool('-- @param ids integer[]', '-- @param tier enum(plain, gold) optional', 'SELECT id FROM customers WHERE id = ANY(:ids) AND (:tier IS NULL OR tier = :tier) ORDER BY id'),
  'by_name.sql': tool('-- @param name string', 'SELECT * FROM customers WHERE name = :name'),
  'endless.sql': tool('-- @param width integer', "SELECT generate_series(1, 2000000000) AS n, repeat('x', :width) AS pad"),
  'backend.sql': tool("SELECT pg_backend_pid() AS pid, current_setting('work_mem') AS memory"),
  'untidy.sql': tool('-- @param fail boolean = false', 'SELECT untidy(:fail)'),
  'untidy_write.sql': tool('-- @writes', '-- @param fail boolean = false', 'SELECT untidy(:fail)'),
  'sneaky.sql': tool('SELECT add_customer()'),
  'unknown_column.sql': tool('-- @param id integer', "SELECT 'ééééééééééééééééééééééé', :id, :id,", 'nope', 'FROM customers'),
  'unfinished.sql': tool('SELECT 1', 'FROM customers WHERE'),
  'order.sql': tool(
    '-- @writes', '-- @param id integer', '-- @param tier enum(plain, gold) = gold', '-- @param total number',
    'UPDATE customers SET tier = :tier WHERE id = :id;', 'INSERT INTO orders (customer_id, tier, total)', 'VALUES (:id, :tier, :total), (:id, :tier, 1) RETURNING total;',
  ),
  'purge.sql': tool('-- @writes', '-- @role admin', 'DELETE FROM orders'),
  'bad_write.sql': tool('-- @writes', "UPDATE customers SET name = 'lost';", 'UPDATE customers', "SET name = nope || 'x'"),
};

// Each is also given to execute_sql.
const MASKED = {
  plain: 'SELECT id, secret FROM people ORDER BY name',
  computed: "SELECT upper(secret) || '!' AS value FROM people",
  aggregated: "SELECT string_agg(secret, ',') AS value FROM people",
  whole_row: 'SELECT to_jsonb(people) AS value FROM people',
  condition: "SELECT id FROM people WHERE secret LIKE 's%'",
  view: 'SELECT renamed FROM people_view',
  function: 'SELECT tell() AS value',
  xml: "SELECT query_to_xml('SELECT secret FROM people', true, true, '') AS value",
  error: 'SELECT secret::int FROM people',
  statistics: "SELECT histogram_bounds::text FROM pg_stats WHERE tablename = 'people'",
};
const GUARDED = {
  direct: 'SELECT id FROM documents ORDER BY id',
  joined: "SELECT d.id FROM (SELECT become('b')) AS change, documents AS d",
  hidden: 'SELECT id FROM other_documents',
  dynamic: "SELECT run('SELECT 1')",
};

before(async () => {
  home = new Home({ env: { HOWDAH_PLUGIN_PATH: parent } });
  home.setUp();
  const made = spawnSync(howdah, ['plugin', 'new', 'my-2nd', '--sql'], { cwd: parent, env: home.env, encoding: 'utf8' });
  assert.equal(made.status, 0, made.stderr);
  fs.mkdirSync(path.join(parent, 'stray'));
  fs.writeFileSync(path.join(parent, 'stray/schema.sql'), 'DROP TABLE customers');
  writePlugin(path.join(parent, 'masking'), { 'impostor.sql': tool('SELECT 1') });
  writePlugin(path.join(parent, 'shop'), SHOP);
  writePlugin(path.join(parent, 'vault'), {
    'manifest.conf': '\ufeff# Ours.\r\n[plugin]\r\n; Its own.\r\nscope = Vault\r\n',
    ...Object.fromEntries(Object.entries({ ...MASKED, ...GUARDED }).map(([name, sql]) => [`vault_${name}.sql`, tool(sql)])),
    'vault_rename.sql': tool('-- @writes', "UPDATE people SET name = 'Eve' WHERE id = 1 RETURNING name, secret"),
    'vault_guess.sql': tool('-- @param guess string', 'SELECT 1 / (secret = :guess)::int FROM people WHERE id = 1'),
    'vault_copy.sql': tool('-- @writes', 'UPDATE people SET name = secret'),
    'vault_clear.sql': tool('-- @writes', 'UPDATE people SET name = NULL'),
    'vault_touch.sql': tool('-- @writes', 'UPDATE documents SET id = id RETURNING id'),
  });
  await home.sql(`
    CREATE TYPE tier AS ENUM ('plain', 'gold');
    CREATE TABLE customers (id bigint PRIMARY KEY, name text, tier tier);
    INSERT INTO customers VALUES (1, 'Ada', 'plain'), (2, 'Bob', 'gold'), (9007199254740993, 'Big', 'plain');
    CREATE TABLE orders (customer_id bigint REFERENCES customers, tier tier, total numeric CHECK (total > 0));
    CREATE FUNCTION add_customer() RETURNS int LANGUAGE sql AS 'INSERT INTO customers VALUES (3) RETURNING 1';
    ${UNTIDY}`);
  home.configure('[approval]\ndestructive=human\n');
  server = await home.serve(['--features', 'database,sql', '--also', 'shop,vault,my-2nd']);
  peer = server.inProject();
});

after(() => server.stop());

test('a new plugin is served at once, and its samples work as they are', async () => {
  const stdio = home.stdioOn(home.url, ['--features', 'my-2nd']);
  assert.deepEqual(await stdio.names(), ['my_2nd_add_note', 'my_2nd_find']);
  assert.deepEqual((await stdio.call('my_2nd_find', { word: 'ORD' })).rows, [{ table_schema: 'public', table_name: 'orders', table_type: 'BASE TABLE' }]);
  assert.deepEqual(await stdio.confirmed('my_2nd_add_note', { note: 'Hi' }), { rows: [{ id: 1, note: 'Hi' }], truncated: false, row_count: 1 });
  await stdio.close();
  assert.equal(home.json('call', 'my_2nd_find', '{"max_rows": 1}', '--project', 'default').rows.length, 1);
  const plugins = Object.fromEntries(home.json('plugins').plugins.map((plugin) => [plugin.name, plugin]));
  assert.deepEqual([plugins['my-2nd'].loaded, plugins['my-2nd'].tools], [true, ['my_2nd_find', 'my_2nd_add_note']]);
  assert.equal(plugins.stray, undefined);
  assert.match(plugins.masking.file, /masking\.so$/);
});

test('on a database alone, it is on by default and needs no store', async () => {
  const empty = new Home({ env: { HOWDAH_PLUGIN_PATH: parent } });
  const stdio = empty.stdioOn(home.url, ['--compact', '--read-only']);
  assert.deepEqual((await stdio.call('find_tools')).tools.map(({ name }) => name).filter((name) => name.startsWith('my_2nd')), ['my_2nd_find']);
  assert.deepEqual((await stdio.call('call_read_tool', { name: 'by_ids', arguments: { ids: [2] } })).rows, [{ id: '2' }]);
  await stdio.close();
  assert.equal(fs.existsSync(path.join(empty.folder, 'postgres.state')), false);
});

test('a file is read as people save it', async () => {
  const { description, inputSchema } = (await peer.tools()).find(({ name }) => name === 'saved');
  assert.equal(description, 'Finds a customer, by id.');
  assert.deepEqual([inputSchema.properties.id, inputSchema.required], [{ type: 'integer', description: 'Whose row.' }, ['id']]);
  assert.deepEqual(await rows('saved', { id: 1 }), [{ name: 'Ada', text: 'a\nb' }]);
});

test('each type arrives exactly, and what is absent is NULL', async () => {
  const same = { s: "'; DROP TABLE customers; --", i: -5, b: '9223372036854775807', n: '0.10000000000000000000001', t: false, d: '2031-03-09', tm: '02:30:00', ts: '2031-03-09T02:30:00', iv: '5 days', u: '123e4567-e89b-12d3-a456-426614174000', j: { a: [1, null] }, e: 'b', ss: ['a,"b"\\', 'NULL', ''], ii: [] };
  assert.deepEqual(await rows('echo', { ...same, tz: '2031-03-09T02:30:00+02:00' }), [{ ...same, tz: true }]);
  assert.deepEqual(new Set(Object.values((await rows('echo', { s: null }))[0])), new Set([null]));
  assert.deepEqual(await rows('defaults', { b: null }), [{ a: "it's: x", b: '007', c: [1, 2], d: { k: { l: 1 } }, e: '12:30:00' }]);
  assert.deepEqual((await rows('echo', { j: { $json: '[1, 2]' } }))[0].j, [1, 2]);
  for (const wrong of [{ i: '1 OR true' }, { i: 1.5 }, { d: '01/02/2031' }, { ts: '2031-03-09T02:30:00Z' }, { tz: '2031-03-09T02:30:00' }, { e: 'c' }, { u: 'x' }, { other: 1 }]) {
    assert.equal((await peer.refused('echo', wrong, 'MCP_VALIDATION_ERROR')).details.field, Object.keys(wrong)[0]);
  }
  await peer.refused('saved', {}, 'MCP_VALIDATION_ERROR');
});

test('a name is a parameter only where SQL could have a value', async () => {
  assert.deepEqual(await rows('lexical', { n: 2 }), [{ a: ':n', b: "':n", c: ' :n; ', ':n': 7, d: [5], e: [5], f: 6, g: [6], h: [2, 2], i: 'ab', j: '2031-03-07' }]);
  assert.deepEqual(await rows('by_ids', { ids: [1, '9007199254740993', '9007199254740992'] }), [{ id: '1' }, { id: '9007199254740993' }]);
  assert.deepEqual(await rows('by_ids', { ids: [1, 2], tier: 'gold' }), [{ id: '2' }]);
  assert.deepEqual(await rows('by_name', { name: "x' OR 'a' = 'a" }), []);
});

test('a read is cut at 1,000 rows or a page, and follows a change of its table', async () => {
  const narrow = await peer.call('endless', { width: 0 }), wide = await peer.call('endless', { width: 1000 });
  assert.deepEqual([narrow.rows.map(({ n }) => n), narrow.truncated], [range(1000, 1), true]);
  assert.ok(wide.truncated && wide.rows.length > 1 && wide.rows.length < 1000);
  assert.deepEqual(await peer.call('by_name', { name: 'Bob' }), { rows: [{ id: '2', name: 'Bob', tier: 'gold' }], truncated: false });
  await home.sql('ALTER TABLE customers ADD city text');
  assert.deepEqual(await rows('by_name', { name: 'Bob' }), [{ id: '2', name: 'Bob', tier: 'gold', city: null }]);
});

test('a tool that writes is proposed, and then runs once, as one transaction', async () => {
  const state = () => home.sql('SELECT tier::text, (SELECT count(*)::int FROM orders) FROM customers WHERE id = 1');
  const args = { id: 1, total: '19.99', idempotency_key: 'first-order-of-ada' };
  const { summary, confirmation, confirmation_class: kind } = await peer.call('order', args);
  assert.match(summary, /order .* :id = 1, :tier = "gold", :total = 19.99\. .*UPDATE customers SET tier = :tier WHERE id = :id; INSERT INTO orders/);
  assert.equal(kind, 'write');
  const failure = await peer.refused('order', { id: 1, total: -1, confirmation: (await peer.call('order', { id: 1, total: -1 })).confirmation }, 'DATABASE_ERROR');
  assert.match(failure.message, /^shop\/order\.sql:7: .*check constraint/);
  assert.deepEqual(await state(), [{ tier: 'plain', count: 0 }]);

  for (let round = 0; round < 2; round++) assert.deepEqual(await peer.call('order', { ...args, confirmation }), { rows: [{ total: '19.99' }, { total: '1' }], truncated: false, row_count: 3 });
  assert.deepEqual(await state(), [{ tier: 'gold', count: 2 }]);
  await peer.refused('order', { ...args, total: 5 }, 'IDEMPOTENCY_CONFLICT');
  await until('the write is in the audit trail', () => home.say('audit').includes('order'));
});

test('a DELETE is destructive, and can be put under approval by a person', async () => {
  const { confirmation, approval } = await peer.call('purge');
  assert.equal((await peer.call('purge', { confirmation })).approval.status, 'pending');
  home.say('approve', approval.id, '--yes');
  assert.equal((await peer.call('purge', { confirmation })).row_count, 2);
});

test('it is a feature like any other for URLs, scopes and roles', async () => {
  const names = (search, ...token) => server.peer(`?project_id=${home.project}&${search}`, token.length > 0 ? home.say('token', 'create', ...token) : undefined).names();
  assert.deepEqual(await names('features=my-2nd'), ['my_2nd_add_note', 'my_2nd_find']);
  assert.deepEqual(await names('features=my-2nd&read_only=true'), ['my_2nd_find']);
  assert.deepEqual(await names('features=my-2nd,vault', '--role', 'viewer', '--scopes', 'rows:read,rows:write'), ['my_2nd_find']);
  const own = await names('', '--role', 'developer', '--scopes', 'vault:write');
  assert.deepEqual(own.filter((name) => /^(vault|my_2nd)_/.test(name)), ['vault_clear', 'vault_copy', 'vault_rename', 'vault_touch']);
  assert.deepEqual((await names('features=shop', '--role', 'developer')).filter((name) => ['order', 'purge'].includes(name)), ['order']);
});

test("PostgreSQL's errors name the file and the line", async () => {
  const { message, details } = await peer.refused('unknown_column', { id: 1 }, 'DATABASE_ERROR');
  assert.deepEqual([message, details.file, details.line], ['shop/unknown_column.sql:4: column "nope" does not exist', 'shop/unknown_column.sql', 4]);
  assert.equal((await peer.refused('unfinished', {}, 'DATABASE_ERROR')).message, 'shop/unfinished.sql:3: syntax error at end of input');
  assert.match((await peer.refused('bad_write', { confirmation: (await peer.call('bad_write')).confirmation }, 'DATABASE_ERROR')).message, /^shop\/bad_write\.sql:5: /);
  assert.match((await peer.refused('sneaky', {}, 'DATABASE_ERROR')).hint, /@writes/);
  assert.deepEqual(await home.sql("SELECT id FROM customers WHERE id = 3 OR name = 'lost'"), []);

  assert.match(home.complaint(['plugin', 'check', path.join(parent, 'shop')]), /shop\/bad_write\.sql:5: column "nope"/);
  const { stdout } = home.run(['plugin', 'check', path.join(parent, 'my-2nd'), '--database-url-env', 'URL', '--json'], { env: { URL: home.url } });
  assert.deepEqual(JSON.parse(stdout).tools, [{ tool: 'my_2nd_add_note', effect: 'write', statements: 2, unchecked: 1 }, { tool: 'my_2nd_find', effect: 'read', statements: 1, unchecked: 0 }]);
});

test('nothing stays in a pooled connection', async () => {
  const locks = async () => (await home.sql("SELECT FROM pg_locks WHERE locktype = 'advisory' AND objid = 7")).length;
  const [first] = await rows('backend');
  await peer.call('untidy');
  assert.deepEqual([await rows('backend'), await locks()], [[first], 0]);
  await peer.confirmed('untidy_write');
  assert.deepEqual([(await rows('backend'))[0].memory, await locks()], [first.memory, 0]);
});

test("behind a pooler, on an older PostgreSQL and with no rights, the samples work and the server's session stays clean", async () => {
  const postgres = await Postgres.create({ bindir: findOlderBindir() });
  await postgres.sql(`CREATE ROLE guest LOGIN PASSWORD 'guest'; ${UNTIDY}`);
  const url = postgres.url('postgres', 'guest:guest', await postgres.pgbouncer(1, { logins: true }));
  const session = () => query(url, "SELECT pg_backend_pid(), current_setting('work_mem'), (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory')");
  const clean = await session();
  const stdio = home.stdioOn(url, ['--features', 'shop,my-2nd']);
  assert.deepEqual((await stdio.call('my_2nd_find')).rows, []);
  assert.equal((await stdio.confirmed('my_2nd_add_note', { note: 'Hi' })).row_count, 1);
  await stdio.call('untidy');
  await stdio.refused('untidy', { fail: true }, 'DATABASE_ERROR');
  await stdio.confirmed('untidy_write');
  await stdio.refused('untidy_write', { fail: true, confirmation: (await stdio.call('untidy_write', { fail: true })).confirmation }, 'DATABASE_ERROR');
  assert.deepEqual(await session(), clean);
  await stdio.close();
});

test('a mistake is reported by file and line, and stops the start only if the plugin is enabled', () => {
  const mistakes = [
    ['manifest.conf', '[plugin]\n\n{"name": "x"}', /3: this line is neither/],
    ['manifest.conf', '[plugin]\ntitle=x', /2: there is no key "title"/],
    ['manifest.conf', '[plugin]', /1: the folder has no \.sql file/],
    ['My tool.sql', tool('SELECT 1'), /1: the file's name is the tool's name/],
    ['list_tables.sql', tool('SELECT 1'), /1: duplicate name: tool "list_tables" .*database\.so/],
    ['a.sql', tool('SELECT 1'), /1: duplicate name: .*a\.SQL/, { 'a.SQL': tool('SELECT 2') }],
    ['a.sql', Buffer.from(tool("SELECT 'é'"), 'latin1'), /2: .*UTF-8/],
    ['a.sql', tool('SELECT 1,', '\u00a0\u00a02'), /3: this line has a no-break space/],
    ['a.sql', 'SELECT 1', /1: the tool has no description/],
    ['a.sql', tool('-- @parm a string', 'SELECT :a'), /2: there is no key @parm/],
    ['a.sql', tool('-- @param a strng', 'SELECT :a'), /2: there is no type "strng"[^]*integer, bigint/],
    ['a.sql', tool('-- @param a string default 5', 'SELECT :a'), /2: this is not how a parameter is declared/],
    ['a.sql', tool('-- @param a date = tomorrow', 'SELECT :a'), /2: the default is not valid/],
    ['a.sql', tool('-- @param project_id string', 'SELECT :project_id'), /2: project_id is an argument/],
    ['a.sql', tool('-- @param a string', "SELECT ':a'"), /2: the parameter :a is never used/],
    ['a.sql', tool('SELECT 1,', ':b'), /3: :b is not declared/],
    ['a.sql', tool('SELECT $1'), /2: \$1 is not how/],
    ['a.sql', tool('SELECT 1', '-- @role admin'), /3: @role comes after/],
    ['a.sql', tool('SELECT 1,', "'a"), /3: a quote or a comment begins here/],
    ['a.sql', tool('SELECT 1;', 'SELECT 2'), /3: SELECT begins a second statement/],
    ['a.sql', tool('WITH gone AS (', 'DELETE FROM t) SELECT 1'), /3: DELETE writes[^]*@writes/],
    ['a.sql', tool('-- @writes', 'DELETE FROM t;', 'commit'), /4: commit controls the transaction/],
    ['a.sql', tool('-- @writes', 'ALTER TABLE t DISABLE ROW LEVEL SECURITY'), /3: ALTER changes the schema/],
    ['a.sql', tool('-- @writes', 'SELECT secret INTO copy FROM t'), /3: INTO makes a table/],
    ['a.sql', tool('-- @writes', 'SET ROLE other'), /3: SET changes the session/],
    ['a.sql', tool('SELECT 1,', `pg_catalog."set_config"('a.b', 'c', true)`), /3: "set_config" can change/],
  ];
  let env;
  for (const [file, text, expected, more] of mistakes) {
    env = { HOWDAH_PLUGIN_PATH: makeFolder() };
    writePlugin(path.join(env.HOWDAH_PLUGIN_PATH, 'broken'), { [file]: text, ...more });
    const complaint = home.complaint(['plugins', '--features', 'database,broken'], { env });
    assert.match(complaint.split(`${env.HOWDAH_PLUGIN_PATH}/broken/${file}:`)[1] ?? complaint, new RegExp(`^${expected.source}`));
  }
  assert.equal(home.run(['plugins', '--features', 'database'], { env }).status, 0);
});

test('a command that serves no tools reports a broken plugin, and does its work', () => {
  const env = { HOWDAH_PLUGIN_PATH: makeFolder() };
  writePlugin(path.join(env.HOWDAH_PLUGIN_PATH, 'broken'), { 'a.sql': tool('SELECT :a') });
  writePlugin(path.join(env.HOWDAH_PLUGIN_PATH, 'clashing'), { 'first.sql': tool('SELECT 1'), 'list_tables.sql': tool('SELECT 1') });
  writePlugin(path.join(env.HOWDAH_PLUGIN_PATH, 'sound'), { 'first.sql': tool('SELECT 2 AS n') });
  const { stdout, stderr } = home.run(['call', 'first', '--project', 'default', '--json'], { env });
  assert.deepEqual(JSON.parse(stdout).rows, [{ n: 2 }]);
  assert.match(stderr, /broken is left out: .*a\.sql:2: :a is not declared[^]*clashing is left out: .*list_tables\.sql:1: /);
  assert.equal(home.run(['postgres', 'status'], { env }).status, 0);
  assert.match(home.complaint(['stdio'], { env }), /^howdah: .*a\.sql:2: /);
});

test('row security holds as it does for execute_sql', async () => {
  await home.sql(`
    CREATE TABLE documents AS VALUES (1, 'a'), (2, 'b');
    ALTER TABLE documents RENAME column1 TO id;
    ALTER TABLE documents ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
    CREATE POLICY own ON documents USING (column2 = coalesce(nullif(current_setting('app.tenant', true), ''), 'a'));
    CREATE FUNCTION become(tenant text) RETURNS text LANGUAGE sql RETURN set_config('app.tenant', tenant, true);
    CREATE VIEW other_documents AS SELECT id FROM (SELECT become('b')) AS change, documents;
    CREATE FUNCTION run(query text) RETURNS void LANGUAGE plpgsql AS 'BEGIN EXECUTE query; END'`);
  const { direct, ...escapes } = GUARDED;
  for (const found of [await rows('vault_direct'), await rows('execute_sql', { sql: direct }), (await peer.confirmed('vault_touch')).rows]) assert.deepEqual(found, [{ id: 1 }]);
  for (const [name, sql] of Object.entries(escapes)) {
    await peer.refused('execute_sql', { sql }, 'SQL_NOT_ALLOWED');
    assert.match((await peer.refused(`vault_${name}`, {}, 'SQL_NOT_ALLOWED')).message, /^vault\/vault_\w+\.sql:2: (set_config|run) can .* documents$/);
  }
  await home.sql('DROP TABLE documents CASCADE');
});

test('no masked value leaves through a tool, as none does through execute_sql', async () => {
  await home.sql(`
    CREATE TABLE people (id int PRIMARY KEY, name text NOT NULL, secret text);
    INSERT INTO people VALUES (1, 'Ada', 'swordfish'), (2, 'Bob', 'swordfish too');
    CREATE VIEW people_view AS SELECT secret AS renamed FROM people;
    CREATE FUNCTION tell() RETURNS text LANGUAGE sql AS 'SELECT min(secret) FROM people';
    ANALYZE people`);
  for (const name of Object.keys(MASKED).filter((key) => key !== 'condition')) assert.match(JSON.stringify(await peer.attempt(`vault_${name}`)), /swordfish/i, name);
  home.configure('[masking]\ncolumns=public.people.secret\n');
  await until('the mask holds', async () => (await peer.rows('people'))[0].secret.$masked);

  for (const [name, sql] of Object.entries(MASKED)) {
    for (const answer of [await peer.attempt(`vault_${name}`), await peer.attempt('execute_sql', { sql })]) assert.doesNotMatch(JSON.stringify(answer), /swordfish/i, name);
  }
  const masked = { $masked: true };
  assert.deepEqual(await rows('vault_plain'), [{ id: 1, secret: masked }, { id: 2, secret: masked }]);
  assert.match((await peer.refused('vault_condition', {}, 'COLUMN_MASKED')).message, /^vault\/vault_condition\.sql:2: /);
  assert.deepEqual(await peer.refused('vault_guess', { guess: 'swordfish' }, 'COLUMN_MASKED'), await peer.refused('vault_guess', { guess: 'no' }, 'COLUMN_MASKED'));
  assert.deepEqual((await peer.confirmed('vault_rename')).rows, [{ name: 'Eve', secret: masked }]);
  for (const [name, code] of [['vault_copy', 'COLUMN_MASKED'], ['vault_clear', 'DATABASE_ERROR']]) {
    assert.doesNotMatch(JSON.stringify(await peer.refused(name, { confirmation: (await peer.call(name)).confirmation }, code)), /swordfish/);
  }
});
