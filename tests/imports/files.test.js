// Files as people save them give the same table as a clean one.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import zlib from 'node:zlib';
import { data, needsData } from '../support/basics.js';
import { Home } from '../support/home.js';
import { spellings } from './margins.js';
import { cell as stored, Importer, save, workbook } from './support.js';

const home = Home.ready();
const importer = new Importer(home);

const header = ['id', 'name', 'unit_price', 'sold_on', 'active', 'code'];
const records = [
  [1, 'Café "Zoë"', 1234.5, '2026-04-03', true, '007'],
  [2, 'two\nlines, a;b|c\td \\N', -0.25, '2026-12-25', false, '120'],
  [3, '€ = 1', 1000000.5, null, true, null],
];
const expected = {
  columns: ['id integer', 'name text', 'unit_price numeric', 'sold_on date', 'active boolean', 'code text'],
  rows: records.map((record) => record.map((value) => (value === null ? null : String(value)))),
};

function spell({ delimiter = ',', end = '\n', names = header, number = String, day = String, quoteAll = false } = {}) {
  const quote = (text) => (quoteAll || /["\n]/.test(text) || text.includes(delimiter) ? `"${text.replaceAll('"', '""')}"` : text);
  const cell = (value, i) => (value === null ? '' : [String, String, number, day, String, String][i](value));
  return [names, ...records.map((record) => record.map(cell))].map((row) => row.map(quote).join(delimiter) + end).join('');
}

const local = (locale) => (value) => value.toLocaleString(locale);
const dated = (locale, options) => (value) => new Date(value).toLocaleDateString(locale, { timeZone: 'UTC', ...options });
const utf16 = (text) => Buffer.from(text, 'utf16le');
const objects = records.map((record) => Object.fromEntries(record.map((value, i) => [header[i], value])));
const sheet = [header, ...records.map((record) => record.with(3, record[3] && new Date(record[3])))];

const variants = {
  clean: spell(),
  semicolons: spell({ delimiter: ';' }),
  tabs: spell({ delimiter: '\t' }),
  pipes: spell({ delimiter: '|' }),
  'CRLF and a byte-order mark': `\ufeff${spell({ end: '\r\n' })}`,
  'CR, and none at the end': spell({ end: '\r' }).trimEnd(),
  'UTF-16LE': utf16(`\ufeff${spell({ delimiter: '\t', end: '\r\n' })}`),
  'UTF-16BE': utf16(`\ufeff${spell()}`).swap16(),
  'UTF-16 without a mark': utf16(spell()),
  'Windows-1252': Buffer.from(spell().replace('€', '\x80'), 'latin1'),
  'decomposed accents': spell().normalize('NFD'),
  'everything quoted': spell({ quoteAll: true }),
  'titles above': `Sales report\nExported 2026-12-25,,,,,\n\n${spell()}`,
  "Excel's sep line": `sep=;\n${spell({ delimiter: ';' })}`,
  'blank rows': `\n${spell({ end: '\n\n' })},,,,,\n`,
  'a delimiter at each end of line': spell({ end: ',\n' }),
  'totals below': `${spell()}Total,,1001234.75,,,\n`,
  "people's headers": spell({ names: ['ID', ' Náme ', 'Unit Price (€)', 'Sold on', 'Active?', 'CODE'] }),
  German: spell({ delimiter: ';', number: local('de'), day: dated('de') }),
  French: spell({ delimiter: ';', number: local('fr'), day: dated('fr') }),
  Swiss: spell({ number: local('de-CH') }),
  American: spell({ number: local('en-US'), day: dated('en-US') }),
  Indian: spell({ number: local('en-IN'), day: dated('en-GB', { dateStyle: 'medium' }) }),
  'long dates': spell({ day: dated('en-US', { dateStyle: 'full' }) }),
  'long German dates': spell({ day: dated('de', { dateStyle: 'long' }) }),
  gzip: zlib.gzipSync(spell({ delimiter: '\t' })),
  'JSON Lines': objects.map((object) => JSON.stringify(object)).join('\n'),
  'a JSON array, gzipped': zlib.gzipSync(JSON.stringify(objects, null, 2)),
  Excel: workbook({ Sales: sheet }),
  'Excel with a title': workbook({ Sales: [['Sales report'], [], ...sheet] }),
};

await home.sql(`CREATE TABLE kept (${expected.columns})`);
for (const [name, content] of Object.entries(variants)) {
  test(name, async () => {
    assert.deepEqual(await importer.make(content), expected);
    assert.equal(importer.load(content, 'kept', '--mode', 'replace_existing').progress.rows_imported, 3);
    assert.deepEqual(await importer.dump('kept'), expected);
  });
}

test('csv-spectrum', needsData('csv/csv-spectrum'), async () => {
  const folder = path.join(data, 'csv/csv-spectrum');
  const names = fs.readdirSync(path.join(folder, 'csvs'));
  assert.ok(names.length >= 11);
  for (const name of names) {
    const wanted = JSON.parse(fs.readFileSync(path.join(folder, 'json', name.replace('.csv', '.json'))));
    const { rows } = await importer.make(fs.readFileSync(path.join(folder, 'csvs', name)));
    assert.deepEqual(rows.map((row) => row.slice(1)), wanted.map(Object.values), name);
  }
});

test('an empty value is NULL, and a quoted one is an empty string', async () => {
  await home.sql('CREATE TABLE c (id serial PRIMARY KEY, code text)');
  importer.load('id,code\n1,\n2,""\n3,007\n4,NULL\n', 'c', '--mode', 'append_existing');
  assert.deepEqual((await importer.dump('c')).rows, [['1', null], ['2', ''], ['3', '007'], ['4', 'NULL']]);
});

test('a byte-order mark is no part of the first name', async () => {
  assert.deepEqual(await importer.make('\ufeffsku,qty\r\na,1\r\n', '--key', 'sku'), { columns: ['sku text', 'qty integer'], rows: [['a', '1']] });
});

test('headers that repeat, are missing or look like SQL become names', async () => {
  const content = 'id,Note,note,,"x""); DROP TABLE c; --",ctid,2026\n1,a,b,c,d,e,f\n';
  const table = importer.load(content, 'named');
  assert.deepEqual(table.columns.map(({ name }) => name), ['id', 'note', 'note_2', 'column_4', 'x_drop_table_c', 'ctid_', '_2026']);
  importer.load(content.replace('\n1', '\n2'), 'named', '--mode', 'append_existing');
  assert.deepEqual((await importer.dump('named')).rows[1], ['2', 'a', 'b', 'c', 'd', 'e', 'f']);
});

test('--sheet chooses among sheets', async () => {
  const content = workbook({ First: [['id'], [1]], Second: [['id'], [2]] });
  assert.deepEqual((await importer.make(content, '--sheet', 'Second')).rows, [['2']]);
  assert.match(JSON.stringify(importer.refuse(content, 'none', '--sheet', 'Third')), /First.*Second/);
});

test('what is no table is refused with its cause', () => {
  const cases = [
    ['', /no rows|empty/],
    ['a,b\n', /header and no rows/],
    ['%PDF-1.7', /PDF/],
    ['<html><table>', /HTML/],
    [zlib.gzipSync(spell().repeat(50)).subarray(0, -20), /cut short|damaged/],
    [workbook({ Sales: sheet }).subarray(0, -200), /cut short|damaged/],
    ['id,b\n1,"open\n2,x\n', /line 2.*quote/],
  ];
  for (const [content, cause] of cases) assert.match(importer.refuse(content, 'none').message, cause);
  assert.match(home.complaint(['import', '/nowhere/x.csv']), /No such file/);
  assert.match(home.complaint(['import', home.folder, '--table', 'none']), /directory/);
});

test('a command finds the one project, whichever features are on', () => {
  assert.equal(home.say('import', save('id\n1\n', 'alone.csv'), '--features', 'imports'), 'Rows imported into public.alone: 1');
  assert.match(home.complaint(['index', 'absent', '--text', 'body', '--features', 'context']), /absent/);
});

test('a pipe is imported too, and a file names its table', async () => {
  assert.equal(home.run(['import', '-', '--table', 'piped'], { input: spell() }).status, 0);
  assert.equal(home.say('import', save(spell(), 'Sales Q4.csv')), 'Rows imported into public.sales_q4: 3');
  assert.deepEqual([await importer.dump('piped'), await importer.dump('sales_q4')], [expected, expected]);
  assert.deepEqual(fs.readdirSync(path.join(home.folder, 'plugin-state/imports')), []);
});

const count = (content) => home.json(...importer.args(content, 'previewed', ['--preview'])).row_count;
const refusal = (content) => importer.refuse(content, 'none').message;

test("a formula's 0 is believed only in a workbook that was calculated", async () => {
  const doubles = (results, calculation) => workbook(
    { Sheet: [['id', 'twice'], ...results.map((result, i) => [i, stored('', `<f>A${i + 2}*2</f><v>${result}</v>`)])] },
    { settings: `<calcPr ${calculation}/>` },
  );
  assert.match(refusal(doubles([0, 0], 'calcMode="manual" calcOnSave="0"')), /2 rows.*never calculated/);
  assert.match(refusal(doubles([0, 2, 0], 'fullCalcOnLoad="1"')), /2 rows.*never calculated/);
  for (const calculation of ['calcMode="manual"', 'calcOnSave="0"']) {
    assert.deepEqual((await importer.make(doubles([0, 2], calculation))).rows, [['0', '0'], ['1', '2']]);
  }
});

test('a table of one row is no title', () => {
  for (const names of [['region', 'total'], ['Branch', 'Widgets']]) {
    for (const content of spellings([names, ['North', 5], [], ['id', 'name', 'amt'], [1, 'a', 2], [2, 'b', 3]])) assert.match(refusal(content), /^lines 1 to 2 /i);
  }
});

test('a header with gaps is no title', async () => {
  const people = [['Ann', 'Oslo', 'x'], ['Bob', 'Rome', 'y']];
  for (const content of [...spellings([['name'], ...people]), ...spellings([['Guest'], ...people])]) assert.match(refusal(content), /line 1 may be the header.*line 2/i);
  assert.equal((await importer.make(spellings([['name'], ...people])[0], '--header-line', '1')).rows.length, 2);
  for (const above of [[['Guests'], ['Name', 'From', 'Mark']], [['Guests'], [], ['Who', 'From', 'Mark']]]) {
    for (const content of spellings([...above, ...people])) assert.equal(count(content), 2);
  }
});

test('a last row of words is no remark in a column of words', () => {
  const tasks = [['task', 'owner', 'hours'], ['Paint wall', 'Ann', 1], ['Fix door', 'Bob', 2], []];
  for (const task of ['Order new chairs for the office', 'Order new chairs for the office.', 'Report the leak']) {
    assert.match(refusal(spellings([...tasks, [task]])[0]), /line 5.*footer/);
  }
  for (const remark of ['End of report', 'Page 1', 'Figures are rounded to whole hours']) assert.equal(count(spellings([...tasks, [remark]])[0]), 2);
});

test('a blank line parts tables of text, totals from what follows, or just rows', async () => {
  const towns = 'name,city\nAnn,Oslo\nBob,Rome\n\n';
  assert.match(refusal(`${towns}product,colour\nPen,red\n`), /line 5.*another table/);
  assert.match(refusal(`${towns}Cy,Bern\n\nproduct,colour\nPen,red\n`), /line 7.*another table/);
  for (const below of ['\nname,amt\nc,7', 'name,amt\nc,7', '\nc,7']) assert.match(refusal(`name,amt\na,2\nb,3\nTotal,5\n${below}\n`), /line 4.*totals/);
  const whole = [`${towns}Cy,Kansas City\nDi,Bern\n`, 'firm,staff\nEni,2\nTotal,9\nBP,3\nAral,1\n', ...['TBD,TBD', 'ask,ask', 'TBD,unknown'].map((words) => `sku,qty,price\nA,1,2\nB,2,3\n\nC,${words}\nD,3,4\n`)];
  for (const content of whole) assert.equal((await importer.make(content)).rows.length, 4, content);
});
