// Any change, followed by its undo, leaves every value of every type as it was.
// HOWDAH_TEST_SEED and HOWDAH_TEST_ROUNDS choose another run, or a longer one.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { after, test } from 'node:test';
import { range } from '../support/basics.js';
import { Home } from '../support/home.js';
import { connect } from '../support/postgres.js';
import { listColumns, USER_TYPES } from './samples.js';

const SEED = Number(process.env.HOWDAH_TEST_SEED ?? 1);
const ROUNDS = Number(process.env.HOWDAH_TEST_ROUNDS ?? 16);
const SAMPLE_ROWS = 9;
const HOSTILE = [
  { DateStyle: 'SQL, DMY', IntervalStyle: 'sql_standard', extra_float_digits: -15, TimeZone: 'Africa/Monrovia', bytea_output: 'escape', xmloption: 'document' },
  { DateStyle: 'Postgres, MDY', IntervalStyle: 'postgres_verbose', extra_float_digits: 0, TimeZone: 'America/New_York', bytea_output: 'hex', xmloption: 'content', array_nulls: 'off' },
];

let state = (SEED % 2147483646) + 1;
const below = (limit) => (state = (state * 48271) % 2147483647) % limit;
const pick = (items) => items[below(items.length)];
const some = (items, count) => [...new Set(range(count).map(() => pick(items)))];

const home = new Home({ config: '[server]\nfeatures=projects,database,changes\n' });
home.setUp();
// Opened before the role's settings turn hostile.
const oracle = await connect(home.url);
const query = async (text, values) => [await oracle.query(text, values)].flat().at(-1).rows;
await query(USER_TYPES);
const COLUMNS = await listColumns(query);

const define = (columns) => columns.map(({ name, sql }) => `${name} ${sql}`).join();
const names = (columns) => columns.map(({ name }) => name).join();
await query(`CREATE TABLE samples (id int PRIMARY KEY, ${define(COLUMNS)})`);
for (const id of range(SAMPLE_ROWS)) {
  assert.ok(COLUMNS.every(({ values }) => values.length < SAMPLE_ROWS));
  const cells = COLUMNS.map(({ values }) => values[id % (values.length + 1)] ?? null);
  await query(`INSERT INTO samples VALUES (${range(cells.length + 1, 1).map((n) => `$${n}`)})`, [id, ...cells]);
}

// Each table has `id`, `bucket` for filters, and `mark`, which every update sets to a new value.
const BASE = 'id int NOT NULL, bucket int NOT NULL, mark int';
const few = () => some(COLUMNS, 30);
const TABLES = { keyed: COLUMNS, keyless: COLUMNS, split: few(), elder: few(), owner: few(), owned: few(), noted: few() };
const HEIRS_OWN = few().filter((column) => !TABLES.elder.includes(column));
const fill = (table, columns, more = {}) => `
  INSERT INTO ${table} (${['id', 'bucket', ...Object.keys(more)]}, ${names(columns)}) SELECT ${['id', 'id % 3', ...Object.values(more)]}, ${names(columns)} FROM samples`;
await query(`
  CREATE TABLE keyed (${BASE}, gone int, ${define(COLUMNS)}, ticket int GENERATED ALWAYS AS IDENTITY, twice int GENERATED ALWAYS AS (mark * 2) STORED, PRIMARY KEY (id));
  ALTER TABLE keyed DROP gone; ${fill('keyed', COLUMNS)};
  CREATE TABLE keyless (${BASE}, ${define(COLUMNS)}); ${fill('keyless', COLUMNS)}; ${fill('keyless', COLUMNS)} WHERE id < 4;
  CREATE TABLE split (${BASE}, ${define(TABLES.split)}, PRIMARY KEY (id, bucket)) PARTITION BY LIST (bucket);
  CREATE TABLE split_first PARTITION OF split FOR VALUES IN (0);
  CREATE TABLE split_rest (${define(TABLES.split.toReversed())}, ${BASE}); ALTER TABLE split ATTACH PARTITION split_rest DEFAULT; ${fill('split', TABLES.split)};
  CREATE TABLE elder (${BASE}, ${define(TABLES.elder)}, PRIMARY KEY (id)); ${fill('elder', TABLES.elder)};
  CREATE TABLE heir (${define(HEIRS_OWN)}) INHERITS (elder); ${fill('heir', [...TABLES.elder, ...HEIRS_OWN])};
  CREATE TABLE owner (${BASE}, ${define(TABLES.owner)}, PRIMARY KEY (id), boss int REFERENCES owner ON DELETE CASCADE ON UPDATE CASCADE);
  ${fill('owner', TABLES.owner, { boss: 'CASE WHEN id > 4 THEN id - 4 END' })};
  CREATE TABLE owned (${BASE}, ${define(TABLES.owned)}, PRIMARY KEY (id), owner_id int REFERENCES owner ON DELETE CASCADE ON UPDATE CASCADE);
  ${fill('owned', TABLES.owned, { owner_id: `(id + 1) % ${SAMPLE_ROWS}` })};
  CREATE TABLE noted (${BASE}, ${define(TABLES.noted)}, owned_id int REFERENCES owned ON DELETE SET NULL ON UPDATE CASCADE, owner_id int REFERENCES owner ON DELETE CASCADE ON UPDATE SET NULL);
  ${fill('noted', TABLES.noted, { owned_id: 'id', owner_id: 'CASE WHEN id % 2 = 0 THEN id / 2 END' })}`);

// The oracle: each cell's binary form, which no setting touches, in the very table that stores it.
const STORES = await query(`
  SELECT relname AS name, array_agg(attname::text ORDER BY attnum) AS columns FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
  WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND relname <> 'samples' GROUP BY 1 ORDER BY 1`);
const digest = (name) => `left(md5(record_send(ROW(${name}${COLUMNS.find((column) => column.name === name)?.sends === false ? '::text' : ''}))), 12)`;
const IMAGES = STORES.map(({ name, columns }) => `SELECT '${name}' AS store, id, array_to_string(ARRAY[${columns.map(digest)}], ' ') AS cells FROM ONLY ${name}`).join(' UNION ALL ');
const takeImage = async () => (await oracle.query({ name: 'images', text: `${IMAGES} ORDER BY 1, 2, 3` })).rows;

/** The rows and cells that differ, by name. */
function compare(before, now) {
  const places = (image) => image.map(({ store, id }) => `${store} ${id}`);
  if (places(before).join() !== places(now).join()) return [`the rows were ${places(before)}, and are ${places(now)}`];
  return before.flatMap(({ store, id, cells }, row) => {
    const [one, other] = [cells.split(' '), now[row].cells.split(' ')];
    return STORES.find(({ name }) => name === store).columns.filter((_, column) => one[column] !== other[column]).map((name) => `${store}.${name} of ${id}`);
  });
}

let server;
let peer;
async function serveUnder(settings) {
  await server?.stop();
  await query(`ALTER ROLE CURRENT_USER RESET ALL; ${Object.entries(settings).map(([name, value]) => `ALTER ROLE CURRENT_USER SET ${name} = '${value}'`).join(';')}`);
  server = await home.serve();
  peer = server.inProject();
}
await serveUnder(HOSTILE[0]);
after(() => Promise.all([server.stop(), oracle.end()]));

// What an agent writes is what it has read.
const sampleRows = await peer.allRows('samples');
const randomCells = (columns) => Object.fromEntries(columns.map(({ name }) => [name, pick(sampleRows)[name]]).filter(([, value]) => JSON.stringify(value).length < 2000 && value?.$truncated === undefined));

let lastNumber = 100;
const where = (key, match) => ({ must: [{ key, match }] });

/** A step that matches a row of `table`, or else an insert. */
async function makeStep(table, action = pick(['insert', 'update', 'update', 'delete', 'delete'])) {
  const rows = await query(`SELECT id, bucket FROM ${table} ORDER BY 1, 2`);
  const columns = TABLES[table];
  if (action === 'insert' || rows.length === 0) {
    const makeRow = () => ({ id: ++lastNumber, bucket: below(3), ...randomCells(some(columns, pick([2, 40, 400]))) });
    return { action: 'insert', table, rows: range(1 + below(3)).map(makeRow) };
  }
  const { id, bucket } = pick(rows);
  const target = pick([{ filter: where('id', id) }, { filter: where('id', id) }, { filter: where('bucket', bucket) }, { filter: where('bucket', bucket) }, { all_rows: true }]);
  if (action === 'delete') return { action, table, ...target };
  const moves = [{}, { bucket: below(3) }, target.filter?.must[0].key === 'id' ? { id: ++lastNumber } : {}];
  return { action, table, ...target, set: { mark: ++lastNumber, ...pick(moves), ...randomCells(some(columns, pick([1, 10, 100]))) } };
}

/** Steps on tables that no key joins, so that each still matches; or steps that meet the same rows. */
async function makeBatch() {
  if (below(2) === 0) {
    const steps = [];
    for (const table of some(['keyed', 'keyless', 'split', 'elder', pick(['owner', 'owned', 'noted'])], 4)) steps.push(await makeStep(table));
    return steps;
  }
  const table = pick(Object.keys(TABLES));
  const insert = await makeStep(table, 'insert');
  const [{ id, bucket }] = insert.rows;
  const update = (filter) => ({ action: 'update', table, filter, set: { mark: ++lastNumber, ...randomCells(some(TABLES[table], 20)) } });
  const kept = { action: 'insert', table, rows: [{ id: ++lastNumber, bucket }] };
  return [insert, update(where('bucket', bucket)), update(where('id', id)), { action: 'delete', table, filter: where('bucket', bucket) }, kept];
}

/** Makes the change, and returns what is needed to undo it and to judge the undo. */
async function apply(steps) {
  const [{ action, ...single }] = steps;
  const [tool, values] = steps.length > 1 ? ['apply_changes', { changes: steps }] : [`${action}_rows`, single];
  const story = `seed ${SEED}: ${tool} ${JSON.stringify(values).slice(0, 3000)}`;
  const before = await takeImage();
  const result = await peer.confirmed(tool, { ...values, idempotency_key: randomUUID() }).catch((error) => assert.fail(`${error.message}\n${story}`));
  assert.equal(result.undo?.available, true, `${JSON.stringify(result)}\n${story}`);
  const differences = compare(before, await takeImage());
  assert.notDeepEqual(differences, [], `nothing changed\n${story}`);
  return { id: result.change_id, before, differences, story };
}

async function undo({ id, before, story }) {
  await peer.confirmed('undo_change', { change_id: id }).catch((error) => assert.fail(`${error.message}\n${story}`));
  const differences = compare(before, await takeImage());
  assert.equal(differences.length, 0, `not restored: ${differences.join('; ')}\n${story}`);
}

test('every value of every type comes back, although the settings have changed in between', async () => {
  const blank = Object.fromEntries(COLUMNS.map(({ name }) => [name, null]));
  const stack = [];
  for (const table of ['keyed', 'keyless']) {
    stack.push(await apply([{ action: 'delete', table, filter: where('bucket', 0) }]));
    stack.push(await apply([{ action: 'update', table, all_rows: true, set: blank }]));
  }
  const cleared = new Set(stack[1].differences.map((cell) => cell.match(/\.(\w+)/)[1]));
  assert.deepEqual(COLUMNS.filter(({ name, values }) => values.length > 0 && !cleared.has(name)), []);
  for (const table of ['split', 'elder', 'owner']) stack.push(await apply([{ action: 'delete', table, all_rows: true }]));
  await serveUnder(HOSTILE[1]);
  for (const change of stack.reverse()) await undo(change);
});

test(`${ROUNDS} random stacks of changes are undone in reverse, from seed ${SEED}`, async () => {
  const tables = Object.keys(TABLES);
  for (const round of range(ROUNDS)) {
    if (round === Math.floor(ROUNDS / 2)) await serveUnder(HOSTILE[0]);
    const stack = [];
    for (let depth = 1 + below(3); depth > 0; depth--) stack.push(await apply(below(4) === 0 ? await makeBatch() : [await makeStep(tables[round % tables.length])]));
    for (const change of stack.reverse()) await undo(change);
  }
});
