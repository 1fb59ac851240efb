// Cells and formulas, as the programs that write workbooks store them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cell, DATE, ELAPSED, MOMENT, workbook, ZIP_CODE } from './support.js';

const UNCALCULATED = '<calcPr calcId="124519" fullCalcOnLoad="1"/>';
const column = (cells, settings) => workbook({ Sheet: [['id', 'value'], ...cells.map((value, i) => [i + 1, value])] }, { settings });
const formula = (text, result, attributes = '') => cell(attributes, `<f>${text}</f>${result === undefined ? '' : `<v>${result}</v>`}`);

export function testCells(importer) {
  const read = async (...file) => (await importer.make(column(...file), '--types', 'value=text')).rows.map(([, value]) => value);
  const badLines = (content, reason) => importer.refuse(content, 'none').details.row_errors.map(({ line, message }) => assert.match(message, reason) ?? line);

  test('a cell that stores its value twice has it once', async () => {
    const cells = [
      cell('t="inlineStr"', '<v>12</v><is><t>12</t></is>'),
      cell('t="inlineStr"', '<is><r><t>a</t></r><r><t>b</t></r><rPh><t>x</t></rPh></is><v>0</v>'),
      cell('t="inlineStr"', '<v>7</v>'),
      cell('', '<v>3</v><is><t>3.00</t></is>'),
      cell('t="s"', '<v>1</v><is><t>value</t></is>'),
      cell('t="str"', '<f>A1</f><v>id</v><is><t>id</t></is>'),
      cell(DATE, '<is><t>45000</t></is>'),
    ];
    assert.deepEqual(await read(cells), ['12', 'ab', '7', '3', 'value', 'id', '45000']);
  });

  test("each writer's spelling gives the value that was meant", async () => {
    const cases = [
      [cell('t="b"', '<v>TRUE</v>'), 'true'],
      [cell('t="b"', '<v>0</v>'), 'false'],
      [cell(ZIP_CODE, '<v>501.0</v>'), '00501'],
      [cell(DATE, '<v>\n  45000\n</v>'), '2023-03-15'],
      [cell(DATE, '<v>-364</v>'), '1898-12-31'],
      [cell(DATE, '<v>1</v>'), '1900-01-01'],
      [cell(ELAPSED, '<v>-0.0625</v>'), '-01:30:00'],
      [cell(MOMENT, '<v>45000.99999999999</v>'), '2023-03-16 00:00:00'],
      [cell('t="d"', '<v>2023-03-15T23:59:59.9999997</v>'), '2023-03-16T00:00:00.000000'],
      [cell('t="inlineStr"', '<is><t>a_xD83D__xDE00_ _x005F_x0041_ _xD83D_</t></is>'), 'a😀 _x0041_ _xD83D_'],
    ];
    assert.deepEqual(await read(cases.map(([stored]) => stored)), cases.map(([, meant]) => meant));
    assert.deepEqual(await read([cell(DATE, '<v>2</v>')], '<fileVersion appName="Calc"/>'), ['1900-01-01']);
    assert.deepEqual(badLines(column([cell(DATE, '<v>-364</v>'), cell(DATE, '<v>60</v>')], '<fileVersion appName="xl"/>'), /cannot show/), [2, 3]);
    assert.match(importer.refuse(column([cell('t="s"', '<v>x</v>')]), 'none').message, /damaged/);
  });

  test('a formula that was never calculated is a bad value, also where 0 stands in for it', () => {
    const cases = [
      [[formula('A2*2', 0), formula('A3*2', 0, DATE), formula('A4&amp;""', 0, 't="str"')], UNCALCULATED, [2, 3, 4]],
      [[5, formula('A3*2', '0.0'), formula('SUM(B2:B3)', 11)], '<calcPr fullCalcOnLoad="true"/>', [3]],
      [[cell('', '<f t="array" ref="B2:B4">A2:A4*2</f><v>2</v>'), 0, 0, 0], UNCALCULATED, [3, 4]],
      [[formula('A2*2', ''), formula('A3*2'), formula('A4&amp;""', undefined, 't="str"')], '', [2, 3, 4]],
    ];
    for (const [cells, settings, lines] of cases) assert.deepEqual(badLines(column(cells, settings), /never calculated/), lines);
    assert.match(importer.refuse(column([formula('A2', 0)], UNCALCULATED), 'none', '--null', '0').message, /line 2, column "value".*never calculated/);
    assert.match(importer.refuse(workbook({ Sheet: [['name', 'n', formula('B1', 0)], ['a', 1, 'b']] }, { settings: UNCALCULATED }), 'none').message, /line 1.*never calculated/);
  });

  test('a true 0 is imported, and a formula that is left out does no harm', async () => {
    assert.deepEqual(await read([formula('A2-1', 0), formula('A3', '', 't="str"')]), ['0', null]);
    assert.deepEqual(await read([formula('A2', 1), 0, formula('A4=1', 0, 't="b"')], UNCALCULATED), ['1', '0', 'false']);
    for (const result of [0, '']) {
      const rows = [[formula('TODAY()', result)], [], ['name', 'n', 'twice'], ['a', 1, formula('B4*2', result)], ['b', 2, formula('B5*2', result)], ['Total', formula('SUM(B4:B5)', result), formula('SUM(C4:C5)', result)]];
      assert.deepEqual((await importer.make(workbook({ Sheet: rows }, { settings: UNCALCULATED }), '--ignore', 'twice')).rows, [['1', 'a', '1'], ['2', 'b', '2']]);
    }
  });
}
