// read_table_rows: paging, filters and size. PostgreSQL itself gives the expected rows.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { range, sanitized } from '../support/basics.js';
import { Home } from '../support/home.js';

const home = Home.ready();
await home.sql(`
  CREATE TYPE mood AS ENUM ('sad', 'glad');
  CREATE DOMAIN feeling AS mood;
  SELECT setseed(0.5);
  CREATE TABLE mixed AS
  SELECT id, nullif((random() * 4)::int, 0) AS a, nullif(repeat('x', (random() * 3)::int), 'xxx') AS s,
         (random() * 3)::int / 3.0::float8 AS f, (ARRAY['sad', 'glad'])[1 + (random())::int]::feeling AS m,
         timestamptz '2030-01-01Z' + (random() * 5)::int * interval '1.000001 s' AS at,
         ARRAY[id % 3, id % 5] AS tags, jsonb_build_array(id % 2) AS j, point(id, 0) AS p, id::bigint AS big
  FROM generate_series(1, 60) AS id;
  ALTER TABLE mixed ADD PRIMARY KEY (id), ALTER f SET NOT NULL, ALTER at SET NOT NULL`);
const server = await home.serve();
after(() => server.stop());
const peer = server.inProject();
const ids = (rows) => rows.map((row) => row.id);
const read = (table, args) => peer.call('read_table_rows', { table_name: table, ...args });

test('a full page says that more rows exist only if they do', async () => {
  await home.sql('CREATE TABLE twenty AS SELECT generate_series(1, 20) AS id; CREATE TABLE more AS SELECT generate_series(1, 21) AS id');
  const [exact, over] = [await read('twenty', { limit: 20 }), await read('more', { limit: 20 })];
  assert.deepEqual([exact.has_more, exact.next_cursor, over.has_more, over.rows.length], [false, undefined, true, 20]);
});

test('paging in any order gives each row once, through ties and nulls', async () => {
  const orders = [['a asc'], ['a desc'], ['s desc', 'a asc'], ['a asc', 's desc', 'f asc'], ['f desc'], ['at asc', 'f desc'], ['m asc'], ['tags desc'], ['j asc'], ['id desc']];
  for (const order of orders) {
    const keys = order.map((key) => ({ column: key.split(' ')[0], direction: key.split(' ')[1] }));
    const expected = await home.sql(`SELECT id FROM mixed ORDER BY ${order}, id ${keys.at(-1).direction}`);
    assert.deepEqual(await peer.allRows('mixed', { columns: ['id'], order_by: keys, limit: 7 }), expected, String(order));
  }
});

test('composite, uuid, long, foreign and missing keys all page', async () => {
  await home.sql(`
    CREATE TABLE composite (a text, b int, id int, PRIMARY KEY (a, b));
    INSERT INTO composite SELECT n % 3, n, n FROM generate_series(1, 25) AS n;
    CREATE TABLE uuids AS SELECT gen_random_uuid() AS u, id FROM composite; ALTER TABLE uuids ADD PRIMARY KEY (u);
    CREATE TABLE long AS SELECT repeat('k', (id % 4) * 800) || id AS k, id FROM composite; ALTER TABLE long ADD PRIMARY KEY (k);
    CREATE SCHEMA ext; CREATE EXTENSION citext SCHEMA ext;
    CREATE TABLE cased AS SELECT (chr(65 + id + id % 2 * 32))::ext.citext AS k, id FROM composite; ALTER TABLE cased ADD PRIMARY KEY (k);
    CREATE TABLE twins AS SELECT id FROM composite UNION ALL SELECT id FROM composite;
    CREATE VIEW twin_view AS SELECT id, point(id, id) AS p FROM twins;
    CREATE TABLE parts (id int) PARTITION BY HASH (id);
    CREATE TABLE part_0 PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 0);
    CREATE TABLE part_1 PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 1);
    INSERT INTO parts TABLE twins;
    CREATE TABLE parent (id int PRIMARY KEY); CREATE TABLE child () INHERITS (parent);
    INSERT INTO parent SELECT id FROM composite; INSERT INTO child SELECT id FROM composite`);
  for (const table of ['composite', 'uuids', 'long', 'cased', 'twins', 'twin_view', 'parts', 'parent']) {
    const found = ids(await peer.allRows(table, { limit: 3, columns: ['id'] })).sort((a, b) => a - b);
    assert.deepEqual(found, ids(await home.sql(`SELECT id FROM ${table} ORDER BY id`)), table);
  }
  const [row] = await peer.rows('uuids');
  assert.deepEqual(await peer.rows('uuids', { filter: { must: [{ key: 'u', match: row.u }] } }), [row]);
  assert.equal((await peer.rows('cased', { filter: { must: [{ key: 'k', match: 'B' }] } })).length, 1);
});

test('rows that come and go between pages shift nothing', async () => {
  await home.sql('CREATE TABLE live (id int PRIMARY KEY); INSERT INTO live SELECT generate_series(10, 60, 10)');
  const { next_cursor: cursor } = await read('live', { limit: 2 });
  await home.sql('DELETE FROM live WHERE id <= 20; INSERT INTO live VALUES (5), (21)');
  assert.deepEqual(ids((await read('live', { limit: 2, cursor })).rows), [21, 30]);
  for (const args of [{ table_name: 'mixed' }, { order_by: [{ column: 'id', direction: 'desc' }] }, { filter: { must: [{ key: 'id', match: 1 }] } }, { cursor: `${cursor}A` }]) {
    await peer.refused('read_table_rows', { table_name: 'live', cursor, ...args }, 'CURSOR_INVALID');
  }
});

test('filters', async () => {
  const must = (key, condition) => ({ must: [{ key, ...condition }] });
  const cases = [
    [must('a', { match: 2 }), 'a = 2'],
    [must('s', { match: { value: 'x' } }), "s = 'x'"],
    [must('a', { match: { any: [1, 3, 3e9] } }), 'a IN (1, 3)'],
    [must('s', { match: { except: ['x', '"\\'] } }), "s <> 'x'"],
    [must('id', { range: { gt: 2.5, lte: 9 } }), 'id BETWEEN 3 AND 9'],
    [must('big', { range: { gte: '58' } }), 'id >= 58'],
    [must('at', { range: { gte: '2030-01-01', lt: '2030-01-01T01:00:02+01:00' } }), "at < '2030-01-01 00:00:02Z'"],
    [must('m', { match: { any: ['glad'] } }), "m::text = 'glad'"],
    [must('tags', { match: 4 }), '4 = ANY (tags)'],
    [must('p', { match: '(3,0)' }), 'id = 3'],
    [must('a', { is_null: true }), 'a IS NULL'],
    [must('s', { is_empty: true }), "s = ''"],
    [must('s', { is_empty: false }), "s IS DISTINCT FROM ''"],
    [{ must_not: [{ key: 'a', match: 1 }, { key: 'a', match: 2 }] }, 'a IS NULL OR a > 2'],
    [{ should: [{ key: 'a', match: 1 }, { key: 's', is_null: true }], ...must('id', { range: { lt: 40 } }) }, '(a = 1 OR s IS NULL) AND id < 40'],
  ];
  for (const [filter, condition] of cases) {
    const expected = await home.sql(`SELECT id FROM mixed WHERE ${condition} ORDER BY id`);
    assert.ok(expected.length > 0 && expected.length < 60, condition);
    assert.deepEqual(await peer.allRows('mixed', { filter, columns: ['id'], limit: 9 }), expected, condition);
  }
});

test('a bad filter, column or order names its field', async () => {
  const must = (condition) => ({ filter: { must: [{ key: 'a', match: 1 }, condition] } });
  const INVALID = 'MCP_VALIDATION_ERROR';
  const cases = [
    [{ filter: { a: 1 } }, INVALID, 'filter.a'],
    [must({ must: [] }), INVALID, 'filter.must.1.key'],
    [must({ key: 'a' }), INVALID, 'filter.must.1'],
    [must({ key: 'a', match: 1, is_null: true }), INVALID, 'filter.must.1'],
    [must({ key: 'a', match: null }), INVALID, 'filter.must.1.match'],
    [must({ key: 'a', match: '1' }), INVALID, 'filter.must.1.match'],
    [must({ key: 's', match: 1 }), INVALID, 'filter.must.1.match'],
    [must({ key: 'a', match: { any: range(1001) } }), INVALID, 'filter.must.1.match'],
    [must({ key: 'a', range: { over: 1 } }), INVALID, 'filter.must.1.range'],
    [must({ key: 'p', range: { gt: 1 } }), INVALID, 'filter.must.1.range'],
    [{ filter: { should: range(257).map((i) => ({ key: 'a', match: i })) } }, INVALID, 'filter.should.256'],
    [must({ key: 'nope', match: 1 }), 'ROW_COLUMN_UNKNOWN', 'filter.must.1.key'],
    [must({ key: 'm', match: 'angry' }), 'ROW_VALUE_TYPE_INVALID', 'filter'],
    [{ columns: ['ID'] }, 'ROW_COLUMN_UNKNOWN', 'columns'],
    [{ order_by: [{ column: 'p' }] }, 'ROW_OPTION_INVALID', 'order_by'],
  ];
  for (const [args, code, field] of cases) {
    assert.equal((await peer.refused('read_table_rows', { table_name: 'mixed', ...args }, code)).details.field, field);
  }
});

test('a change of definition shows in the very next read', async () => {
  await home.sql("CREATE TABLE shifting (id int PRIMARY KEY, a text); INSERT INTO shifting VALUES (1, '[5]')");
  const steps = [
    ['SELECT', { id: 1, a: '[5]' }],
    ['ALTER TABLE shifting ADD b int DEFAULT 2', { id: 1, a: '[5]', b: 2 }],
    ['ALTER TABLE shifting ALTER a TYPE jsonb USING a::jsonb', { id: 1, a: [5], b: 2 }],
    ['ALTER TABLE shifting RENAME b TO c', { id: 1, a: [5], c: 2 }],
    ['ALTER TABLE shifting DROP a, ALTER id TYPE bigint', { id: '1', c: 2 }],
    ['DROP TABLE shifting; CREATE VIEW shifting AS SELECT 3::bigint AS id, 4 AS c', { id: '3', c: 4 }],
  ];
  for (const [change, row] of steps) {
    await home.sql(change);
    for (const rows of await Promise.all(range(4).map(() => peer.rows('shifting')))) assert.deepEqual(rows, [row], change);
  }
  await home.sql('DROP VIEW shifting');
  await peer.refused('read_table_rows', { table_name: 'shifting' }, 'ROW_TARGET_NOT_FOUND');
});

test('a page ends early at 64 KiB, and loses nothing', async () => {
  await home.sql(`CREATE TABLE bulky AS SELECT id, repeat('é"', 7000) AS body FROM generate_series(1, 9) AS id`);
  const pages = await peer.pages('read_table_rows', { table_name: 'bulky' });
  assert.ok(pages.length > 1 && pages.every((page) => Buffer.byteLength(JSON.stringify(page)) <= 65536));
  assert.deepEqual(pages.flatMap((page) => page.rows), await home.sql('TABLE bulky'));
});

test('a cell that cannot fit is shortened and marked, and its neighbours are not', async () => {
  await home.sql(`CREATE TABLE huge AS SELECT 1 AS id, repeat('😀', 25000000) AS body, repeat('n', 9000) AS note,
                  convert_to(repeat('b', 2000000), 'UTF8') AS bytes, to_jsonb(repeat('j', 2000000)) AS j`);
  const page = await read('huge');
  const [{ body, note, bytes, j }] = page.rows;
  assert.match(body.$truncated, /^(😀)+$/u);
  assert.match(bytes.$truncated, /^\\x6262/);
  assert.match(j.$truncated, /^"jjj/);
  assert.equal(note, 'n'.repeat(9000));
  assert.ok(Buffer.byteLength(JSON.stringify(page)) <= 65536);
  if (!sanitized) assert.ok(server.memory('VmHWM') < 90);
});

test('a table of more than 512 columns is read a part at a time', async () => {
  await home.sql(`CREATE TABLE wide AS SELECT ${range(600).map((i) => `${i} AS c${i}`)}`);
  assert.match((await peer.refused('read_table_rows', { table_name: 'wide' }, 'MCP_VALIDATION_ERROR')).hint, /columns/);
  assert.deepEqual(await peer.rows('wide', { columns: ['c599'] }), [{ c599: 599 }]);
});

test('reading a view cannot write', async () => {
  await home.sql("CREATE SEQUENCE counter; CREATE VIEW sly AS SELECT nextval('counter')");
  await peer.refused('read_table_rows', { table_name: 'sly' }, 'DATABASE_ERROR');
  assert.deepEqual(await home.sql('SELECT is_called FROM counter'), [{ is_called: false }]);
});
