// No value is rounded or cut on its way into a column, or into a filter.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { range } from '../support/basics.js';
import { Home } from '../support/home.js';
import { upsertOf } from '../support/peers.js';

const home = Home.ready();
await home.sql(`
  CREATE DOMAIN cents AS numeric(8,2); CREATE DOMAIN price AS cents; CREATE DOMAIN prices AS numeric(8,2)[];
  CREATE DOMAIN code AS char(4);
  CREATE TYPE band AS RANGE (subtype = cents);
  CREATE TYPE line AS (note text, amount numeric(8,2), at timestamp(0)[])`);
const server = await home.serve();
after(() => server.stop());
const peer = server.inProject();
const BAD = 'ROW_VALUE_TYPE_INVALID';

let tables = 0;
async function tableOf(type, ...values) {
  const table = `t${tables++}`;
  await home.sql(`CREATE TABLE ${table} (id int PRIMARY KEY, v ${type})`);
  if (values.length > 0) await home.sql(`INSERT INTO ${table} SELECT n, v::${type} FROM unnest($1::text[]) WITH ORDINALITY AS u (v, n)`, [values]);
  return table;
}

// The type, the values that it keeps, and those that it does not.
const cases = [
  ['numeric(8,2)', ['0.01', '1.500', 12.3, '1e-2', '1200e-4', 'NaN', '0.000'], ['0.004', 0.004, '1e-3', '-1.005', ' .001 ']],
  ['numeric(5,-2)', ['1200', '12e2', '0'], ['1250', '1', '100.5']],
  ['numeric(5)', ['7.0'], ['7.5']],
  ['real', [0.1, 16777216, 3.1415927, '0.100000001490116', 1e-45], [16777217, 3.14159265358979, '1.00000001']],
  ['float8', [0.1, 0.1 + 0.2, '0.10000000000000001', 5e-324, 2 ** -44], ['9007199254740993', '0.1000000000000000000001']],
  ['money', ['$1,000.50', 1.5, '1.500'], ['0.004', 1.005]],
  ['timestamp(0)', ['2031-03-31T23:59:59', '2031-03-31T23:59:59.000', 'infinity'], ['2031-03-31T23:59:59.7', '2031-03-31T23:59:60']],
  ['timestamptz(3)', ['2031-03-31T10:00:00.123000+01:00'], ['2031-03-31T10:00:00.1234Z']],
  ['timestamp', ['2031-03-31T10:00:00.123456000'], ['2031-03-31T10:00:00.1234567']],
  ['time(0)', ['23:59:59', '4:05 PM'], ['23:59:59.7', '235959.7']],
  ['timetz(1)', ['10:00:00.5+02'], ['10:00:00.55+02']],
  ['interval(0)', ['1.5 hours', 'PT1.5M', '1.1 days', '2000 ms'], ['1.5 s', '00:00:00.5', 'PT0.5S', '1500 ms', '0.01 min']],
  ['interval', ['1.5 years', '-1 days +02:00:00.000001', '1000000000 s'], ['1.3 years', '0.0000001 s', '0.5 us']],
  ['interval year', ['2 years', '24 months', 'P3Y', '1 decade'], ['18 months', '1 year 1 day', '1-6', 'P0001-06-00']],
  ['interval day', ['5 days', '1.5 months', '2 weeks', 'P1W'], ['36 hours', '1.5 days', '3 04:00', 'P1DT1S']],
  ['interval hour to minute', ['1:30', '120 s', '1 day 02:30:00'], ['1:30:15', '90 s', 'P00000000T013015']],
  ['varchar(3)', ['ab ', 'éé '], ['abc ']],
  ['char(2)', ['a'], ['ab  ']],
  ['"char"', ['a', '\\303'], ['ab', 'é']],
  ['name', ['n'.repeat(63)], ['n'.repeat(64), 'é'.repeat(32)]],
  ['point', ['(0.1,-2e3)'], ['(0,9007199254740993)']],
  ['price', ['1.25'], ['1.255']],
  ['price[]', [[['1.25', null]], '[0:1]={1, "2.50" }'], [[['1.25', '0.004']], '{1, 0.004 }']],
  ['prices', [['1.25']], [['1.255']]],
  ['varchar(2)[]', ['{ab  , c}'], [['ab ']]],
  ['band', ['[1.25,)', 'empty'], ['(,1.255]']],
  ['band_multirange', ['{[1,2), [3.5,4)}'], ['{[1,2), [3.555,4)}']],
  ['tsrange', ['[2031-01-01, 2031-02-01)'], ['["2031-01-01 00:00:00.0000001",)']],
  ['public.line', ['("a,""0.004",1.25,)'], ['(a,1.255,)', '(,,"{""2031-01-01 00:00:00.5""}")']],
];

test('a value that its column would round or cut is refused, unless rounding is asked for', async () => {
  for (const [type, kept, lost] of cases) {
    const table = await tableOf(type);
    for (const v of kept) await peer.upsert(table, { id: 1, v });
    for (const v of lost) {
      const write = upsertOf(table, { id: 2, v });
      const validation = { ...write, idempotency_key: undefined };
      for (const error of [await peer.refused('upsert_row', write, BAD), await peer.refused('validate_row_write', validation, BAD)]) {
        assert.deepEqual([error.variant, error.details.column], ['would_be_rounded', 'v'], `${type} ${v}`);
        assert.match(error.hint, /allow_rounding/);
      }
      await peer.upsert(table, { id: 3, v }, { allow_rounding: true });
    }
    assert.deepEqual(await home.sql(`SELECT id FROM ${table} ORDER BY id`), [{ id: 1 }, { id: 3 }], type);
  }
});

test('rounding that is asked for is what PostgreSQL does, but never to a key', async () => {
  await home.sql("CREATE TABLE fees (id cents PRIMARY KEY, v cents); INSERT INTO fees VALUES (0, 5)");
  const more = { allow_rounding: true, returning: ['v'] };
  await peer.call('validate_row_write', { table: 'fees', row: { id: '1', v: '0.005' }, conflict_columns: ['id'], ...more });
  assert.deepEqual((await peer.upsert('fees', { id: '1', v: '0.005' }, more)).returned, { v: '0.01' });
  await peer.refused('upsert_row', upsertOf('fees', { id: '0.004', v: '9' }, more), BAD);
  const insert = (args) => JSON.parse(home.run(['call', 'insert_row', JSON.stringify({ table: 'fees', row: { id: 2, v: 0.004 }, ...args }), '--project', 'default']).stdout);
  assert.equal(insert().error.code, BAD);
  assert.deepEqual(insert(more).returned, { v: '0.00' });
});

test('every floating-point number that is read can be written back', async () => {
  const table = await tableOf('real[], d float8[]');
  await home.sql(`INSERT INTO ${table} SELECT 1, array_agg((m * 2 ^ (e / 8.0)::int)::real), array_agg(m * 2 ^ e::float8)
                  FROM generate_series(-1000, 1000) AS e, unnest(ARRAY[1, 1 + random()]) AS m`);
  for (const column of ['v', 'd']) {
    const half = `${table}_${column}`;
    await home.sql(`CREATE TABLE ${half} (id int PRIMARY KEY, v ${column === 'v' ? 'real' : 'float8'}[]);
                    INSERT INTO ${half} SELECT n, ${column}[n * 1000 + 1 : n * 1000 + 1000] FROM ${table}, generate_series(0, 3) AS n`);
    for (const { id, v } of await peer.allRows(half)) await peer.upsert(half, { id: id + 10, v });
    assert.equal((await home.sql(`SELECT FROM ${half} a JOIN ${half} b ON b.id = a.id + 10 AND a.v = b.v`)).length, 4);
  }
});

test('a halfvec refuses digits that it would lose, and a vector takes any embedding', async () => {
  const table = await tableOf('halfvec(2), whole vector(2)');
  const { returned } = await peer.upsert(table, { id: 1, v: [0.1, 2048], whole: [1 / 3, 1] }, { returning: ['v'] });
  await peer.upsert(table, { id: 2, v: returned.v });
  for (const v of [[0.12345, 1], [1, 2049], [1e-9, 1]]) await peer.refused('upsert_row', upsertOf(table, { id: 3, v }), BAD);
});

test('a value whose meaning would change is refused, also inside a literal', async () => {
  const changed = [
    ['time', '10:00:00+02'], ['time', '2031-01-01 10:00'], ['timetz', '2031-01-01 10:00+02'], ['interval day', '5'], ['money', '1,5'], ['oid', -1],
    ['date[]', '{01/02/2031}'], ['daterange', '["2031-01-01 10:00",)'], ['tsrange', '[2031-01-01T10:00+02,)'], ['tstzrange', '[now,)'],
  ];
  for (const [type, v] of changed) {
    await peer.refused('upsert_row', upsertOf(await tableOf(type), { id: 1, v }, { allow_rounding: true }), BAD);
  }
  const write = JSON.stringify(upsertOf(await tableOf('int'), { id: 1, v: 'NUMBER' }));
  const call = (number) => JSON.parse(home.run(['call', 'upsert_row', write.replace('"NUMBER"', number), '--project', 'default']).stdout);
  assert.equal(call('5.00000000000000000001').error.code, BAD);
  assert.equal(call('0.0').outcome, 'inserted');
});

test('padding is read as it is stored', async () => {
  assert.deepEqual(await peer.rows(await tableOf('bpchar', 'a  ')), [{ id: 1, v: 'a  ' }]);
  assert.deepEqual(await peer.rows(await tableOf('code', 'a')), [{ id: 1, v: 'a   ' }]);
});

test('a filter does not round its operand', async () => {
  // The type, three values in order, and an operand that lies just above the second.
  const between = [
    ['real', ['16777214', '16777216', '16777218'], 16777217],
    ['real', ['0', '0.1', '1'], 0.1000000001],
    ['real', ['-1', '0', '1'], 1e-60],
    ['money', ['1', '2', '3'], '2.004'],
    ['money', ['-3', '-2', '-1'], '-1.996'],
    ['timestamp', ['2031-01-01', '2031-01-02', '2031-01-03'], '2031-01-02T00:00:00.0000001'],
    ['timestamptz', ['2031-01-01Z', '2031-01-01 23:59:59.999999Z', '2031-01-02Z'], '2031-01-01T23:59:59.9999999Z'],
    ['time', ['01:00', '02:00', '03:00'], '02:00:00.0000001'],
    ['name', ['a', 'n'.repeat(63), 'z'], 'n'.repeat(64)],
    ['"char"', ['a', 'b', 'c'], 'bb'],
    ['price', ['1', '2', '3'], '2.004'],
    ['bigint', ['1', '2', '3'], '2.5'],
    ['int', ['1', '2', '3'], 2.4],
  ];
  for (const [type, values, operand] of between) {
    for (const table of [await tableOf(type, ...values), await tableOf(`${type}[]`, ...values.map((value) => `{"${value}"}`))]) {
      const found = async (condition) => (await peer.rows(table, { filter: { must: [{ key: 'v', ...condition }] } })).map((row) => row.id).join();
      const conditions = [{ match: operand }, { match: { except: [operand] } }, ...['gt', 'gte', 'lt', 'lte'].map((name) => ({ range: { [name]: operand } }))];
      assert.deepEqual(await Promise.all(conditions.map(found)), ['', '1,2,3', '3', '3', '1,2', '1,2'], `${type} in ${table}`);
    }
  }
  const table = await tableOf('interval', '1 s');
  await peer.refused('read_table_rows', { table_name: table, filter: { must: [{ key: 'v', range: { lt: '1.0000001 s' } }] } }, 'MCP_VALIDATION_ERROR');
});

test('every built-in type can be read, written back, found and paged', async () => {
  const samples = {
    'bit(3)': ['001', '100'], varbit: ['1', '10'], box: ['(1,1),(0,0)', '(2,2),(0,0)'], circle: ['<(0,0),1>', '<(0,0),2>'], lseg: ['[(0,0),(1,1)]', '[(0,0),(2,2)]'],
    'pg_catalog.line': ['{1,2,3}', '{1,2,4}'], path: ['[(0,0),(1,1)]', '((0,0),(2,2))'], polygon: ['((0,0),(1,1),(1,0))', '((0,0),(2,2),(1,0))'],
    cidr: ['10.0.0.0/8', '10.1.0.0/16'], inet: ['10.0.0.1', '10.0.0.2/8'], macaddr: ['08:00:2b:01:02:03', '08:00:2b:01:02:04'], macaddr8: ['08:00:2b:01:02:03:04:05', '08:00:2b:01:02:03:04:06'],
    money: ['-1000.5', '1000.5'], pg_lsn: ['0/1', '1/0'], pg_snapshot: ['10:20:15', '10:30:'], tid: ['(0,1)', '(1,1)'], xid: ['1', '2'], xid8: ['9', '10'], cid: ['1', '2'], oid: ['1', '4294967295'],
    regclass: ['pg_class', 'pg_type'], regtype: ['integer', 'text'], regconfig: ['english', 'simple'], tsvector: ['a:1', 'b:2A'], tsquery: ['a & b', 'a | c'], jsonpath: ['$.a', '$.b'],
    int2vector: ['1 2', '3'], oidvector: ['1 2', '3 4'], '"char"': ['a', '\\303'], name: ['a', 'B'], bpchar: ['a ', 'b'], bytea: ['\\x00', '\\xff'], boolean: ['f', 't'],
    time: ['00:00', '24:00'], timetz: ['10:00+02', '10:00-02:30'], interval: ['-178000000 years', '1 mon -1 day 00:00:00.000001'], date: ['0044-03-15 BC', '5874897-12-31'],
    timestamptz: ['0044-03-15 12:00Z BC', '12031-01-01 00:00:00.5Z'], real: ['-Infinity', '3.4028235e38'], float8: ['1e23', 'NaN'], numeric: ['-Infinity', '1e-30'],
    numrange: ['empty', '(1.5,)'], daterange: ['[-infinity,2031-01-01)', '[2031-01-01,infinity]'], tstzrange: ['["0044-03-15 12:00Z BC",)', '[2031-01-01 10:00+02,)'],
    int8multirange: ['{}', '{[1,2),[5,6)}'], tsmultirange: ['{[2031-01-01,2031-01-02)}', '{[2031-01-03,)}'],
  };
  for (const [type, values] of Object.entries(samples)) {
    const table = await tableOf(type, ...values);
    const rows = await peer.rows(table);
    for (const { id, v } of rows) await peer.upsert(table, { id: id + 2, v });
    const stored = (await home.sql(`SELECT format('%s', v) AS text FROM ${table} ORDER BY id`)).map((row) => row.text);
    assert.deepEqual(stored.slice(2), stored.slice(0, 2), type);
    for (const match of [rows[1].v, { any: [rows[1].v, rows[1].v] }, { except: [rows[0].v] }]) {
      assert.deepEqual(await peer.rows(table, { columns: ['id'], filter: { must: [{ key: 'v', match }] } }), [{ id: 2 }, { id: 4 }], type);
    }
    const order = { order_by: [{ column: 'v' }], limit: 1 };
    const { isError, content } = await peer.attempt('read_table_rows', { table_name: table, ...order });
    if (isError) assert.match(content[0].text, /has a type with no order/, type);
    else assert.deepEqual((await peer.allRows(table, order)).map((row) => row.id).sort(), range(4).map((i) => i + 1), type);
  }
});
