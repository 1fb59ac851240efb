// Values survive a round trip through a JavaScript client.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { Home } from '../support/home.js';
import { upsertOf } from '../support/peers.js';

const home = Home.ready();
// A database whose own settings would change every value's text.
await home.sql(`
  CREATE TYPE tide AS ENUM ('low', 'very high');
  CREATE DOMAIN pct AS int CHECK (VALUE BETWEEN 0 AND 100);
  CREATE DOMAIN tides AS tide[];
  CREATE TYPE pair AS (a int, b text);
  ALTER ROLE CURRENT_USER SET DateStyle = 'SQL, DMY';
  ALTER ROLE CURRENT_USER SET IntervalStyle = 'sql_standard';
  ALTER ROLE CURRENT_USER SET bytea_output = 'escape';
  ALTER ROLE CURRENT_USER SET extra_float_digits = -5;
  ALTER ROLE CURRENT_USER SET TimeZone = 'Asia/Kolkata'`);
const server = await home.serve([], { env: { TZ: 'America/New_York' } });
after(() => server.stop());
const peer = server.inProject();
const deep = `${'['.repeat(20)}${']'.repeat(20)}`;

// The type, then pairs of a SQL literal's text and its JSON.
const cases = [
  ['bigint', ['9007199254740995', '9007199254740995'], ['-1', '-1'], [null, null]],
  ['numeric', ...['7', '0.125', '2.50', '12345678901234567890.000000001', '-Infinity', 'NaN'].map((text) => [text, text])],
  ['float8', ['NaN', 'NaN'], ['Infinity', 'Infinity'], ['0.30000000000000004', 0.30000000000000004], ['1e-300', 1e-300]],
  ['float4', ['0.1', 0.1]],
  ['smallint', ['-32768', -32768], ['0', 0]],
  ['boolean', ['t', true], ['f', false]],
  ['text', ['', ''], ['NULL', 'NULL'], ['"\\\n\u001f😀\'; --', '"\\\n\u001f😀\'; --']],
  ['char(4)', ['a', 'a   ']],
  ['bytea', ['\\x00ff5c', '\\x00ff5c'], ['', '\\x']],
  ['uuid', ['00000000-0000-4000-8000-0000000000ab', '00000000-0000-4000-8000-0000000000ab']],
  ['date', ['2031-01-02', '2031-01-02'], ['infinity', 'infinity'], ['0044-03-15 BC', '0044-03-15 BC']],
  ['timestamp', ['2031-03-09 02:30:00.000007', '2031-03-09T02:30:00.000007'], ['-infinity', '-infinity'], ['0044-03-15 12:00 BC', '0044-03-15T12:00:00 BC']],
  ['timestamptz', ['2031-03-09 02:30:00.5Z', '2031-03-09T08:00:00.5+05:30'], ['1800-01-01Z', '1800-01-01T05:53:28+05:53:28']],
  ['time', ['23:59:59.000001', '23:59:59.000001']],
  ['interval', ['1 day 2 hours ago', '-1 days -02:00:00']],
  ['inet', ['10.0.0.1', '10.0.0.1']],
  ['int4range', ['[1,5)', '[1,5)']],
  ['pair', ['(1,"x y")', '(1,"x y")']],
  ['point', ['(1.5,2)', '(1.5,2)']],
  ['pct', ['100', 100]],
  ['tide[]', ['{low,"very high",NULL}', ['low', 'very high', null]], ['{}', []]],
  ['tides', ['{low}', ['low']]],
  ['text[]', ['{"NULL","a\\"b\\\\","{,}",""}', ['NULL', 'a"b\\', '{,}', '']]],
  ['bigint[]', ['{{1,2},{3,NULL}}', [['1', '2'], ['3', null]]], ['[0:1]={1,2}', '[0:1]={1,2}']],
  ['bytea[]', ['{"\\\\x00"}', ['\\x00']]],
  ['timestamp[]', ['{"2031-03-09 02:30"}', ['2031-03-09T02:30:00']]],
  ['box[]', ['{(1,1),(0,0);(2,2),(0,0)}', '{(1,1),(0,0);(2,2),(0,0)}']],
  ['jsonb[]', ['{"{\\"a\\": 1}","[1]"}', [{ a: 1 }, { $json: '[1]' }]]],
  [
    'jsonb',
    ['{"a": [1, 19.99, "x", null], "b": 0.30000000000000004}', { a: [1, 19.99, 'x', null], b: 0.30000000000000004 }],
    ['{"n": 9007199254740995}', { $json: '{"n": 9007199254740995}' }],
    ['0.10000000000000001', { $json: '0.10000000000000001' }],
    ['"text"', 'text'],
    ['null', { $json: 'null' }],
    ['{"$json": "1"}', { $json: '{"$json": "1"}' }],
    [deep, { $json: deep }],
  ],
  ['json', ['{"a":1,"a":2}', { $json: '{"a":1,"a":2}' }], ['"\\u0000"', { $json: '"\\u0000"' }], ['1e999', { $json: '1e999' }]],
];

for (const [index, [type, ...pairs]] of cases.entries()) {
  test(`${type} reads right, and writes back unchanged`, async () => {
    const table = `t${index}`;
    await home.sql(`CREATE TABLE ${table} (id int PRIMARY KEY, v ${type})`);
    for (const [id, [text]] of pairs.entries()) await home.sql(`INSERT INTO ${table} VALUES ($1, $2)`, [id + 1, text]);
    const rows = await peer.rows(table);
    assert.deepEqual(rows.map((row) => row.v), pairs.map(([, value]) => value));

    for (const { id, v } of rows) {
      await peer.call('validate_row_write', { table, row: { id: -id, v }, conflict_columns: ['id'] });
      assert.deepEqual((await peer.upsert(table, { id: -id, v }, { returning: ['v'] })).returned, { v });
    }
    const same = await home.sql(`SELECT FROM ${table} a JOIN ${table} b ON b.id = -a.id AND a.id > 0 WHERE a.v::text IS NOT DISTINCT FROM b.v::text`);
    assert.equal(same.length, pairs.length);
  });
}

test('a 19-digit id finds its own row again', async () => {
  await home.sql(`CREATE TABLE big (id bigint PRIMARY KEY, j jsonb, n int);
                  INSERT INTO big VALUES (9007199254740995, '{"n":9007199254740995}'), (9007199254740996, '{}')`);
  const [row] = await peer.rows('big');
  await peer.upsert('big', { ...row, n: 1 });
  assert.deepEqual(await home.sql('SELECT id, j::text FROM big WHERE n = 1'), [{ id: '9007199254740995', j: '{"n": 9007199254740995}' }]);
});

test("times without a zone do not move with the server's", async () => {
  await home.sql("CREATE TABLE wall AS SELECT timestamp '2031-03-09 02:30:00.000007' AS t, date '2031-01-01' AS d");
  const tokyo = await home.serve([], { env: { TZ: 'Asia/Tokyo' } });
  for (const each of [peer, tokyo.inProject()]) {
    assert.deepEqual(await each.rows('wall'), [{ t: '2031-03-09T02:30:00.000007', d: '2031-01-01' }]);
  }
  await tokyo.stop();
});

test('a value that would change its meaning is refused, by column and without being repeated', async () => {
  await home.sql(`CREATE TABLE strict (id int PRIMARY KEY, n int, b boolean, d date, t timestamp, z timestamptz,
                  y bytea, s varchar(3), u uuid, e tide, a int[], m numeric(3, 1), j jsonb)`);
  const values = [
    ['n', 'hunter2'], ['n', 1.5], ['n', 3e9], ['n', true], ['n', {}], ['b', 'yes'], ['b', 1], ['d', '01/02/2031'], ['d', '2031-02-30'],
    ['d', '2031-01-01T10:00'], ['d', 'today'], ['t', '2031-01-01T10:00:00Z'], ['z', '2031-01-01T10:00:00'], ['z', '2031-01-01'],
    ['y', 'hunter2'], ['s', 'hunter2'], ['s', ['a']], ['u', 'hunter2'], ['e', 'hunter2'], ['a', 5], ['a', [[1], 2]], ['m', 1000],
    ['j', { $json: '{hunter2' }], ['j', { $truncated: '{' }],
  ];
  for (const [column, value] of values) {
    const { idempotency_key: key, ...write } = upsertOf('strict', { id: 1, [column]: value });
    for (const [tool, args] of [['validate_row_write', write], ['upsert_row', { ...write, idempotency_key: key }]]) {
      const error = await peer.refused(tool, args, 'ROW_VALUE_TYPE_INVALID');
      assert.deepEqual([error.details.field, error.details.column], ['row.*', column]);
      assert.doesNotMatch(JSON.stringify(error), /hunter2/);
    }
  }
  assert.deepEqual(await home.sql('TABLE strict'), []);
});

test('a domain is described with its check, which validation names', async () => {
  await home.sql('CREATE TABLE scores (id int PRIMARY KEY, p pct)');
  const [{ columns }] = (await peer.call('list_tables', { search: 'scores' })).tables;
  assert.deepEqual([columns[1].data_type, columns[1].domain.base_type, columns[1].domain.checks[0].name], ['pct', 'integer', 'pct_check']);
  const error = await peer.refused('validate_row_write', { table: 'scores', row: { id: 1, p: 101 }, conflict_columns: ['id'] }, 'ROW_CONSTRAINT_VIOLATION');
  assert.deepEqual([error.variant, error.details.constraint, error.details.column], ['check', 'pct_check', 'p']);
});
