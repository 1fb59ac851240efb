// What a table's own types, triggers and rules do to the rows.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { range } from '../support/basics.js';
import { Postgres } from '../support/postgres.js';
import { cell, MOMENT, save, workbook } from './support.js';

const APPEND = ['--mode', 'append_existing'];

export function testTargets(importer) {
  const { home } = importer;
  const rows = async (table) => (await importer.dump(table)).rows;

  test("a value that its column's precision would change is bad, unless rounding is asked for", async () => {
    const cases = [
      ['numeric(8,2)', '0.004', '0.00', '0.0100'],
      ['cents', '1e-3', '0.00', '1e-2'],
      ['numeric(8,2)[]', '[1.005]', '{1.01}', '[1.5]'],
      ['real', '16777217', '1.6777216e+07', '0.1'],
      ['timestamp(0)', '2031-03-31 23:59:59.7', '2031-04-01 00:00:00', '2031-03-31 23:59:59.000'],
      ['time', '10:00:00.1234567', '10:00:00.123457', '10:00:00.123456'],
      ['varchar(3)', '"a\\b "', 'a\\b', 'a\\b'],
    ];
    await home.sql(`CREATE DOMAIN cents AS numeric(8,2); CREATE TABLE precise (${cases.map(([type], i) => `c${i} ${type}`)})`);
    const header = `${cases.map((_, i) => `c${i}`)}\n`;
    const file = header + cases.map((_, bad) => `${cases.map((values, i) => values[i === bad ? 1 : 3])}\n`).join('');
    const { row_errors: errors } = importer.refuse(file, 'precise', ...APPEND).details;
    assert.deepEqual(errors.map(({ line, column }) => [line, column]), cases.map((_, i) => [i + 2, `c${i}`]));
    assert.match(errors[0].message, /decimal places.*--allow-rounding/);
    assert.deepEqual(await rows('precise'), []);
    importer.load(file, 'precise', ...APPEND, '--allow-rounding');
    assert.deepEqual((await rows('precise')).map((row, i) => row[i]), cases.map(([, , rounded]) => rounded));

    assert.match(importer.refuse('id,fee\n1,0.004\n', 'typed', '--types', 'fee=numeric(8,2)').message, /line 2, column "fee"/);
    assert.deepEqual((await importer.make('id,fee\n1,0.006\n', '--types', 'fee=numeric(8,2)', '--allow-rounding')).rows, [['1', '0.01']]);
  });

  test("a workbook's binary noise is no loss, and its real decimals are", async () => {
    await home.sql('CREATE TABLE noisy (fee numeric(14,2), n int, at timestamp(0))');
    const sheet = (...lines) => workbook({ Sheet: [['fee', 'n', 'at'], ...lines] });
    importer.load(sheet([0.1 + 0.2, 0.3 / 0.1, cell(MOMENT, '<v>45000.99999999999</v>')], [100.1 - 100, 0.3 - 0.2 - 0.1], [123456789.12000002]), 'noisy', ...APPEND);
    assert.deepEqual(await rows('noisy'), [['0.30', '3', '2023-03-16 00:00:00'], ['0.10', '0', null], ['123456789.12', null, null]]);
    const lossy = sheet([1 / 3, 1], [1e-12, 1], [1, 1.00000001], [1, 1, cell(MOMENT, '<v>45000.99999652778</v>')]);
    assert.deepEqual(importer.refuse(lossy, 'noisy', ...APPEND).details.row_errors.map(({ column }) => column), ['fee', 'fee', 'n', 'at']);
    assert.match(importer.refuse('{"fee": 0.30000000000000004}', 'noisy', ...APPEND).message, /decimal places/);
  });

  test('the count is true, whatever triggers do with the rows', async () => {
    const cases = [
      ['INSERT INTO heir VALUES (NEW.id); RETURN NULL;', 3, /^$/],
      ['INSERT INTO elsewhere VALUES (NEW.id); RETURN NULL;', 3, /routed\S* got 0 rows; \S*elsewhere\S* got 3 rows\.$/],
      ['IF NEW.id = 1 THEN RETURN NEW; END IF; INSERT INTO elsewhere VALUES (NEW.id); RETURN NULL;', 3, /got 1 row; .* got 2 rows\.$/],
      ['IF NEW.id = 1 THEN RETURN NULL; END IF; INSERT INTO elsewhere VALUES (NEW.id); RETURN NEW;', 2, /skipped 1 row\./],
      ['INSERT INTO elsewhere VALUES (NEW.id); IF NEW.id = 1 THEN RETURN NEW; END IF; RETURN NULL;', 1, /skipped 2 rows/],
      ['RETURN NULL;', 0, /skipped 3 rows/],
    ];
    const route = (body) => `CREATE OR REPLACE FUNCTION route() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN ${body} END$$`;
    await home.sql(`CREATE TABLE routed (id serial); CREATE TABLE heir () INHERITS (routed); CREATE TABLE elsewhere (id int);
      ${route('')}; CREATE TRIGGER route BEFORE INSERT ON routed FOR EACH ROW EXECUTE FUNCTION route()`);
    for (const [body, count, note] of cases) {
      await home.sql(route(body));
      const { progress, notes } = importer.load('id\n1\n2\n3\n', 'routed', ...APPEND);
      assert.deepEqual([progress.rows_read, progress.rows_imported], [3, count], body);
      assert.match(notes.join(' '), note);
    }
    assert.deepEqual(await home.sql("SELECT nextval('routed_id_seq')::int AS next, count(*)::int FROM heir"), [{ next: 4, count: 3 }]);
  });

  test('rules apply as they do to an INSERT', async () => {
    await home.sql(`CREATE TABLE ruled (id int GENERATED ALWAYS AS IDENTITY, note varchar(5)); CREATE TABLE odd (id int, note text);
      CREATE RULE odd AS ON INSERT TO ruled WHERE NEW.id % 2 = 1 DO INSTEAD INSERT INTO odd VALUES (NEW.id, NEW.note)`);
    const file = `id,note\n1,"\\N\tb"\n2,\n${range(6001, 3).map((id) => `${id},x\n`).join('')}`;
    assert.equal(importer.load(file, 'ruled', ...APPEND).progress.rows_imported, 6003);
    const [even, odd] = [await rows('ruled'), await rows('odd')];
    assert.deepEqual([even.length, even[0], odd.length, odd[0]], [3001, ['2', null], 3002, ['1', '\\N\tb']]);
    const error = importer.refuse('id,note\n2,ok\n4,SECRETS\n', 'ruled', ...APPEND);
    assert.match(error.message, /line 3/);
    assert.doesNotMatch(JSON.stringify(error), /SECRET/);
  });

  test('no table is made that a subscriber would lack', async () => {
    const postgres = await Postgres.create();
    await postgres.sql('CREATE TABLE known (id int PRIMARY KEY); CREATE PUBLICATION outgoing FOR ALL TABLES');
    const args = ['import', save('id\n1\n'), '--project', home.attach('published', postgres.url())];
    for (const flags of [[], ['--preview']]) assert.match(home.complaint([...args, '--table', 'novel', ...flags]), /outgoing/);
    home.say(...args, '--table', 'known', ...APPEND);
    assert.deepEqual(await postgres.sql("SELECT to_regclass('novel') AS made, id FROM known"), [{ made: null, id: 1 }]);
  });

  test('no sequence is left behind, whichever way it runs', async () => {
    await home.sql('CREATE SEQUENCE down INCREMENT -1; CREATE SEQUENCE up; CREATE TABLE counted (a int DEFAULT nextval($$down$$), b int DEFAULT nextval($$up$$))');
    importer.load('a,b\n-7,9\n', 'counted', ...APPEND);
    assert.deepEqual(await home.sql('INSERT INTO counted DEFAULT VALUES RETURNING *'), [{ a: -8, b: 10 }]);
  });
}
