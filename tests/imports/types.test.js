// Inference, ambiguity, keys and mapping.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { assertHas, range } from '../support/basics.js';
import { Home } from '../support/home.js';
import { Importer } from './support.js';

const home = Home.ready();
const importer = new Importer(home);
const server = await home.serve();
const peer = server.inProject();
after(() => server.stop());

const APPEND = ['--mode', 'append_existing'];
const column = (values, delimiter = '\t') => `id${delimiter}value\n${values.map((value, i) => `${i}${delimiter}${value}\n`).join('')}`;

test('a type is inferred only if it loses nothing', async () => {
  const long = '1234567890123456789012345';
  const cases = [
    ['integer', ['1', '-2147483647']],
    ['bigint', ['1', '9223372036854775807']],
    ['numeric', [long, '9223372036854775808']],
    ['numeric', ['1.10', '0.1234567890123456789012345', 'NaN']],
    ['numeric', ['$1,200.50', '($3.00)'], ['1200.50', '-3.00']],
    ['integer', ['1,234,567', '12'], ['1234567', '12']],
    ['integer', ['1 234', '12'], ['1234', '12']],
    ['integer', ['5', 'NULL', '\\N'], ['5', null, null]],
    ['text', ['007', '12']],
    ['text', ['+4930123456', '+4930654321']],
    ['text', ['612 345 678', '699 111 222']],
    ['text', ['12E3', '45E6']],
    ['text', ['1.2.10', '1.2.11']],
    ['text', ['$5', '€5']],
    ['text', ['1,5', '1.5']],
    ['text', ['5', 'N/A']],
    ['text', ['yes', 'no']],
    ['text', ['2026-02-30', '2026-01-01']],
    ['text', ['25/04/2026', '04/25/2026']],
    ['text', ['2026-01-01 10:00:00.1234567']],
    ['text', ['2026-01-01T10:00:00Z', '2026-01-01T10:00:00']],
    ['boolean', ['TRUE', 'false'], ['true', 'false']],
    ['uuid', ['123e4567-e89b-12d3-a456-426614174000']],
    ['time without time zone', ['14:30', '2:05 PM'], ['14:30:00', '14:05:00']],
    ['date', ['03.04.2026', '3 Apr 2026', '2026/4/3'], ['2026-04-03', '2026-04-03', '2026-04-03']],
    ['timestamp without time zone', ['2026-04-03', '4/25/26 1:30 PM'], ['2026-04-03 00:00:00', '2026-04-25 13:30:00']],
    ['timestamp with time zone', ['2026-04-03T14:30:00+02:00'], ['2026-04-03 12:30:00+00']],
  ];
  for (const [type, values, stored = values] of cases) {
    const { columns, rows } = await importer.make(column(values));
    assert.deepEqual([columns[1], rows.map((row) => row[1])], [`value ${type}`, stored], values.join());
  }
});

test('the last row counts as much as the first', async () => {
  const { columns, rows } = await importer.make(column([...range(60000), '007']));
  assert.deepEqual([columns[1], rows.at(-1)[1]], ['value text', '007']);
});

test('JSON keeps its own types, and may bring a key late', async () => {
  const lines = '{"id":1,"digits":"12","big":12345678901234567890.5,"any":"a"}\n{"id":2,"any":{"b":[1]},"late":true}\n';
  assert.deepEqual(await importer.make(lines), {
    columns: ['id integer', 'digits text', 'big numeric', '"any" jsonb', 'late boolean'],
    rows: [['1', '12', '12345678901234567890.5', '"a"', null], ['2', null, null, '{"b": [1]}', 'true']],
  });
});

test('an ambiguous file names the column and the option, in either mode', async () => {
  await home.sql('CREATE TABLE days (id int, value date); CREATE TABLE amounts (id int, value numeric)');
  const cases = [
    ['days', '03/04/2026', '--date-order', { dmy: '2026-04-03', mdy: '2026-03-04' }],
    ['amounts', '1,234', '--decimal-mark', { point: '1234', comma: '1.234' }],
  ];
  for (const [table, value, option, outcomes] of cases) {
    for (const error of [importer.refuse(column([value]), 'none'), importer.refuse(column([value]), table, ...APPEND)]) {
      assertHas(error, { code: 'IMPORT_VALUE_AMBIGUOUS', details: { column: 'value', line: 2 } });
      assert.ok(error.message.includes('"value"') && error.message.includes(option));
    }
    for (const [choice, stored] of Object.entries(outcomes)) {
      assert.equal((await importer.make(column([value]), option, choice)).rows[0][1], stored);
    }
    assert.equal((await importer.make(column([value]), '--types', 'value=text')).rows[0][1], value);
  }
});

test('another row or another column settles it, however far away', async () => {
  assert.deepEqual((await importer.make('id;a;b;c;d\n1;03/04/2026;25/04/2026;1.234;0,5\n')).rows, [['1', '2026-04-03', '2026-04-25', '1234', '0.5']]);
  assert.deepEqual((await importer.make('id,a,b\n1,1.234,05/05/2026\n')).rows, [['1', '1.234', '2026-05-05']]);
  for (const filler of ['03/04/2026', '']) {
    importer.load(column([...range(30000).map(() => filler), '03/04/2026', '04/25/2026']), 'days', '--mode', 'replace_existing');
    assert.deepEqual(await home.sql('SELECT DISTINCT value::text FROM days WHERE value IS NOT NULL ORDER BY 1'), [{ value: '2026-03-04' }, { value: '2026-04-25' }]);
  }
});

test('a new table has a key, and takes upserts straight away', async () => {
  const cases = [
    ['own', 'id,name\n7,a\n8,b\n', [], ['id'], { id: 7 }],
    ['added', 'name\na\nb\n', [], ['id'], { id: 1 }],
    ['repeated', 'id,name\n7,a\n7,b\n', [], ['row_id'], { row_id: 1 }],
    ['holed', 'id,name\n7,a\n,b\n', [], ['row_id'], { row_id: 1 }],
    ['chosen', 'Shop,SKU,name\n1,x,a\n1,y,b\n', ['--key', 'Shop,sku'], ['shop', 'sku'], { shop: 1, sku: 'x' }],
  ];
  for (const [table, content, flags, key, first] of cases) {
    assert.deepEqual(importer.load(content, table, ...flags).primary_key, key);
    await peer.upsert(table, { ...first, name: 'changed' }, { conflict_columns: key });
    assert.deepEqual((await peer.rows(table)).map(({ name }) => name), ['changed', 'b'], table);
  }
  importer.load('name\nc\n', 'added', ...APPEND);
  assert.deepEqual((await peer.rows('added')).at(-1), { id: '3', name: 'c' });
  const { details } = importer.refuse('sku,n\na,1\nb,2\na,3\n,4\n', 'none', '--key', 'sku');
  assert.deepEqual(details.row_errors.map(({ line, column: name }) => [line, name]), [[4, 'sku'], [5, 'sku']]);
});

test('columns are mapped, typed and left out', async () => {
  const content = 'Nr,Full name,Secret,Sum\n1,Ada,x,1.5\n';
  assert.deepEqual(await importer.make(content, '--map', 'Nr=id, Full name=Who "is" it', '--ignore', '3', '--types', 'sum=numeric(10,2),Nr=bigint'), {
    columns: ['id bigint', '"Who ""is"" it" text', 'sum numeric(10,2)'],
    rows: [['1', 'Ada', '1.50']],
  });
  const refusals = [
    [['--types', 'Nr=int); DROP TABLE days; --'], 'IMPORT_COLUMN_TYPE_INVALID'],
    [['--map', 'Absent=x'], 'CSV_MAPPING_INVALID'],
    [['--map', 'Nr=sum'], 'CSV_MAPPING_INVALID'],
    [['--key', 'absent'], 'CSV_MAPPING_INVALID'],
    [['--delimiter', 'x'], 'CSV_DELIMITER_UNSUPPORTED'],
    [['--encoding', 'klingon'], 'CSV_ENCODING_UNSUPPORTED'],
    [['--schema', 'howdah'], 'IMPORT_TARGET_UNSUPPORTED'],
    [['--time-zone', '+02:00'], 'MCP_VALIDATION_ERROR'],
    [APPEND, 'IMPORT_TARGET_NOT_FOUND'],
  ];
  for (const [flags, code] of refusals) assert.equal(importer.refuse(content, 'none', ...flags).code, code, flags.join(' '));
  assert.equal(importer.refuse(content, 'days').code, 'IMPORT_TARGET_EXISTS');
  assert.match(importer.refuse(content, 'days', ...APPEND).hint, /--map nr=COLUMN/);
});

test('a table that exists gives the types, and its sequence moves on', async () => {
  await home.sql(`CREATE SCHEMA "Ops"; CREATE DOMAIN amount AS numeric;
    CREATE TABLE "Ops"."Bin.Log" ("Id" serial PRIMARY KEY, "order" text NOT NULL, "unitPrice" amount, tags text[], paid boolean,
      at timestamptz, twice int GENERATED ALWAYS AS ("Id" * 2) STORED)`);
  const flags = ['--schema', 'Ops', ...APPEND];
  importer.load('Unit price;ORDER;id;tags;paid;at;twice\n1.234,5;a;41;["x,y","z\\\\"];ja;25.12.2026 12:00;0\n', 'Bin.Log', ...flags, '--time-zone', 'Europe/Berlin');
  importer.load('b\n', 'Bin.Log', ...flags, '--no-header');
  assert.deepEqual((await importer.dump('"Ops"."Bin.Log"')).rows, [
    ['41', 'a', '1234.5', '{"x,y","z\\\\"}', 'true', '2026-12-25 11:00:00+00', '82'],
    ['42', 'b', null, null, null, null, '84'],
  ]);
  assert.match(importer.refuse('id\n1\n', 'Bin.Log', ...flags).message, /nothing for column "order"/);
});

test('--preview shows the plan and imports nothing', async () => {
  const preview = home.json(...importer.args('Name;Price\na;1,5\nb;\n', 'previewed', ['--preview']));
  assertHas(preview, {
    row_count: 2,
    file: { format: 'csv', delimiter: ';' },
    primary_key: ['id'],
    columns: [
      { position: 1, source: 'Name', name: 'name', type: 'text', nullable: false },
      { position: 2, source: 'Price', name: 'price', type: 'numeric', nullable: true },
    ],
    sample_rows: [['a', '1,5'], ['b', null]],
  });
  assert.deepEqual(await home.sql("SELECT to_regclass('previewed') AS found"), [{ found: null }]);
});

test('--preview names the row that the import refuses, and the hint fits its cause', () => {
  const notes = (...flags) => home.json(...importer.args('lat\n1.5\n-122.419416\n', 'previewed', ['--preview', '--types', 'lat=real', ...flags])).notes.join();
  assert.match(notes(), /refused at line 3, column "lat".*--allow-rounding/);
  assert.doesNotMatch(notes('--allow-rounding'), /refused/);
  assert.match(importer.refuse('lat\n-122.419416\n', 'none', '--types', 'lat=real').hint, /that option/);
  assert.match(importer.refuse('firm,staff\nEni,2\nBP,3\nTotal,9\n', 'none').hint, /that option/);
  assert.match(importer.refuse('lat\nnorth\n', 'none', '--types', 'lat=real').hint, /Mend the file/);
});
