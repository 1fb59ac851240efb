// Masks hold for a plugin's own SQL, whether or not the plugin knows of them.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { Home } from '../support/home.js';
import { Postgres } from '../support/postgres.js';

const MARK = { $masked: true };
const postgres = await Postgres.create();
await postgres.sql(`
  CREATE TABLE people (id int PRIMARY KEY, name text, email text UNIQUE, salary int);
  INSERT INTO people VALUES (1, 'Ada', 'secret@x', 7001), (2, 'Bo', NULL, NULL);
  INSERT INTO people SELECT i, 'n', 'secret' || i, 7000 FROM generate_series(1000, 3000) i;
  CREATE TABLE teams (id int PRIMARY KEY, name text, email text); INSERT INTO teams VALUES (1, 'core', 'core@x');
  CREATE TABLE parts (id int, pin text) PARTITION BY RANGE (id);
  CREATE TABLE low PARTITION OF parts FOR VALUES FROM (0) TO (5); CREATE TABLE high PARTITION OF parts DEFAULT;
  INSERT INTO parts VALUES (1, 'secret'), (9, 'secret');
  CREATE VIEW renamed AS SELECT id, email AS contact, upper(email) AS loud FROM people WHERE id = 1;
  CREATE VIEW own AS SELECT id, name AS hidden FROM teams;
  CREATE MATERIALIZED VIEW rich AS SELECT name FROM people WHERE salary > 7000;
  CREATE FUNCTION email_of(int) RETURNS text LANGUAGE sql AS 'SELECT email FROM people WHERE id = $1';
  ANALYZE`);
const features = '[server]\nfeatures=database,masked\n';
const columns = 'public.people.email;*.*.salary;public.parts.pin;public.own.hidden;*.*.relname';
const peer = new Home({ config: `${features}[masking]\ncolumns=${columns}` }).stdioOn(postgres.url());
const unmasked = new Home({ config: features }).stdioOn(postgres.url());
after(() => Promise.all([peer.close(), unmasked.close()]));
const run = async (sql, way, parameter) => (await peer.call('masking_run', { sql, way, parameter })).rows;

test('every way to run a statement masks its cells, NULL or not', async () => {
  const sql = 'SELECT email AS a, name, salary + 1 AS b FROM people WHERE id < 3 ORDER BY id';
  for (const way of ['query', 'query', 'run', 'stream', 'table', 'write']) {
    assert.deepEqual(await run(sql, way), [{ a: MARK, name: 'Ada', b: MARK }, { a: MARK, name: 'Bo', b: MARK }], way);
  }
  assert.deepEqual(await run(sql, 'text'), [{ text: '{"$masked":true}' }, { text: '{"$masked":true}' }]);
  assert.deepEqual((await peer.call('masking_people')).rows[0], { id: 1, email: MARK, loud: MARK, name: 'ADA' });
  assert.equal((await unmasked.call('masking_people')).rows[0].loud, 'SECRET@X');
});

test('what is computed from a masked column is masked, and nothing else', async () => {
  const cases = [
    ['SELECT * FROM people WHERE id = 1', { id: 1, name: 'Ada', email: MARK, salary: MARK }],
    ['SELECT id, to_jsonb(p) AS whole FROM People p WHERE id = 1', { id: 1, whole: MARK }],
    ["SELECT count(*)::int, max(length(email)), 'email' AS label FROM people WHERE id < 3", { count: 2, max: MARK, label: 'email' }],
    ['SELECT upper(t.email) AS a, upper(p.email) AS b FROM people p JOIN teams t USING (id)', { a: 'CORE@X', b: MARK }],
    ["SELECT x || '' AS a FROM (SELECT email AS x FROM people WHERE id = 1) s", { a: MARK }],
    ['SELECT min(id), min(pin) AS pin FROM parts', { min: 1, pin: MARK }],
    ['SELECT * FROM parts ORDER BY id', { id: 1, pin: MARK }],
    ['TABLE renamed', { id: 1, contact: MARK, loud: MARK }],
    ['SELECT id, hidden FROM own', { id: 1, hidden: MARK }],
    ['SELECT to_jsonb(own) AS whole FROM own', { whole: MARK }],
    ['SELECT count(*)::int FROM own', { count: 1 }],
    ["SELECT attname, histogram_bounds FROM pg_stats WHERE tablename = 'people' AND attname = 'email'", { attname: 'email', histogram_bounds: MARK }],
    ['SELECT state, query FROM pg_stat_activity WHERE pid = pg_backend_pid()', { state: 'active', query: MARK }],
    ["SELECT relname, upper(relname) FROM pg_class WHERE relname = 'people'", { relname: 'people', upper: 'PEOPLE' }],
  ];
  for (const [sql, expected] of cases) assert.deepEqual((await run(sql))[0], expected, sql);
});

test('a statement that does more with a masked column than return it does not run', async () => {
  const statements = [
    "SELECT id FROM people WHERE email = 'secret@x'",
    'SELECT id FROM people WHERE email IS NULL',
    'SELECT id FROM people ORDER BY email LIMIT 1',
    'SELECT * FROM people ORDER BY 4',
    'SELECT count(*) FROM people GROUP BY salary',
    'SELECT DISTINCT salary FROM people',
    'SELECT t.id FROM teams t JOIN people USING (email)',
    'SELECT id FROM people WHERE email NOT IN (SELECT email FROM teams)',
    'SELECT (SELECT email FROM people WHERE id = 1)',
    'SELECT email FROM teams UNION ALL SELECT email FROM people',
    'WITH c AS MATERIALIZED (SELECT email AS x FROM people) SELECT x FROM c',
    "SELECT x FROM (SELECT email AS x, id FROM people LIMIT 5) s WHERE id = 1",
    'SELECT generate_series(7000, salary) FROM people',
    'SELECT x FROM people, unnest(ARRAY[email]) x',
    "SELECT id FROM people p WHERE p::text LIKE '%secret%'",
    "SELECT count(*) FROM parts WHERE pin > 'a'",
    "SELECT id FROM renamed WHERE loud > 'a'",
    "SELECT id FROM own WHERE hidden > 'a'",
    'SELECT name FROM rich',
    'SELECT email_of(1)',
    "SELECT query_to_xml('TABLE people', true, true, '')",
    'UPDATE people SET name = email',
    "DELETE FROM people WHERE email > 'a'",
    'INSERT INTO teams SELECT id + 9, name, email FROM people',
    "INSERT INTO people (id, email) VALUES (5, 'secret@x') ON CONFLICT (email) DO NOTHING",
    'INSERT INTO people AS p (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET name = p.email',
    'CREATE INDEX ON people (lower(email))',
    'CREATE TABLE copy AS TABLE people',
    'SELECT email INTO copy FROM people',
    'WITH c AS (SELECT * FROM people) SELECT * INTO TEMP copy FROM c',
    'DECLARE c CURSOR FOR SELECT * FROM people',
    'COPY people TO STDOUT',
  ];
  for (const sql of statements) {
    const { content } = await peer.attempt('masking_run', { sql, way: 'write' });
    assert.equal(JSON.parse(content[0].text).error?.code, 'COLUMN_MASKED', `${sql}: ${content[0].text.slice(0, 300)}`);
  }
  await peer.refused('masking_run', { sql: 'CREATE INDEX CONCURRENTLY ON people (salary)', way: 'alone' }, 'COLUMN_MASKED');
  const error = await peer.refused('masking_run', { sql: 'SELECT id FROM people WHERE email = $1', parameter: 'a' }, 'COLUMN_MASKED');
  assert.equal(error.details.column, 'email');
  assert.deepEqual(await postgres.sql('SELECT name FROM people WHERE id = 1'), [{ name: 'Ada' }]);
});

test('an alias that is spelled like a table with masks is not that table', async () => {
  for (const way of ['query', 'write']) {
    assert.deepEqual(await run('WITH rich AS (SELECT name FROM teams) SELECT * FROM rich', way), [{ name: 'core' }]);
    assert.deepEqual(await run("SELECT upper(own.hidden) AS loud FROM (VALUES ('a')) AS own (hidden)", way), [{ loud: 'A' }]);
    await peer.refused('masking_run', { sql: 'WITH rich AS (SELECT name FROM rich) SELECT * FROM rich', way }, 'COLUMN_MASKED');
  }
  await postgres.sql(['page', 'keys', 'storage', 'columns'].map((name) => `CREATE VIEW ${name} AS TABLE rich`).join(';'));
  assert.match((await peer.call('list_tables', { search: 'storage' })).tables[0].blocked, /salary/);
});

test('a plugin can still write masked columns, and index the others', async () => {
  const insert = 'INSERT INTO people (id, email) VALUES (5, $1) ON CONFLICT (id) DO UPDATE SET email = excluded.email RETURNING id, email';
  assert.deepEqual(await run(insert, 'write', 'new@x'), [{ id: 5, email: MARK }]);
  await run('UPDATE people SET salary = $1 WHERE id = 5', 'write', '3');
  await run('CREATE INDEX CONCURRENTLY ON people (name)', 'alone');
  await run('CREATE TEMP TABLE staging ON COMMIT DROP AS SELECT id, email FROM people WITH NO DATA', 'write');
  // The text of a masked cell, written back by a plugin that took it for the value.
  await peer.refused('masking_run', { sql: insert, way: 'write', parameter: '{"$masked":true}' }, 'VALUE_INVALID');
  assert.deepEqual(await postgres.sql('SELECT email, salary FROM people WHERE id = 5'), [{ email: 'new@x', salary: 3 }]);
});

test("PostgreSQL's message is withheld where it could quote a value", async () => {
  const sql = 'SELECT email::int FROM people WHERE id = 1';
  assert.match((await unmasked.refused('masking_run', { sql }, 'DATABASE_ERROR')).message, /secret/);
  for (const type of ['int', 'regclass']) {
    const error = await peer.refused('masking_run', { sql: sql.replace('int', type) }, 'DATABASE_ERROR');
    assert.match(error.message, /SQLSTATE \w{5}; its message is withheld/);
  }
  assert.match((await peer.refused('masking_run', { sql: 'SELECT nope FROM people' }, 'DATABASE_ERROR')).message, /"nope" does not exist/);
});

test('a plugin can ask before it builds, and before it uses what it built', async () => {
  const email = { table: 'people', column: 'email' };
  assert.deepEqual(await unmasked.call('masking_embed', email), { has_masks: false });
  assert.deepEqual(await peer.call('masking_embed', { table: 'people', column: 'name' }), { has_masks: true });
  const refusal = await peer.refused('masking_embed', email, 'COLUMN_MASKED');
  assert.equal(refusal.message, 'column "email" is masked, and cannot be used for embedding');
  assert.deepEqual(refusal.details, { column: 'email', field: 'column' });

  await peer.call('masking_built', { table: 'people', columns: ['id', 'name'] });
  for (const built of [{ table: 'people', columns: ['id', 'email'] }, { table: 'renamed', columns: ['loud'] }, { table: 'people', columns: ['gone'] }]) {
    await unmasked.call('masking_built', built);
    const error = await peer.refused('masking_built', built, 'COLUMN_MASKED');
    assert.equal(error.variant, 'built');
    assert.match(error.message, new RegExp(`^the collection is blocked.*"${built.columns.at(-1)}"`));
  }
});
