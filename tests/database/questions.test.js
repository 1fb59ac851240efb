// Text searches, counts and groups. Plain SQL gives the expected answers.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { range, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { connect, Postgres, sql } from '../support/postgres.js';

const LONG = 'l'.repeat(62);
const WORDS = [
  'Ann', 'JOANNA', 'Renée', 'RENÉE', 'Renee', 'Жанна', 'ЖАННА', 'ΟΔΟΣ', 'οδος', 'İstanbul', 'ışık', 'STRAẞE',
  '100%', '100 a', 'a_b', 'axb', 'c:\\dir', 'a.c (x)*', 'one\nann', '', null,
];

// Its locale is C, under which ILIKE knows only ASCII.
const postgres = await Postgres.create();
await postgres.sql(`
  CREATE SCHEMA ext; CREATE EXTENSION citext SCHEMA ext; CREATE EXTENSION pg_trgm SCHEMA ext; CREATE EXTENSION postgres_fdw SCHEMA ext;
  CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
  CREATE TYPE mood AS ENUM ('Sad', 'Glad'); CREATE DOMAIN feeling AS mood; CREATE DOMAIN label AS text;
  CREATE DOMAIN price AS numeric(30, 2); CREATE TYPE pair AS (n int, word text);
  CREATE TABLE words (id int PRIMARY KEY, plain text, loose text COLLATE loose, turkish varchar(20) COLLATE "tr-x-icu", cased ext.citext,
                      padded char(20), label label, list text[] COLLATE loose, doc json, docs jsonb[]);
  CREATE TABLE sales AS
  SELECT id, (ARRAY['BR', 'DE', 'FR', 'US', NULL])[1 + id * id % 13 % 5] AS country, nullif(id % 7, 0) AS units,
         (9007199254740993.25 * (id % 4))::price AS total, (id % 5 / 10.0)::real AS rate, (id * 1.5)::money AS fee,
         id % 6 * interval '25 hours' AS took, nullif(id % 3, 2) = 1 AS paid, (ARRAY['Sad', 'Glad'])[1 + id % 2]::feeling AS mood,
         (ARRAY['ann', 'ANN', 'Bo', 'al'])[1 + id % 4]::ext.citext AS seller, md5((id % 3)::text)::uuid AS batch,
         (ARRAY['{"a": 1, "b": 2}', '{"b":2,"a":1}', 'null', NULL])[1 + id % 4]::json AS facts, point(id % 2, 0) AS spot,
         ARRAY[id % 2, 7] AS tags, timestamptz '2030-12-01 02:00Z' + id * interval '2 days' AS sold, ('10.0.0.' || id)::inet AS host,
         ARRAY[(id, 'Word' || id)::pair] AS pairs, int4send(id % 3) AS bytes, id % 2 AS count, id AS ${LONG}a, -id AS ${LONG}b
  FROM generate_series(1, 90) AS id;
  ALTER TABLE sales ADD PRIMARY KEY (id);
  CREATE VIEW sales_view AS SELECT id, country, units FROM sales ORDER BY took;
  CREATE TABLE sales_parts (id int, country text, units int) PARTITION BY HASH (id);
  CREATE TABLE part_0 PARTITION OF sales_parts FOR VALUES WITH (MODULUS 2, REMAINDER 0);
  CREATE TABLE part_1 PARTITION OF sales_parts FOR VALUES WITH (MODULUS 2, REMAINDER 1);
  INSERT INTO sales_parts TABLE sales_view;
  CREATE SERVER itself FOREIGN DATA WRAPPER postgres_fdw OPTIONS (host '127.0.0.1', port '${postgres.port}', dbname 'postgres');
  CREATE USER MAPPING FOR PUBLIC SERVER itself OPTIONS (user 'postgres', password_required 'false');
  CREATE FOREIGN TABLE sales_afar (id int, country text, units int) SERVER itself OPTIONS (table_name 'sales');
  CREATE TABLE staff (id int PRIMARY KEY, team int, salary int, hired date);
  INSERT INTO staff VALUES (1, 1, 7001, '2030-01-01'), (2, 1, NULL, '2030-01-02');
  CREATE VIEW payroll AS SELECT team, salary + 1 AS pay FROM staff;
  CREATE ROLE agent LOGIN PASSWORD 'agent'; ALTER ROLE agent SET TimeZone = 'America/Lima';
  ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO agent; GRANT SELECT ON ALL TABLES IN SCHEMA public TO agent; GRANT USAGE ON SCHEMA ext TO agent`);
await sql(
  postgres.url(),
  `INSERT INTO words SELECT id, w, w, w, w, w, w, ARRAY['-', w], json_build_object('ann', json_build_array(100, w)), ARRAY[to_jsonb(w)]
   FROM unnest($1::text[]) WITH ORDINALITY AS given (w, id)`,
  [WORDS],
);
const url = postgres.url('postgres', 'agent:agent');
const home = new Home({ config: '[masking]\ncolumns=public.staff.salary;public.staff.hired' });
const peer = home.stdioOn(url);
const oracle = await connect(url);
const ask = async (text) => (await oracle.query(text)).rows;
after(() => Promise.all([peer.close(), oracle.end()]));

const read = (table, args) => peer.call('read_table_rows', { table_name: table, ...args });
const refuse = (table, args, code) => peer.refused('read_table_rows', { table_name: table, ...args }, code);
const where = (key, condition) => ({ must: [{ key, ...condition }] });
const of = (name, column, more) => ({ function: name, column, ...more });
const descending = (column) => [{ column, direction: 'desc' }];
const ids = (rows) => rows.map(({ id }) => id);
const find = async (table, filter, through = peer) => ids(await through.rows(table, { filter, columns: ['id'], limit: 100 }));
const findWords = async (filter) => (await find('words', filter)).map((id) => WORDS[id - 1]);

test('contains and starts_with ignore case and take wildcards literally, in every kind of text', async () => {
  const cases = [
    [{ contains: 'aNN' }, ['Ann', 'JOANNA', 'one\nann']],
    [{ starts_with: 'aNN' }, ['Ann']],
    [{ contains: 'née' }, ['Renée', 'RENÉE']],
    [{ starts_with: 'жАн' }, ['Жанна', 'ЖАННА']],
    [{ contains: 'δοσ' }, ['ΟΔΟΣ', 'οδος']],
    [{ starts_with: 'ist' }, ['İstanbul']],
    [{ contains: 'IŞIK' }, ['ışık']],
    [{ contains: 'aße' }, ['STRAẞE']],
    [{ contains: '0%' }, ['100%']],
    [{ starts_with: 100 }, ['100%', '100 a']],
    [{ contains: 'A_B' }, ['a_b']],
    [{ contains: '\\D' }, ['c:\\dir']],
    [{ contains: '.c (X)*' }, ['a.c (x)*']],
  ];
  for (const column of ['plain', 'loose', 'turkish', 'cased', 'padded', 'label', 'list', 'doc', 'docs']) {
    for (const [condition, expected] of cases) {
      assert.deepEqual(await findWords(where(column, condition)), expected, `${column} ${JSON.stringify(condition)}`);
    }
  }
  assert.deepEqual(await findWords({ must_not: [{ key: 'plain', contains: '' }] }), [null]);
  assert.deepEqual(await findWords(where('plain', { contains: 'σя'.repeat(500) })), []);
});

test('other types are searched in the text that a read shows', async () => {
  const rows = await peer.allRows('sales');
  for (const [key, contains] of [['id', '7'], ['total', '.25'], ['mood', 'gl'], ['batch', 'C4CA'], ['host', '32'], ['sold', '-30t21'], ['paid', 'TRUE'], ['tags', '1'], ['pairs', 'word7']]) {
    const expected = ids(rows.filter((row) => String(row[key] ?? '').toLowerCase().includes(contains.toLowerCase())));
    assert.ok(expected.length > 0 && expected.length < rows.length, key);
    assert.deepEqual(await find('sales', where(key, { contains })), expected, key);
  }
  assert.match((await refuse('sales', { filter: where('bytes', { contains: '0' }) }, 'MCP_VALIDATION_ERROR')).message, /bytes/);
});

test('case is ignored in other encodings too', async () => {
  for (const [encoding, word, part] of [['LATIN1', 'RENÉE ÿ', 'née Ÿ'], ['WIN1251', 'ЖАННА', 'анн'], ['SQL_ASCII', 'ΟΔΟΣ', 'δος']]) {
    const database = encoding.toLowerCase();
    await postgres.sql(`CREATE DATABASE ${database} TEMPLATE template0 ENCODING '${encoding}'`);
    await postgres.sql(`SET client_encoding = 'UTF8'; CREATE TABLE t (id int PRIMARY KEY, w text)`, database);
    await postgres.sql(`INSERT INTO t VALUES (1, convert_from('\\x${Buffer.from(word).toString('hex')}', 'UTF8')), (2, 'Kiss')`, database);
    const other = home.stdioOn(postgres.url(database));
    const found = [];
    for (const contains of [part, 'kIS', '漢']) found.push(await find('t', where('w', { contains }), other));
    await other.close();
    assert.deepEqual(found, [[1], [2], []], encoding);
  }
});

test('a trigram index serves a search', async () => {
  await postgres.sql(`CREATE TABLE many AS SELECT id, md5(id::text) AS name, md5(id::text)::ext.citext AS cased FROM generate_series(1, 5000) AS id;
    INSERT INTO many VALUES (0, 'Joanna Renée', 'Joanna');
    CREATE INDEX by_name ON many USING gin (name ext.gin_trgm_ops); CREATE INDEX by_cased ON many USING gin (cased ext.gin_trgm_ops); ANALYZE many`);
  const own = home.stdioOn(url);
  for (const filter of [where('name', { contains: 'ANNA RENÉE' }), where('cased', { starts_with: 'joan' })]) assert.deepEqual(await find('many', filter, own), [0]);
  await own.close();
  await until('both indexes were scanned', async () => (await postgres.sql("SELECT FROM pg_stat_user_indexes WHERE relname = 'many' AND idx_scan > 0")).length === 2);
});

test('null in a filter is absent, but never widens a condition to all rows', async () => {
  const strict = { match: null, range: { gt: null, lt: null }, contains: null, starts_with: null, is_null: null };
  const filter = { must: [{ key: 'plain', ...strict, contains: 'ann' }, { key: 'id', ...strict, range: { gte: 2, lt: null } }], should: null, must_not: [] };
  assert.deepEqual(await findWords(filter), ['JOANNA', 'one\nann']);
  assert.deepEqual(await findWords({ must: [], should: null }), WORDS);
  for (const condition of [strict, { match: null }, { contains: null }, { range: { lt: null } }, { match: { except: [] } }]) {
    assert.match((await refuse('words', { filter: where('plain', condition) }, 'MCP_VALIDATION_ERROR')).message, /is_null/);
  }
});

test('counts and groups are the same on every page, of any kind of relation', async () => {
  const filter = where('units', { range: { gt: 2 } });
  const expected = await ask('SELECT country, count(*)::int FROM sales WHERE units > 2 GROUP BY 1 ORDER BY 1');
  const total = expected.reduce((sum, { count }) => sum + count, 0);
  for (const table_name of ['sales', 'sales_view', 'sales_parts', 'sales_afar']) {
    const pages = await peer.pages('read_table_rows', { table_name, filter, count: true, limit: 20 });
    assert.deepEqual(pages.map((page) => [page.total_count, page.group_count]), range(3).map(() => [total, undefined]), table_name);
    const groups = await peer.pages('read_table_rows', { table_name, filter, count: true, group_by: ['country'], limit: 2 });
    assert.deepEqual(groups.flatMap((page) => page.rows), expected, table_name);
    for (const page of groups) assert.deepEqual([page.total_count, page.group_count], [total, expected.length]);
  }
  assert.equal((await read('sales', { count: false, group_by: [], aggregates: [] })).total_count, undefined);
  const none = { filter: where('id', { match: 0 }), count: true };
  assert.deepEqual(await read('sales', { ...none, group_by: ['paid'] }), { columns: ['paid', 'count'], total_count: 0, group_count: 0, rows: [], has_more: false });
  assert.deepEqual((await read('sales', { ...none, aggregates: [of('count'), of('sum', 'units')] })).rows, [{ count: 0, sum_units: null }]);
});

test('aggregates keep the forms of values, and order the groups through ties and nulls', async () => {
  const cases = [
    ['count', 'units', 'count(units)::int'],
    ['count_distinct', 'seller', 'count(DISTINCT lower(seller::text))::int'],
    ['count_distinct', 'facts', 'count(DISTINCT facts::jsonb)::int'],
    ['sum', 'units', 'sum(units)'],
    ['avg', 'units', 'avg(units)'],
    ['sum', 'total', 'sum(total)'],
    ['sum', 'rate', '(sum(id % 5) / 10.0)::float8'],
    ['sum', 'fee', 'sum(fee)'],
    ['avg', 'fee', 'avg(fee::numeric)'],
    ['avg', 'took', 'avg(took)', '::text'],
    ['min', 'units', 'min(units)'],
    ['max', 'total', 'max(total)'],
    ['max', 'paid', 'bool_or(paid)'],
    ['min', 'mood', 'min(mood::mood)'],
    ['min', 'batch', 'min(batch::text)'],
    ['max', 'tags', 'max(tags)'],
    ['max', 'sold', 'max(sold)', '', 'to_json'],
  ];
  for (const [name, column, expression, cast = '', show = ''] of cases) {
    const result = `${name}_${column}`;
    const expected = await ask(`SELECT country, units, ${show}(${expression})${cast} AS ${result} FROM sales GROUP BY 1, 2 ORDER BY ${expression} DESC, 1, 2`);
    const args = { group_by: ['country', 'units'], aggregates: [of(name, column)], order_by: descending(result), limit: 7 };
    assert.deepEqual(await peer.allRows('sales', args), expected, result);
  }
  assert.deepEqual(await peer.rows('sales', { aggregates: [of('min', 'seller'), of('max', 'seller')] }), [{ min_seller: 'al', max_seller: 'Bo' }]);
});

test('any type can be grouped', async () => {
  const keys = { seller: 'lower(seller::text)', facts: 'facts::jsonb', spot: 'spot::text', mood: 'mood::mood', pairs: 'pairs::text' };
  for (const column of ['seller', 'facts', 'spot', 'mood', 'paid', 'tags', 'took', 'rate', 'total', 'bytes', 'batch', 'fee', 'pairs']) {
    const expected = await ask(`SELECT min(id) FROM sales GROUP BY ${keys[column] ?? column} ORDER BY ${keys[column] ?? column}`);
    const groups = await peer.allRows('sales', { group_by: [column], aggregates: [of('min', 'id')], limit: Math.ceil(expected.length / 4) });
    assert.deepEqual(groups.map((group) => group.min_id), expected.map(({ min }) => min), column);
    const [first] = await peer.rows('sales', { columns: [column], filter: where('id', { match: expected[0].min }) });
    assert.deepEqual(groups[0][column], first[column], column);
  }
});

test("dates are grouped by periods of the database's time zone", async () => {
  for (const period of ['day', 'week', 'month', 'quarter', 'year']) {
    const expected = await ask(`SELECT to_char(date_trunc('${period}', sold), 'YYYY-MM-DD') AS ${period}_sold, count(*)::int FROM sales GROUP BY 1 ORDER BY 1 DESC`);
    assert.deepEqual(await peer.allRows('sales', { group_by: [`${period}(sold)`], order_by: descending('sold'), limit: 20 }), expected);
  }
});

test('large groups are paged by bytes, even where a cursor cannot hold their values', async () => {
  await postgres.sql("CREATE TABLE essays AS SELECT id, repeat('x', id % 40 * 200) AS body FROM generate_series(1, 100) AS id");
  const pages = await peer.pages('read_table_rows', { table_name: 'essays', group_by: ['body'], order_by: descending('count') });
  assert.ok(pages.length > 2 && pages.every((page) => JSON.stringify(page).length <= 65536));
  assert.deepEqual(pages.flatMap((page) => page.rows), await ask('SELECT body, count(*)::int FROM essays GROUP BY 1 ORDER BY 2 DESC, 1'));
  const { next_cursor: cursor } = await read('sales', { group_by: ['country'], limit: 1 });
  for (const other of [{}, { group_by: ['seller'] }]) await refuse('sales', { ...other, cursor }, 'CURSOR_INVALID');
});

test('names of results may collide or be long, and may be guessed at', async () => {
  assert.deepEqual(await peer.rows('sales', { group_by: ['count'] }), [{ count: 0, count_2: 45 }, { count: 1, count_2: 45 }]);
  const long = { group_by: ['count'], aggregates: [of('max', `${LONG}a`), of('max', `${LONG}b`)], order_by: descending(`max_${LONG}b`), limit: 1 };
  assert.deepEqual(await peer.rows('sales', long), [{ count: 1, [`max_${LONG}a`]: 89, [`max_${LONG}b`]: -1 }]);
  const aggregate = [{ op: 'COUNT', column: '*', as: null }, { function: 'Max', field: 'id', alias: '"; last' }, of('count', 'units', { distinct: true })];
  const guessed = { columns: ['country'], group_by: ['country'], aggregate, order_by: descending('COUNT(*)') };
  const expected = 'SELECT country, count(*)::int, max(id) AS """; last", count(DISTINCT units)::int AS count_distinct_units FROM sales GROUP BY 1 ORDER BY 2 DESC, 1';
  assert.deepEqual(await peer.rows('sales', guessed), await ask(expected));
});

test('a bad grouping names its field and its cause', async () => {
  const [INVALID, OPTION] = ['MCP_VALIDATION_ERROR', 'ROW_OPTION_INVALID'];
  const cases = [
    [{ group_by: ['Country'] }, 'ROW_COLUMN_UNKNOWN', 'group_by', /no column/],
    [{ group_by: ['month(units)'] }, OPTION, 'group_by', /needs dates/],
    [{ group_by: ['lower(country)'] }, OPTION, 'group_by', /nor a period/],
    [{ aggregates: [of('median', 'units')] }, INVALID, 'aggregates.0', /no aggregate function/],
    [{ aggregates: [of('count'), of('sum')] }, INVALID, 'aggregates.1', /needs a column/],
    [{ aggregates: [{ column: 'units' }] }, INVALID, 'aggregates.0.function', /required/],
    [{ aggregates: [of('sum', 'country')] }, OPTION, 'aggregates.0', /type text, but sum needs numbers/],
    [{ aggregates: [of('avg', 'tags')] }, OPTION, 'aggregates.0', /needs numbers/],
    [{ aggregates: [of('min', 'spot')] }, OPTION, 'aggregates.0', /have an order/],
    [{ aggregates: [of('sum', 'units', { distinct: true })] }, INVALID, 'aggregates.0.distinct', /only with count/],
    [{ aggregates: [of('sum', 'units', { op: 'avg' })] }, INVALID, 'aggregates.0.op', /contradicts/],
    [{ aggregates: [of('sum', 'units', { where: 'paid' })] }, INVALID, 'aggregates.0.where', /not a known field/],
    [{ group_by: ['paid'], aggregates: [of('sum', 'units', { as: 'paid' })] }, INVALID, 'aggregates.0.as', /another column/],
    [{ group_by: ['paid'], order_by: descending('units') }, OPTION, 'order_by', /neither in group_by/],
    [{ group_by: ['paid'], columns: ['units'] }, OPTION, 'columns', /neither in group_by/],
  ];
  for (const [args, code, field, words] of cases) {
    const { details, message } = await refuse('sales', args, code);
    assert.equal(details.field, field);
    assert.match(message, words);
  }
});

test('row security and column privileges hold', async () => {
  await postgres.sql(`CREATE TABLE guarded AS SELECT id, paid, units FROM sales; ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
    CREATE POLICY few ON guarded USING (id <= 10); REVOKE SELECT ON guarded FROM agent; GRANT SELECT (id, paid) ON guarded TO agent;
    CREATE TABLE closed (id int); REVOKE SELECT ON closed FROM agent`);
  const { rows, total_count: total } = await read('guarded', { group_by: ['paid'], count: true });
  assert.deepEqual([rows, total], [await ask('SELECT paid, count(*)::int FROM guarded GROUP BY 1 ORDER BY 1'), 10]);
  await refuse('guarded', { group_by: ['units'] }, 'ROW_READ_PERMISSION_DENIED');
  await refuse('guarded', { aggregates: [of('count', 'units')] }, 'ROW_READ_PERMISSION_DENIED');
  await refuse('closed', { aggregates: [of('count')] }, 'ROW_READ_PERMISSION_DENIED');
});

test('a masked column cannot be probed, even through a view that has just come to show it', async () => {
  for (const [table, column] of [['staff', 'salary'], ['payroll', 'pay']]) {
    const probes = [
      { filter: where(column, { contains: '7' }), count: true },
      { filter: where(column, { starts_with: '7' }), group_by: ['team'] },
      { group_by: [column] },
      { group_by: ['team'], order_by: descending(column) },
      ...['count', 'count_distinct', 'sum', 'avg', 'min', 'max'].map((name) => ({ aggregates: [of(name, column)] })),
    ];
    for (const probe of probes) await refuse(table, probe, 'COLUMN_MASKED');
    assert.deepEqual(await peer.rows(table, { group_by: ['team'] }), [{ team: 1, count: 2 }]);
  }
  await refuse('staff', { group_by: ['year(hired)'] }, 'COLUMN_MASKED');
  for (const probe of [{ aggregates: [of('max', 'n')] }, { filter: where('n', { match: 7001 }), count: true }]) {
    await postgres.sql('DROP VIEW IF EXISTS turning; CREATE VIEW turning AS SELECT team AS n FROM staff');
    await until('the view is open', async () => !(await peer.attempt('read_table_rows', { table_name: 'turning', ...probe })).isError);
    await postgres.sql('CREATE OR REPLACE VIEW turning AS SELECT salary AS n FROM staff');
    await refuse('turning', probe, 'COLUMN_MASKED');
  }
});

test('the tool and the filter stay small in the catalog', async () => {
  const { name, description, inputSchema } = (await peer.tools()).find((tool) => tool.name === 'read_table_rows');
  const bytes = Buffer.byteLength(JSON.stringify({ name, description, inputSchema }));
  assert.ok(bytes < 2600, String(bytes));
  assert.ok(Buffer.byteLength(JSON.stringify(inputSchema.properties.filter)) <= 600);
});

test('a read takes a lone item for a list of one, and a direction in any case', async () => {
  const lone = { group_by: 'paid', aggregates: of('max', 'id'), order_by: { column: 'max_id', direction: 'DESC' } };
  assert.deepEqual(await peer.rows('sales', lone), await ask('SELECT paid, max(id) AS max_id FROM sales GROUP BY 1 ORDER BY 2 DESC'));
});
