// What lies above, among and below a table's rows is left out only if it is no data.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { range } from '../support/basics.js';
import { workbook } from './support.js';

const TRIPS = [['Person', 'Day', 'Town', 'Mode', 'Cost'], ['Ann', 'Monday', 'Oslo', 'rail', 40], ['Bob', 'Friday', 'Bonn', 'air', 90]];
const VISITS = [['Person', 'Month', 'Host'], ...range(12).map((i) => [`P${i}`, 'May', `H${i}`])];
const FIRMS = [['name', 'country', 'staff'], ['Shell Oil', 'NL', 80], ['Eni', 'IT', 30]];

/** The same lines as a workbook, and as a spreadsheet exports them. */
export function spellings(rows) {
  const width = Math.max(...rows.map((row) => row.length));
  const quote = (value) => (/,/.test(value) ? `"${value}"` : value ?? '');
  return [rows.map((row) => `${range(width).map((i) => quote(row[i]))}\n`).join(''), workbook({ Sheet: rows })];
}

export function testMargins(importer) {
  const count = (content, ...flags) => importer.home.json(...importer.args(content, 'previewed', ['--preview', ...flags])).row_count;
  let tables = 0;
  const refusal = (content, table = `refused_${++tables}`, ...flags) => importer.refuse(content, table, ...flags).message;

  test('a table or a list above the header is no title', async () => {
    const cases = [
      [[['Visits'], ...VISITS, [], ['Trips']], /^lines 2 to 14 look like data.*line 17/i],
      [[['Item', 'Stock'], ['bolt', 12], []], /^lines 1 to 2 /i],
      [[['Date', 'Amount'], ['2031-05-01', 12], []], /^line 2 /i],
      [[['Account', 'Balance'], ['Account 1', 12], ['Account 2', 7], []], /^lines 1 to 3 /i],
      [[['Customer', 'Amount'], ['First Bank', 1], ['Acme Company', 2], []], /^lines 2 to 3 /i],
      [[['Title', 'Author'], ['Emma', 'Austen'], []], /^lines 1 to 2 /i],
      [[[1, 2, 3], []], /^line 1 /i],
      [[['Absent'], ['Cy'], ['Di'], ['Ed'], []], /^lines 1 to 4 /i],
    ];
    for (const [above, expected] of cases) for (const content of spellings([...above, ...TRIPS])) assert.match(refusal(content), expected);
    const [both] = spellings([['Visits'], ...VISITS, [], ['Trips'], ...TRIPS]);
    assert.match(importer.refuse(both, 'both').hint, /--header-line 17/);
    assert.equal((await importer.make(both, '--header-line', '17')).rows.length, 2);
    assert.equal((await importer.make(both, '--header-line', '2', '--last-line', '14')).rows.length, 12);
  });

  test('nor are rows above the header of a table that exists', async () => {
    await importer.home.sql('CREATE TABLE firms (name text, country text, staff int)');
    const append = (rows) => spellings(rows).map((content) => refusal(content, 'firms', '--mode', 'append_existing'));
    for (const message of append([['Aral', 'DE', 5], ...FIRMS])) assert.match(message, /^line 1 looks like data/i);
    for (const message of append([['Aral'], ...FIRMS.slice(1), ['Esso', 'US', 7]])) assert.match(message, /^line 1 looks like data/i);
    assert.deepEqual((await importer.dump('firms')).rows, []);
  });

  test('titles and the details of a report are left out', () => {
    const titles = [
      [['Acme Ltd'], ['Travel in May'], ['2031-06-01'], ['Confidential'], []],
      [['Account number', 12345], ['Holder', 'Ann Lee'], ['Branch', 'Oslo'], ['From', '2031-05-01'], ['Opening balance', 10.5], []],
      [['Region:', 'North', 'Team:', 'Sales'], ['Cost centre:', 7, 'Year:', 2031], []],
      [['# made by tripper'], ['# units', 'EUR']],
      [['Who', null, 'Where', null, 'How much']],
    ];
    for (const above of titles) for (const content of spellings([...above, ...TRIPS])) assert.equal(count(content), 2, JSON.stringify(above));
    assert.equal(count(`From January 1, 2031 to March 31, 2031\nAcme, Inc.\n\n${spellings(TRIPS)[0]}`), 2);
  });

  test('a last row is left out as totals only if it adds up, and as a remark only if it reads as one', async () => {
    const footers = [[['Total', null, 110]], [[], ['Total', null, 110], ['See you soon']], [[], ['Generated on 1 June'], ['(2 rows)']], [[], ['All of these figures are our own estimates.']]];
    for (const below of footers) for (const content of spellings([...FIRMS, ...below])) assert.equal((await importer.make(content)).rows.length, 2);
    for (const below of [[['Total', null, 95]], [[], ['Total', 33, 95]], [[], ['Standard Oil']], [[], ['Source: us'], ['Standard Oil']]]) {
      for (const content of spellings([...FIRMS, ...below])) {
        assert.match(refusal(content), /line [45].*--last-line/);
        assert.equal(count(content, '--last-line', '9'), 2 + below.filter((row) => row.length).length);
      }
    }
  });

  test('a second table is not taken for more rows of the first', () => {
    for (const content of spellings([...FIRMS, [], ['town', 'country', 'people'], ['Oslo', 'NO', 7]])) assert.match(refusal(content), /line 5.*another table/);
    for (const content of spellings([...FIRMS, [], ['Aral', 'DE', 'n/a'], ['Esso', 'US', 7]])) assert.equal(importer.load(content, `grouped_${content.length}`).progress.rows_imported, 4);
  });

  test('a row that equals the header, or looks like a unit, is not dropped', async () => {
    for (const content of spellings([...FIRMS, ...FIRMS])) assert.equal((await importer.make(content)).rows.length, 4);
    const answers = 'yes,no\nno,no\nyes,yes\nyes,no\n';
    assert.match(refusal(answers), /line 4.*repeats the header/);
    assert.equal((await importer.make(answers, '--verbatim')).rows.length, 3);
    assert.match(refusal('0,1\n5,6\n0,1\n', 'digits', '--header-line', '1'), /line 3.*repeats the header/);
    assert.equal(count(workbook({ Sheet: [['a', 'b'], ['x', 'y'], ['a', 'b', 'more']] })), 2);
    assert.equal(count('name,done\n,t\na,true\nb,false\n'), 3);
    assert.equal(count('low,high\n-,kg\n1,2\n3,4\n'), 2);
  });
}
