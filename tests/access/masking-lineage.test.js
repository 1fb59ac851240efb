// Masks follow what is made from a masked column, here on a database that is given by its URL.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { needsData, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { loadPagila, Postgres } from '../support/postgres.js';

const MARK = { $masked: true };
const postgres = await Postgres.create();
await postgres.sql(`
  CREATE TABLE people (id int PRIMARY KEY, name text, email text UNIQUE, salary int, team int,
                       domain text GENERATED ALWAYS AS (split_part(email, '@', 2)) STORED,
                       loud text GENERATED ALWAYS AS (upper(name)) STORED);
  INSERT INTO people VALUES (1, 'Ada', 'secret1@secret.org', 7001, 1), (2, 'Bo', NULL, 7002, 1);
  CREATE TABLE teams (id int PRIMARY KEY, name text, email text); INSERT INTO teams VALUES (1, 'core', 'core@x');
  CREATE TABLE mail (id int PRIMARY KEY, recipient text REFERENCES people (email), sender int REFERENCES people);
  INSERT INTO mail VALUES (1, 'secret1@secret.org', 1);
  CREATE VIEW renamed AS SELECT id, name AS email, email AS contact FROM people;
  CREATE VIEW own AS SELECT id, name AS hidden FROM teams;
  CREATE FUNCTION email_of(int) RETURNS text LANGUAGE sql STABLE RETURN (SELECT email FROM people WHERE id = $1);
  CREATE FUNCTION indirect(int) RETURNS text LANGUAGE plpgsql AS 'BEGIN RETURN public.EMAIL_OF($1); END';
  CREATE FUNCTION dynamic(t text) RETURNS text LANGUAGE plpgsql AS $$ BEGIN EXECUTE 'SELECT email FROM ' || t INTO t; RETURN t; END $$;
  CREATE FUNCTION team_of(int) RETURNS text LANGUAGE sql AS 'SELECT name FROM teams WHERE id = $1 -- not people';
  CREATE FUNCTION everyone() RETURNS SETOF people LANGUAGE sql AS 'TABLE people'`);
const patterns = 'public.people.email; public.people.salary; public.own.hidden; *.whole.pin; *.leaf.code; *.by_region.region';
const home = new Home({ config: `[masking]\ncolumns=${patterns}` });
const peer = home.stdioOn(postgres.url());
after(() => peer.close());

async function masked(table) {
  const rows = await peer.rows(table);
  assert.ok(rows.length > 0, table);
  assert.doesNotMatch(JSON.stringify(rows), /secret|700\d/i, table);
  return Object.keys(rows[0]).filter((name) => rows.every((row) => row[name]?.$masked));
}

async function createViews(prefix, queries) {
  await postgres.sql(queries.map((query, i) => `CREATE VIEW ${prefix}${i} AS ${query}`).join(';'));
  return queries.map((query, i) => [prefix + i, query]);
}

test('generated columns and foreign keys repeat a masked value, and are masked too', async () => {
  assert.deepEqual(await masked('people'), ['email', 'salary', 'domain']);
  assert.deepEqual(await peer.rows('mail'), [{ id: 1, recipient: MARK, sender: 1 }]);
});

test('in a view, exactly the columns that are made from a masked one are masked', async () => {
  // Those, and no others, have names that begin with x.
  const queries = [
    'SELECT id, email AS x, name AS email FROM people',
    'SELECT id, email, contact AS x FROM renamed',
    "SELECT upper(name) AS a, length(email) AS x1, email IS NULL AS x2, CASE WHEN salary > 5 THEN 'y' END AS x3 FROM people",
    'SELECT id, to_jsonb(p) AS x1, p::text AS x2, (SELECT to_jsonb(t) FROM teams t) AS a FROM people p',
    'SELECT id, to_jsonb(r) AS x FROM renamed r',
    'SELECT p.name, t.email, p.email AS x FROM people p JOIN teams t ON t.id = p.team',
    'SELECT id, j.name, to_jsonb(j) AS x FROM (people FULL JOIN mail USING (id)) j',
    'SELECT a, x FROM (SELECT email, name FROM people) AS s (x, a)',
    'SELECT a, c AS x FROM people AS p (a, b, c)',
    'WITH c AS MATERIALIZED (SELECT * FROM people), d AS (TABLE c) SELECT id, (SELECT max(salary) FROM c) AS x1, email AS x2 FROM d',
    "WITH RECURSIVE r (n, a, x) AS (SELECT 1, email, '' FROM people UNION ALL SELECT n + 1, '', a FROM r WHERE n < 2) SELECT n, x FROM r",
    'SELECT id, email AS x FROM teams UNION ALL SELECT id, email FROM people',
    'SELECT id, name AS x FROM teams UNION SELECT id, name FROM teams UNION SELECT id, email FROM people',
    'SELECT DISTINCT name, email AS x FROM people',
    'SELECT team, count(*), sum(salary) AS x1, string_agg(name, $$,$$ ORDER BY salary) AS x2, count(*) FILTER (WHERE email > $$a$$) AS x3 FROM people GROUP BY team',
    'SELECT p.id, p.email AS x, count(m.id) FROM people p LEFT JOIN mail m ON m.sender = p.id GROUP BY p.id, p.email',
    'SELECT rank() OVER (ORDER BY id) AS a, rank() OVER w AS x1, count(*) OVER (PARTITION BY email) AS x2 FROM people WINDOW w AS (ORDER BY salary)',
    'SELECT id, (SELECT count(*) FROM people WHERE salary > t.id) AS x, EXISTS (SELECT * FROM people WHERE team = t.id) AS a FROM teams t',
    'SELECT id, l.a, l.x, v.x2 FROM people p, LATERAL (SELECT p.name AS a, p.email AS x) l, LATERAL (VALUES (p.salary)) v (x2)',
    "SELECT id, email_of(id) AS x1, indirect(id) AS x2, dynamic('people') AS x3, team_of(id) FROM teams",
    "SELECT 1 AS a, query_to_xml('TABLE people', true, true, '')::text AS x",
    'SELECT id, hidden AS x FROM own',
    `SELECT id AS ":a {b} (c)", '{VAR :varno 1}'::text AS "<>", email AS "x \\" FROM people AS ")"`,
  ];
  for (const [view, query] of await createViews('derived', queries)) {
    const { columns } = await peer.call('read_table_rows', { table_name: view });
    assert.deepEqual(await masked(view), columns.filter((name) => name.startsWith('x')), query);
  }
  await postgres.sql('CREATE MATERIALIZED VIEW kept AS TABLE renamed; CREATE VIEW over_kept AS TABLE kept');
  for (const view of ['kept', 'over_kept']) assert.deepEqual(await masked(view), ['contact']);
  assert.deepEqual(await masked('own'), ['hidden']);
  assert.deepEqual(await masked('teams'), []);
});

test('a view whose rows are chosen by a masked column is blocked', async () => {
  const queries = [
    'SELECT name FROM people WHERE salary > 7001',
    'SELECT * FROM chosen0',
    'SELECT name FROM people ORDER BY salary DESC LIMIT 1',
    'SELECT count(*) FROM people GROUP BY email',
    'SELECT team FROM people GROUP BY team HAVING sum(salary) > 1',
    'SELECT DISTINCT ON (email) name FROM people',
    'SELECT t.name FROM teams t JOIN people p USING (email)',
    'SELECT name FROM teams WHERE email IN (SELECT contact FROM renamed)',
    'SELECT name FROM teams WHERE EXISTS (SELECT FROM people WHERE email IS NULL)',
    'SELECT email FROM teams EXCEPT SELECT email FROM people',
    'SELECT name, generate_series(7000, salary) FROM people',
    'SELECT name FROM people, generate_series(7000, salary)',
    'WITH c AS (SELECT name FROM people WHERE domain > $$a$$) TABLE c',
    'SELECT name FROM everyone()',
  ];
  const views = await createViews('chosen', queries);
  await postgres.sql('CREATE MATERIALIZED VIEW chosen_kept AS SELECT name FROM people ORDER BY salary');
  for (const [view, query] of [...views, ['chosen_kept']]) {
    const error = await peer.refused('read_table_rows', { table_name: view }, 'COLUMN_MASKED');
    assert.equal(error.variant, 'view', query);
    assert.match(error.message, /rows are chosen.* the masked column "public"."(people"."(salary|email)|renamed)/, query);
  }
  const [listed] = (await peer.call('list_tables', { search: 'chosen_kept' })).tables;
  assert.match(listed.blocked, /salary/);
  assert.equal(listed.estimated_rows, 0);
});

test('masks pass between parents and children, both ways', async () => {
  await postgres.sql(`
    CREATE TABLE whole (id int PRIMARY KEY, pin text, code text, a text) PARTITION BY RANGE (id);
    CREATE TABLE middle PARTITION OF whole FOR VALUES FROM (0) TO (10) PARTITION BY RANGE (id);
    CREATE TABLE leaf (a text, code text, pin text, id int NOT NULL); ALTER TABLE middle ATTACH PARTITION leaf DEFAULT;
    INSERT INTO whole VALUES (1, 'secret', 'secret', 'a');
    CREATE SCHEMA old; CREATE TABLE base (code text, a text); CREATE TABLE old.leaf (b text) INHERITS (base);
    CREATE TABLE heir () INHERITS (old.leaf); INSERT INTO heir VALUES ('secret', 'a', 'b');
    CREATE TABLE by_region (region text) PARTITION BY LIST (lower(region)); CREATE TABLE north PARTITION OF by_region FOR VALUES IN ('n')`);
  for (const table of ['whole', 'middle', 'leaf']) assert.deepEqual((await masked(table)).sort(), ['code', 'pin']);
  for (const table of ['base', 'heir']) assert.deepEqual(await masked(table), ['code']);
  for (const table of ['by_region', 'north']) {
    assert.equal((await peer.refused('read_table_rows', { table_name: table }, 'COLUMN_MASKED')).variant, 'key');
  }
});

test('a change of definition is noticed by the very next read', async () => {
  await postgres.sql(`
    CREATE FUNCTION shifty(int) RETURNS text LANGUAGE sql AS 'SELECT $$a$$';
    CREATE VIEW inner_view AS SELECT id, name AS a FROM people; CREATE VIEW outer_view AS SELECT a, shifty(id) AS b FROM inner_view;
    CREATE TABLE elder (id int, email text); INSERT INTO elder VALUES (0, 'a')`);
  const steps = [
    ['outer_view', 'CREATE OR REPLACE VIEW inner_view AS SELECT id, email AS a FROM people', ['a']],
    ['outer_view', "CREATE OR REPLACE FUNCTION shifty(int) RETURNS text LANGUAGE sql AS 'SELECT email_of($1)'", ['a', 'b']],
    ['elder', 'ALTER TABLE people INHERIT elder', ['email']],
    ['elder', 'ALTER TABLE people NO INHERIT elder', []],
    ['people', 'ALTER TABLE people ADD bonus int GENERATED ALWAYS AS (salary + 1) STORED', ['email', 'salary', 'domain', 'bonus']],
  ];
  for (const [table, change, expected] of steps) {
    await masked(table);
    await postgres.sql(change);
    assert.deepEqual(await masked(table), expected, change);
  }
  await postgres.sql('ALTER TABLE teams ADD FOREIGN KEY (email) REFERENCES people (email) NOT VALID');
  await until('the new key is followed', async () => (await masked('teams')).length === 1);
});

test("Pagila's views lose only what is made from a masked column", needsData('pagila'), async () => {
  await postgres.sql('CREATE DATABASE pagila');
  loadPagila(postgres.url('pagila'));
  const config = '[masking]\ncolumns=*.address.phone;*.actor.last_name;*.film.description;*.payment.amount';
  const pagila = new Home({ config }).stdioOn(postgres.url('pagila'));
  const tables = (await pagila.pages('list_tables', {})).flatMap((page) => page.tables);
  const summary = tables.map(({ table_name: name, blocked, columns }) => [
    name, blocked ? 'blocked' : columns.filter((column) => column.masked).map((column) => column.name).join(),
  ]);
  assert.deepEqual(Object.fromEntries(summary.filter(([, masks]) => masks)), {
    actor: 'last_name', actor_info: 'last_name', address: 'phone', customer_list: 'phone', film: 'description',
    film_list: 'description,actors', nicer_but_slower_film_list: 'description,actors', payment: 'amount',
    rental_by_category: 'blocked', sales_by_film_category: 'blocked', sales_by_store: 'total_sales', staff_list: 'phone',
  });
  assert.deepEqual((await pagila.rows('customer_list', { columns: ['name', 'phone'] }))[0], { name: 'MARY SMITH', phone: MARK });
  await pagila.close();
});

test('masks hold behind a pooler', async () => {
  const pooled = home.stdioOn(postgres.url('postgres', 'postgres', await postgres.pgbouncer(2)));
  for (let i = 0; i < 2; i++) assert.deepEqual((await pooled.rows('renamed'))[0], { id: 1, email: 'Ada', contact: MARK });
  await pooled.close();
});

test('a repeated read is one round trip, and no masked column is in it', async () => {
  const log = async () => (await postgres.sql("SELECT pg_read_file('../log') AS text"))[0].text;
  await postgres.sql("ALTER SYSTEM SET log_statement = 'all'");
  await postgres.sql("ALTER SYSTEM SET log_line_prefix = '%v '");
  postgres.restart();
  // Descriptions expire, so a read now and then has more to ask.
  await until('a read takes one transaction', async () => {
    await peer.rows('people');
    const before = (await log()).length;
    await peer.rows('people');
    const text = (await log()).slice(before);
    const transactions = new Set(text.match(/^\S+(?= LOG: +execute)/gm));
    assert.match(text, /FROM "public"."people"/);
    return transactions.size === 1 && !/email|salary/.test(text);
  });
});
