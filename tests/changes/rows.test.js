// What the row tools preview, write and put back.
import assert from 'node:assert/strict';
import { after, beforeEach, test } from 'node:test';
import { assertHas, range, until } from '../support/basics.js';
import { connect, countWaiting } from '../support/postgres.js';
import { changesOn, keyed, prepareHome, where } from './support.js';

const home = prepareHome('[changes]\nmax_rows=4000\nundo_rows=3000\nundo_bytes=300000');
const server = await home.serve();
after(() => server.stop());
const peer = server.inProject();
const { run, dump, propose, make, undo, roundTrip, refused } = changesOn(peer, home.url);
const cascadesOf = ({ preview }) => preview.cascades.map(({ table, action, count }) => `${table} ${action} ${count}`);
const conflict = (change) => refused('undo_change', { change_id: change.change_id }, 'CHANGE_CONFLICT');

beforeEach(() => run(`
  DROP SCHEMA public CASCADE; CREATE SCHEMA public;
  CREATE TABLE items (
    id serial PRIMARY KEY, name varchar(8) NOT NULL UNIQUE, price numeric(6,2) DEFAULT 1 CHECK (price >= 0),
    doubled numeric GENERATED ALWAYS AS (price * 2) STORED, note text);
  INSERT INTO items (name, price) VALUES ('a', 1), ('b', 2), ('c', 3)`));

test('an insert previews defaults, gives its keys in order, and moves sequences past given keys', async () => {
  const rows = [{ name: 'd' }, { name: 'e', price: '2.50', id: 40 }, { name: 'f', price: null }];
  const { preview, confirm } = await propose('insert_rows', { table: 'items', rows, returning: ['doubled'] });
  assert.deepEqual(preview.after, [
    { name: 'd', price: '1.00', doubled: '2.00', note: null },
    { id: 40, name: 'e', price: '2.50', doubled: '5.00', note: null },
    { name: 'f', price: null, doubled: null, note: null },
  ]);
  assertHas(preview, { row_count: 3, before: [], filled_by_database: ['id'], undo: { available: true, days: 7 } });
  assert.match(preview.not_undone[0], /sequence of column "id"/);
  const change = await confirm();
  assertHas(change, { keys: [{ id: 4 }, { id: 40 }, { id: 5 }], returned: [{ doubled: '2.00' }, { doubled: '5.00' }, { doubled: null }] });
  await undo(change);
  assert.deepEqual(await run("INSERT INTO items (name) VALUES ('g') RETURNING id, (SELECT count(*)::int FROM items)"), [{ id: 41, count: 3 }]);

  await run(`CREATE TABLE wide (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, ${range(70).map((i) => `c${i} int`)})`);
  const row = Object.fromEntries(range(70).map((i) => [`c${i}`, 1]));
  const { keys } = await roundTrip('insert_rows', { table: 'wide', rows: range(1000).map(() => row) });
  assert.deepEqual(keys.map(({ id }) => id), range(1000, 1));
  await roundTrip('insert_rows', { table: 'wide', rows: [{}, {}] });
});

test('an update previews its rows, and proposing writes and locks nothing', async () => {
  const holder = await connect(home.url);
  await holder.query('BEGIN; SELECT FROM items FOR UPDATE');
  const { preview, summary, confirmed, confirm } = await propose('update_rows', { table_name: 'items', filter: where('id', [1, 2]), values: { price: 7 } });
  assert.deepEqual(await run("SELECT FROM pg_locks WHERE relation = 'items'::regclass AND pid <> $1", [holder.processID]), []);
  assert.deepEqual(preview.before.map((row) => row.doubled), ['2.00', '4.00']);
  assert.deepEqual(preview.after[0], { id: 1, name: 'a', price: '7.00', doubled: '14.00', note: null });
  assert.equal(summary, 'Update 2 rows of "public"."items", setting "price". It can be undone for 7 days.');
  await peer.refused('update_rows', confirmed, 'ROW_LOCK_TIMEOUT');
  await holder.end();
  assertHas(await confirm(), { row_count: 2, undo: { available: true } });
  assert.deepEqual(await run('SELECT sum(price) FROM items'), [{ sum: '17.00' }]);
});

test('a filter must pick rows, unless the call means all', async () => {
  const vacuous = [{ contains: '' }, { starts_with: '' }, { match: { except: [] } }, { match: null }, { range: {} }];
  const filters = [undefined, null, {}, { must: [] }, { must: null }, { must_not: [] }, { must: [{}] }, { id: null }];
  for (const filter of [...filters, ...vacuous.map((each) => ({ must: [{ key: 'name', ...each }] }))]) {
    await refused('delete_rows', { table: 'items', filter }, 'MCP_VALIDATION_ERROR');
    await refused('apply_changes', { changes: [{ action: 'update', table: 'items', set: { note: 'x' }, filter }] }, 'MCP_VALIDATION_ERROR');
  }
  await refused('delete_rows', { table: 'items', filter: where('id', 1), all_rows: true }, 'MCP_VALIDATION_ERROR');
  await refused('apply_changes', { changes: [{ action: 'delete', table: 'items', all_rows: true, where: 'id = 1' }] }, 'MCP_VALIDATION_ERROR');
  assert.equal((await roundTrip('delete_rows', { table: 'items', all_rows: true, filter: {} })).row_count, 3);
  await undo(await make('delete_rows', { table: 'items', filter: where('id', 99) }));
});

test('what the write would refuse is refused at the proposal', async () => {
  await run(`CREATE VIEW v AS TABLE items; CREATE DOMAIN code AS varchar(2);
    CREATE TABLE parts (id int, item int REFERENCES items, code code, data jsonb, gone bool); CREATE UNIQUE INDEX ON parts (lower(code)) WHERE NOT gone`);
  const update = (set, code) => refused('update_rows', { table: 'items', filter: where('id', 1), set }, code);
  const insert = (table, rows, code) => refused('insert_rows', { table, rows }, code);
  await update({ name: 'much too long' }, 'ROW_VALUE_TYPE_INVALID');
  await update({ doubled: 1 }, 'ROW_COLUMN_NOT_WRITABLE');
  await update({ Name: 'x' }, 'ROW_COLUMN_UNKNOWN');
  assert.equal((await update({ price: 1.005 }, 'ROW_VALUE_TYPE_INVALID')).variant, 'would_be_rounded');
  for (const [set, variant] of [[{ name: null }, 'not_null'], [{ price: -1 }, 'check'], [{ name: 'b' }, 'unique']]) {
    assert.equal((await update(set, 'ROW_CONSTRAINT_VIOLATION')).variant, variant);
  }
  assert.equal((await insert('parts', [{ item: 9 }], 'ROW_CONSTRAINT_VIOLATION')).variant, 'foreign_key');
  assert.equal((await insert('parts', [{ code: 'a', gone: false }, { code: 'A', gone: false }], 'ROW_CONSTRAINT_VIOLATION')).variant, 'unique');
  assert.equal((await insert('items', [{ name: 'x' }, {}], 'ROW_CONSTRAINT_VIOLATION')).variant, 'not_null');
  assertHas((await insert('parts', [{ code: 'ok' }, { code: 'long' }], 'ROW_VALUE_TYPE_INVALID')).details, { field: 'rows.1.*', column: 'code' });
  await insert('parts', [{ data: { $json: '{' } }], 'ROW_VALUE_TYPE_INVALID');
  await insert('v', [{ name: 'x' }], 'ROW_TARGET_UNSUPPORTED');
  await insert('nothing', [{}], 'ROW_TARGET_NOT_FOUND');
  await refused('delete_rows', { schema: 'pg_catalog', table: 'pg_am', all_rows: true }, 'ROW_TARGET_UNSUPPORTED');
  await roundTrip('insert_rows', { table: 'parts', rows: [{ code: 'a', gone: true }, { code: 'A', gone: false, item: 1 }] });
  await roundTrip('update_rows', { table: 'items', all_rows: true, set: { price: 1.005 }, allow_rounding: true });
});

test('the confirmed call does what was proposed, or proposes again', async () => {
  await run('CREATE TABLE parts (id int PRIMARY KEY, item int REFERENCES items ON DELETE CASCADE)');
  const cheap = { table: 'items', filter: { must: [{ key: 'price', range: { lt: 3 } }] } };
  const cases = [
    ['update_rows', 'UPDATE items SET price = 4 - price WHERE id IN (1, 3)', true],
    ['update_rows', "UPDATE items SET note = 'theirs' || random() WHERE id = 2", true],
    ['update_rows', 'UPDATE items SET note = other.note FROM items AS other WHERE items.id + other.id = 3', true],
    ['update_rows', "UPDATE items SET name = name || 'x' WHERE id = 2", false],
    ['delete_rows', 'INSERT INTO parts SELECT count(*), 2 FROM parts', true],
  ];
  for (const [tool, statement, outdates] of cases) {
    for (const racing of [false, true]) {
      await run('UPDATE items SET price = id, note = id');
      const { confirm } = await propose(tool, tool === 'update_rows' ? { ...cheap, set: { note: 'ours' } } : cheap);
      const rival = await connect(home.url);
      await rival.query(`BEGIN; ${statement}; ${racing ? '' : 'COMMIT'}`);
      const answer = confirm();
      if (racing) await until('the write waits', () => countWaiting(home.url));
      await rival.query('COMMIT');
      await rival.end();
      const result = await answer;
      assert.equal(result.status, outdates ? 'action_required' : undefined, statement);
      if (!outdates) await undo(result);
      assert.deepEqual(await run("SELECT count(*)::int FROM items WHERE note IS DISTINCT FROM 'ours'"), [{ count: 3 }]);
    }
  }
});

test('cascades of every kind are counted, and put back', async () => {
  await run(`
    CREATE TABLE a (id int PRIMARY KEY, up int REFERENCES a ON DELETE CASCADE ON UPDATE CASCADE, best int);
    CREATE TABLE b (a int REFERENCES a ON DELETE CASCADE ON UPDATE CASCADE, n int, PRIMARY KEY (a, n));
    CREATE TABLE c (id int PRIMARY KEY, a int, n int, owner int REFERENCES a ON DELETE CASCADE ON UPDATE SET NULL,
      FOREIGN KEY (a, n) REFERENCES b ON DELETE SET NULL (n) ON UPDATE CASCADE);
    CREATE TABLE loose (made_by int DEFAULT 9 REFERENCES a ON DELETE SET DEFAULT ON UPDATE CASCADE, seen_by int REFERENCES a ON DELETE SET NULL ON UPDATE CASCADE);
    INSERT INTO a VALUES (9), (1); INSERT INTO a SELECT i, CASE i WHEN 10 THEN 1 ELSE i - 1 END FROM generate_series(10, 1500) i;
    UPDATE a SET up = 1500 WHERE id = 1;
    INSERT INTO b VALUES (1, 1), (1, 2), (10, 1), (9, 1);
    INSERT INTO c VALUES (1, 1, 1, 1), (2, 1, 2, 9), (3, 9, 1, 10);
    INSERT INTO loose VALUES (1, 1), (1, 1), (9, 1), (9, NULL);
    ALTER TABLE a ADD FOREIGN KEY (best) REFERENCES c ON DELETE SET NULL; UPDATE a SET best = 1 WHERE id IN (1, 9)`);
  const moved = await roundTrip('update_rows', { table: 'a', filter: where('id', 1), set: { id: 2 } }, 'UPDATE a SET id = 2 WHERE id = 1');
  assert.deepEqual(cascadesOf(moved), ['a update 1', 'b update 2', 'c set_null 1', 'loose update 2', 'loose update 3', 'c update 2']);
  const gone = await roundTrip('delete_rows', { table: 'a', filter: where('id', 2) }, 'DELETE FROM a WHERE id = 2');
  assert.deepEqual(cascadesOf(gone).sort(), ['a delete 1491', 'b delete 3', 'c delete 1', 'c set_null 2', 'loose set_default 2', 'loose set_null 3']);
  assert.match(gone.summary, /"b_a_fkey" will delete 3 rows of "public"."b"/);
});

test("names that are those of the generated SQL's own", async () => {
  for (const name of ['cells', 'layer', 'child', 'parent', 'own', 'present', 'wanted', 'reached', 'a "b" %I']) {
    const quoted = `"${name.replaceAll('"', '""')}"`;
    await run(`CREATE TABLE ${quoted} (${quoted} int PRIMARY KEY, part int REFERENCES ${quoted} ON DELETE CASCADE ON UPDATE CASCADE, term0 int UNIQUE);
      INSERT INTO ${quoted} VALUES (1, NULL), (2, 1)`);
    const changes = [{ action: 'update', filter: where(name, 1), set: { [name]: 3, term0: 1 } }, { action: 'delete', filter: where(name, 3) }];
    await roundTrip('apply_changes', { changes: changes.map((change) => ({ ...change, table: name })) });
  }
  await run('CREATE TABLE bare ()');
  await refused('insert_rows', { table: 'bare', rows: [{}] }, 'ROW_TARGET_UNSUPPORTED');
});

test('keys that are generated, or of a type that has no plain equality', async () => {
  await run(`CREATE DOMAIN cents AS numeric NOT NULL; CREATE TYPE size AS ENUM ('s', 'm'); CREATE DOMAIN fit AS size;
    CREATE TABLE made (n int, v cents, id int GENERATED ALWAYS AS (n * 2) STORED PRIMARY KEY); INSERT INTO made VALUES (1, 1.0);
    CREATE TABLE odd (fit fit, tags int[], v cents, PRIMARY KEY (fit, tags)); INSERT INTO odd VALUES ('s', '{1}', 1.0)`);
  assertHas((await roundTrip('update_rows', { table: 'made', all_rows: true, set: { n: 2, v: '1.00' } })).preview.after[0], { id: 4 });
  await roundTrip('delete_rows', { table: 'made', all_rows: true });
  await roundTrip('update_rows', { table: 'odd', all_rows: true, set: { fit: 'm', tags: [2] } });
  const scaled = await make('update_rows', { table: 'odd', all_rows: true, set: { v: '2.0' } });
  await run('UPDATE odd SET v = 2.00');
  assert.deepEqual((await conflict(scaled)).details.rows, [{ fit: 's', tags: [1] }]);
});

test('a foreign key compares as its columns do', async () => {
  await run(`
    CREATE COLLATION folded (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
    CREATE TYPE mood AS ENUM ('x', 'y');
    CREATE TABLE p (name text COLLATE folded, n numeric, pad char(3), mood mood, PRIMARY KEY (name, n, pad, mood));
    CREATE TABLE q (name varchar COLLATE folded, n int, pad varchar, mood mood, FOREIGN KEY (name, n, pad, mood) REFERENCES p ON DELETE CASCADE);
    INSERT INTO p VALUES ('Ann', 1.0, 'a', 'x'); INSERT INTO q VALUES ('ANN', 1, 'a ', 'x'), (NULL, 1, 'a', 'x')`);
  assert.deepEqual(cascadesOf(await roundTrip('delete_rows', { table: 'p', all_rows: true })), ['q delete 1']);
});

test('a refusal is in the preview, and a batch sees its earlier steps', async () => {
  await run(`CREATE TABLE lines (id serial PRIMARY KEY, item int NOT NULL REFERENCES items, later int REFERENCES items INITIALLY DEFERRED);
    INSERT INTO lines (item) VALUES (1), (1), (2)`);
  const item = { action: 'delete', table: 'items', filter: where('id', 1) };
  const { preview, summary, confirmed } = await propose('delete_rows', { table: 'items', filter: item.filter });
  assertHas(preview.refused_by[0], { table: 'lines', constraint: 'lines_item_fkey', count: 2 });
  assert.match(summary, /will refuse this.*apply_changes/);
  assert.deepEqual(preview.undo, { available: false, reason: 'the foreign key "lines_item_fkey" will refuse the change' });
  assert.match((await peer.refused('delete_rows', confirmed, 'ROW_CONSTRAINT_VIOLATION')).hint, /Nothing was written.*apply_changes/);

  const both = await roundTrip('apply_changes', { changes: [{ action: 'delete', table_name: 'lines', filter: where('item', 1) }, item] });
  assert.deepEqual(both.preview.changes.map((step) => [step.row_count, step.refused_by]), [[2, []], [1, []]]);
  const changes = [
    { action: 'update', table: 'lines', filter: where('item', 1), values: { item: 3, later: 50 } },
    item,
    { action: 'insert', table: 'items', rows: [{ id: 1, name: 'a', price: 9 }, { id: 50, name: 'z' }, { name: 'y' }] },
    { action: 'update', table: 'items', filter: where('name', ['a', 'b', 'y']), set: { note: 'seen' } },
    { action: 'update', table: 'items', filter: where('note', 'seen'), set: { price: 0 } },
    { action: 'delete', table: 'items', filter: where('name', 'y') },
  ];
  const many = await roundTrip('apply_changes', { changes });
  assert.deepEqual(many.changes.map((step) => step.row_count), [2, 1, 3, 3, 3, 1]);
  assertHas(many.preview.changes[4].before[0], { note: 'seen' });
  const error = await refused('apply_changes', { changes: changes.slice(0, 2) }, 'ROW_CONSTRAINT_VIOLATION');
  assertHas(error.details, { field: 'changes.0', constraint: 'lines_later_fkey' });

  await run('ALTER TABLE lines ADD EXCLUDE (later WITH =)');
  const before = await dump();
  const failing = await propose('apply_changes', { changes: [changes[3], { ...changes[0], values: { later: 2 } }] });
  await peer.refused('apply_changes', failing.confirmed, 'ROW_CONSTRAINT_VIOLATION');
  assert.deepEqual(await dump(), before);
});

test('every value comes back exactly, whatever the settings have become', async () => {
  const values = {
    float8: ["'-0'", "'NaN'", '0.1::float8 + 0.2'], real: ["'1e-45'"], numeric: ['1.500', "'Infinity'"], json: [`'{"a":  1, "a": 2}'`, "'null'"],
    jsonb: ["'null'", `'"x"'`], 'int[]': ["'[0:1][2:2]={{1},{NULL}}'", "'{}'"], 'text[]': [`'{"NULL",NULL,"a\\"b"}'`], pair: ['ROW(NULL, NULL)', `ROW(1, '(")\\')`],
    tstzrange: ["'[2020-01-01,)'", "'empty'"], bytea: ["'\\x00ff'", "''"], money: ['-1.5'], interval: ["'-1 mon +2 days -3 sec'"], date: ["'0044-03-15 BC'", "'infinity'"],
    timestamptz: ["'1800-01-01 00:00Z'"], timetz: ["'01:00+03'"], text: ["''", `E'a\\n(,)"\\\\ '`], 'char(3)': ["'a'"], bpchar: ["'a  '"], '"char"': ["''"], 'bit(3)': ["'101'"],
    xml: [`'<?xml version="1.0"?><a/>'`], inet: ["'10.0.0.1'"], box: ["'(1,1),(0,0)'"], 'box[]': ["'{(1,1),(0,0);(2,2),(0,0)}'"], tsvector: ["'a:1'"], regclass: ["'items'", "'-'"], mood: ["'x'"], small: ['1'],
  };
  const types = Object.keys(values);
  await run(`CREATE TYPE pair AS (a int, b text); CREATE TYPE mood AS ENUM ('x'); CREATE DOMAIN small AS int CHECK (VALUE < 9);
    CREATE TABLE keyless (${types.map((type, i) => `c${i} ${type}`)});
    INSERT INTO keyless VALUES ${[0, 0, 1, 2].map((row) => `(${types.map((type) => values[type][row] ?? 'NULL')})`)};
    CREATE TABLE keyed (LIKE keyless, id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY); INSERT INTO keyed SELECT * FROM keyless`);
  const before = await dump();
  const xml = () => run(`SELECT c${types.indexOf('xml')}::text FROM keyed WHERE id = 1`);
  const declared = await xml();
  const set = Object.fromEntries(types.map((type, i) => [`c${i}`, null]));
  const changes = [];
  for (const table of ['keyless', 'keyed']) {
    changes.push(await make('update_rows', { table, all_rows: true, set: { c0: 1 } }));
    changes.push(await make('update_rows', { table, all_rows: true, set }));
    changes.push(await make('delete_rows', { table, all_rows: true }));
  }
  await run("ALTER ROLE CURRENT_USER SET TimeZone = 'Asia/Kathmandu'; ALTER ROLE CURRENT_USER SET DateStyle = 'SQL, DMY'; ALTER ROLE CURRENT_USER SET array_nulls = off; ALTER ROLE CURRENT_USER SET search_path = ''");
  const later = await home.serve();
  for (const change of changes.reverse()) await changesOn(later.inProject(), home.url).undo(change);
  await later.stop();
  await run('ALTER ROLE CURRENT_USER RESET ALL');
  assert.deepEqual([await dump(), await xml()], [before, declared]);
  await roundTrip('delete_rows', { table: 'keyless', all_rows: true });
  await roundTrip('delete_rows', { table: 'keyed', all_rows: true });
});

test('partitions and inheritance children', async () => {
  await run(`
    CREATE TABLE p (id int PRIMARY KEY, v text) PARTITION BY RANGE (id);
    CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (0) TO (10);
    CREATE TABLE p2 (v text, id int NOT NULL); ALTER TABLE p ATTACH PARTITION p2 DEFAULT;
    CREATE TABLE r (p int REFERENCES p ON DELETE CASCADE ON UPDATE CASCADE, n int) PARTITION BY LIST (n);
    CREATE TABLE r1 PARTITION OF r FOR VALUES IN (1); CREATE TABLE r2 PARTITION OF r DEFAULT;
    INSERT INTO p VALUES (1, 'a'), (11, 'b'); INSERT INTO r VALUES (1, 1), (1, 2), (11, 1);
    CREATE TABLE base (id int PRIMARY KEY, v text); CREATE TABLE heir (extra text) INHERITS (base);
    INSERT INTO base VALUES (1, 'base'); INSERT INTO heir VALUES (1, 'heir', 'kept')`);
  assert.deepEqual(cascadesOf(await roundTrip('update_rows', { table: 'p', filter: where('id', 1), set: { id: 12 } })), ['r update 2']);
  assert.deepEqual(cascadesOf(await roundTrip('delete_rows', { table: 'p2', all_rows: true })), ['r delete 1']);
  await roundTrip('delete_rows', { table: 'p', all_rows: true });
  await roundTrip('update_rows', { table: 'r', all_rows: true, set: { n: 1 } });
  await roundTrip('insert_rows', { table: 'p', rows: [{ id: 2 }, { id: 20 }] });
  await roundTrip('insert_rows', { table: 'base', rows: [{ id: 2 }] });
  assert.equal((await roundTrip('update_rows', { table: 'base', filter: where('id', 1), set: { v: 'x' } })).preview.after[1].v, 'x');
  await roundTrip('delete_rows', { table: 'base', all_rows: true }, 'DELETE FROM base');
});

test('a move between partitions is refused if a foreign key would take it for a delete', async () => {
  await run(`
    CREATE TABLE shelf (id int PRIMARY KEY);
    CREATE TABLE book (id int, shelf int REFERENCES shelf ON UPDATE CASCADE ON DELETE SET NULL, title text) PARTITION BY LIST (shelf);
    CREATE TABLE near PARTITION OF book (PRIMARY KEY (id)) FOR VALUES IN (1); CREATE TABLE far PARTITION OF book DEFAULT;
    CREATE TABLE loan (book int REFERENCES near ON DELETE CASCADE);
    INSERT INTO shelf VALUES (1); INSERT INTO book VALUES (1, 1); INSERT INTO loan VALUES (1)`);
  for (const [tool, table, set] of [['update_rows', 'book', { shelf: null }], ['update_rows', 'shelf', { id: 2 }], ['delete_rows', 'shelf']]) {
    assert.match((await refused(tool, { table, all_rows: true, set }, 'ROW_TARGET_UNSUPPORTED')).message, /"book" may move.*loan_book_fkey/);
  }
  await roundTrip('update_rows', { table: 'book', all_rows: true, set: { title: 'Emma' } });
});

test('an undo refuses, and names the rows, if they are not as the change left them', async () => {
  await run('CREATE TABLE parts (id int PRIMARY KEY, item int REFERENCES items ON DELETE CASCADE); INSERT INTO parts VALUES (1, 3)');
  const updated = await make('update_rows', { table: 'items', all_rows: true, set: { price: 5 } });
  const noted = await make('update_rows', { table: 'items', filter: where('id', 2), set: { note: 'later' } });
  const changed = await conflict(updated);
  assertHas(changed, { variant: 'rows_changed', details: { table: 'items', row_count: 1, rows: [{ id: 2 }] } });
  assert.match(changed.message, /{"id":2}/);
  await undo(noted);
  await run('ALTER TABLE items ADD extra int DEFAULT 1; ALTER TABLE items RENAME note TO remark');
  await run('VACUUM FULL items');
  const { confirmed } = await propose('undo_change', { change_id: updated.change_id });
  await run('UPDATE items SET price = 6 WHERE id = 1');
  await peer.refused('undo_change', confirmed, 'CHANGE_CONFLICT');
  await run('UPDATE items SET price = 5 WHERE id = 1');
  await undo(updated);
  assert.deepEqual(await run('SELECT sum(price) FROM items'), [{ sum: '6.00' }]);
  await run('CREATE TABLE counters AS SELECT 0::bigint AS n');
  const counted = await make('update_rows', { table: 'counters', all_rows: true, set: { n: 1 } });
  await run('UPDATE counters SET n = 2 ^ 32');
  assertHas((await conflict(counted)).details, { rows: [{ n: '0' }] });
  assert.equal((await refused('undo_change', { change_id: updated.change_id }, 'CHANGE_NOT_UNDOABLE')).variant, 'already_undone');
  await refused('undo_change', { change_id: 'chg_none' }, 'CHANGE_NOT_FOUND');

  const deleted = await make('delete_rows', { table: 'items', filter: where('id', 1) });
  const inserted = await make('insert_rows', { table: 'items', rows: [{ name: 'a' }] });
  assertHas(await conflict(deleted), { variant: 'key_taken', details: { rows: [{ id: 1 }] } });
  await run("ALTER TABLE items ADD later text; UPDATE items SET later = 'would be lost'");
  assertHas(await conflict(inserted), { variant: 'rows_changed', details: { rows: [{ id: 4 }] } });
  await run("UPDATE items SET later = NULL; ALTER TABLE items ADD balance int[] NOT NULL DEFAULT '{0}', ADD at timestamptz DEFAULT now(); UPDATE items SET balance = '{5}'");
  assert.equal((await conflict(inserted)).variant, 'rows_changed');
  await run('UPDATE items SET balance = DEFAULT; INSERT INTO parts VALUES (2, 4)');
  assertHas(await conflict(inserted), { variant: 'referred_to', details: { table: 'parts', rows: [{ id: 2 }] } });
  const orphaned = await make('delete_rows', { table: 'parts', all_rows: true });
  await run('DELETE FROM items WHERE id = 3');
  assertHas(await conflict(orphaned), { variant: 'parent_missing', details: { rows: [{ id: 1 }] } });

  for (const [statement, variant] of [['ALTER TABLE parts ALTER id TYPE bigint', 'column_changed'], ['DROP TABLE parts; CREATE TABLE parts (id int, item int)', 'table_changed']]) {
    await run(statement);
    assert.equal((await refused('undo_change', { change_id: orphaned.change_id }, 'CHANGE_NOT_UNDOABLE')).variant, variant);
  }
});

test('triggers: their work is named, and what they replace is reported', async () => {
  await run(`
    ALTER TABLE items ADD version int DEFAULT 0; CREATE TABLE lines (id serial PRIMARY KEY, item int REFERENCES items);
    CREATE FUNCTION bump() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.version = OLD.version + 1; RETURN NEW; END $$;
    CREATE TRIGGER bump BEFORE UPDATE ON items FOR EACH ROW EXECUTE FUNCTION bump();
    CREATE FUNCTION total() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      UPDATE items SET price = (SELECT count(*) FROM lines WHERE item = items.id) WHERE id IN (NEW.item, OLD.item); RETURN NULL; END $$;
    CREATE TRIGGER total AFTER INSERT OR DELETE ON lines FOR EACH ROW EXECUTE FUNCTION total()`);
  const first = await make('update_rows', { table: 'items', filter: where('id', 1), set: { note: 'first' } });
  const second = await make('update_rows', { table: 'items', filter: where('id', 1), set: { note: 'second' } });
  assert.match(first.summary, /the trigger "bump".*cannot be undone/);
  const undone = await undo(second);
  assert.match(undone.summary, /"bump".*may replace restored values/);
  assert.deepEqual(undone.altered, [{ schema: 'public', table: 'items', columns: ['version'], count: 1 }]);
  await undo(first);
  assert.deepEqual(await run('SELECT note FROM items WHERE id = 1'), [{ note: null }]);

  await roundTrip('apply_changes', {
    changes: [
      { action: 'insert', table: 'items', rows: [{ id: 10, name: 'new' }] },
      { action: 'insert', table: 'lines', rows: [{ item: 10 }, { item: 10 }] },
    ],
  });

  await run(`DROP TRIGGER bump ON items; CREATE TABLE plain (id int PRIMARY KEY, v int); INSERT INTO plain VALUES (1, 1), (2, 2);
    CREATE TRIGGER spare BEFORE UPDATE ON plain FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
    CREATE FUNCTION skip() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN CASE OLD.id WHEN 1 THEN OLD END; END $$;
    CREATE TRIGGER skip BEFORE DELETE ON plain FOR EACH ROW EXECUTE FUNCTION skip()`);
  await roundTrip('update_rows', { table: 'plain', all_rows: true, set: { v: 2 } });
  assertHas(await make('delete_rows', { table: 'plain', all_rows: true }), { row_count: 1, undo: { available: false } });
  assert.deepEqual(await run('SELECT id FROM plain'), [{ id: 2 }]);

  await run('CREATE RULE keep AS ON DELETE TO lines DO INSTEAD NOTHING; CREATE RULE tell AS ON INSERT TO lines DO ALSO NOTIFY lines');
  await refused('delete_rows', { table: 'lines', all_rows: true }, 'ROW_TARGET_UNSUPPORTED');
  assert.match((await make('insert_rows', { table: 'lines', rows: [{}] })).undo.reason, /has rules/);
});

const trigger = (name, when, body) => `CREATE FUNCTION ${name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN ${body}; END $$;
  CREATE TRIGGER ${name} ${when} FOR EACH ROW EXECUTE FUNCTION ${name}();`;

test('a trigger may route or keep rows, and the result says what was written', async () => {
  await run(`CREATE TABLE log (id int); CREATE TABLE log_1 () INHERITS (log);
    ${trigger('route', 'BEFORE INSERT ON log', 'INSERT INTO log_1 VALUES (NEW.id); RETURN NULL')}
    CREATE TABLE notes (id int PRIMARY KEY, item int REFERENCES items ON DELETE CASCADE, gone bool); INSERT INTO notes VALUES (1, 1), (2, 2);
    ${trigger('soften', 'BEFORE DELETE ON notes', 'UPDATE notes SET gone = true, item = NULL WHERE id = OLD.id; RETURN NULL')}`);
  const routed = await make('insert_rows', { table: 'log', rows: [{ id: 1 }, { id: 2 }] });
  assert.match(routed.summary, /unless a trigger on "public"."log" skips rows/);
  assertHas(routed, { row_count: 2, written: [{ table: '"public"."log"', inserted: 2, changed: 0 }], undo: { available: false } });
  assert.equal((await run('TABLE log_1')).length, 2);

  const softened = await make('delete_rows', { table: 'notes', filter: where('id', 1) });
  assertHas(softened, { row_count: 0, written: [{ table: '"public"."notes"', inserted: 0, changed: 1 }] });
  assert.match((await refused('undo_change', { change_id: softened.change_id }, 'CHANGE_NOT_UNDOABLE')).message, /skipped or redirected 1 row/);
  assertHas(await make('delete_rows', { table: 'items', filter: where('id', 2) }), { row_count: 1, cascades: [], undo: { available: false } });
  assert.deepEqual(await run('SELECT gone FROM notes'), [{ gone: true }, { gone: true }]);

  await run(`CREATE TABLE tags (item int REFERENCES items); INSERT INTO tags VALUES (3); ${trigger('sweep', 'BEFORE DELETE ON items', 'DELETE FROM tags; RETURN OLD')}`);
  const swept = await make('delete_rows', { table: 'items', filter: where('id', 3) });
  assert.deepEqual([swept.preview.refused_by[0].may_be_averted, swept.preview.undo.available, swept.undo.available], [true, false, true]);

  const added = await make('insert_rows', { table: 'notes', rows: [{ id: 3 }] });
  assert.match(added.preview.undo.unless, /refuses the undo/);
  assert.equal((await peer.refused('undo_change', (await propose('undo_change', { change_id: added.change_id })).confirmed, 'CHANGE_NOT_UNDOABLE')).variant, 'trigger');
});

test('an undo puts right what triggers stamp, count and add', async () => {
  await run(`CREATE TABLE profiles (item int PRIMARY KEY REFERENCES items ON DELETE CASCADE, name text, n int DEFAULT 0);
    CREATE TABLE posts (id int PRIMARY KEY, item int REFERENCES profiles ON DELETE CASCADE, at timestamptz);
    ${trigger('greet', 'AFTER INSERT ON items', 'INSERT INTO profiles VALUES (NEW.id); RETURN NULL')}
    ${trigger('stamp', 'BEFORE INSERT ON posts', 'NEW.at = clock_timestamp(); RETURN NEW')}
    ${trigger('tally', 'AFTER INSERT ON posts', 'UPDATE profiles SET n = n + 1 WHERE item = NEW.item; RETURN NULL')}
    INSERT INTO profiles VALUES (1, 'Ann'), (2, 'Ben'); INSERT INTO posts VALUES (1, 1), (2, 1)`);
  await roundTrip('insert_rows', { table: 'items', rows: [{ name: 'new' }] });
  const deleted = await roundTrip('delete_rows', { table: 'items', all_rows: true });
  assert.match(deleted.summary, /An undo would set off the trigger "greet"/);

  await run(trigger('restamp', 'BEFORE UPDATE ON posts', 'NEW.at = now(); NEW.item = NULL; RETURN NEW'));
  const restamped = await undo(await make('delete_rows', { table: 'posts', filter: where('id', 1) }));
  assert.deepEqual(restamped.altered[0].columns, ['at']);

  await run(trigger('recount', 'AFTER UPDATE OF name ON profiles', 'UPDATE profiles SET n = n + 1 WHERE item = NEW.item; RETURN NULL'));
  const renamed = await make('update_rows', { table: 'profiles', filter: where('item', 2), set: { name: 'Bo' } });
  assert.deepEqual((await undo(renamed)).altered, [{ schema: 'public', table: 'profiles', columns: ['n'], count: 1 }]);
});

test('no undo is promised of a row that breaks a NOT VALID constraint', async () => {
  await run(`CREATE DOMAIN small AS int; CREATE TABLE old (id int PRIMARY KEY, n int, item int, sizes small[]);
    INSERT INTO old VALUES (1, -1, 1, NULL), (2, 1, 99, NULL), (3, 1, 1, '{99}'), (4, 1, 1, '{1}');
    ALTER TABLE old ADD CONSTRAINT n CHECK (n > 0) NOT VALID, ADD CONSTRAINT item FOREIGN KEY (item) REFERENCES items ON DELETE CASCADE NOT VALID;
    ALTER DOMAIN small ADD CONSTRAINT sizes CHECK (VALUE < 9) NOT VALID`);
  await roundTrip('delete_rows', { table: 'old', filter: where('id', 4) });
  await roundTrip('update_rows', { table: 'old', filter: where('id', [2, 3]), set: { n: 2 } });
  assert.equal((await propose('delete_rows', { table: 'items', filter: where('id', 1) })).preview.undo.available, false);
  for (const [id, column] of [[1, 'n'], [2, 'item'], [3, 'sizes']]) {
    const change = await make('update_rows', { table: 'old', filter: where('id', id), set: { [column]: null } });
    for (const { reason } of [change.preview.undo, change.undo]) assert.match(reason, new RegExp(`NOT VALID constraint "${column}"`));
  }
});

test('what commits while the call waits is noticed: a new foreign key, or other rows for a later step', async () => {
  await run('CREATE TABLE parts AS SELECT 1 AS item');
  const changes = [{ action: 'insert', table: 'items', rows: [{ name: 'new' }] }, { action: 'delete', table: 'items', filter: where('price', 1) }];
  const cases = [
    ['delete_rows', { table: 'items', filter: where('id', 1) }, 'ALTER TABLE parts ADD FOREIGN KEY (item) REFERENCES items ON DELETE CASCADE'],
    ['apply_changes', { changes }, 'LOCK items IN SHARE MODE; UPDATE items SET price = 3 - price WHERE id < 3'],
  ];
  for (const [tool, args, statement] of cases) {
    const { confirm } = await propose(tool, args);
    const rival = await connect(home.url);
    await rival.query(`BEGIN; ${statement}`);
    const answer = confirm();
    await until('the write waits', () => countWaiting(home.url));
    await rival.query('COMMIT');
    await rival.end();
    assert.equal((await answer).status, 'action_required', statement);
    assert.equal((await run('DELETE FROM parts RETURNING item')).length, tool === 'delete_rows' ? 1 : 0);
  }
});

test('above the stated rows or bytes, the proposal says that there will be no undo', async () => {
  await run("CREATE TABLE big AS SELECT id, CASE WHEN id < 4 THEN repeat('x', 200000) END AS v FROM generate_series(1, 3001) id");
  for (const [args, reason] of [[{ filter: where('id', [1, 2]) }, /more than 300,000 bytes/], [{ all_rows: true }, /more than 3,000 rows/]]) {
    await run('INSERT INTO big (id) VALUES (0), (0)');
    const change = await make('delete_rows', { table: 'big', ...args });
    assert.match(change.summary, /There will be no undo/);
    for (const text of [change.preview.undo.reason, change.undo.reason]) assert.match(text, reason);
    assert.match((await refused('undo_change', { change_id: change.change_id }, 'CHANGE_NOT_UNDOABLE')).message, reason);
  }
  assert.deepEqual(await run('TABLE big'), []);
  await run('INSERT INTO big SELECT generate_series(1, 4001)');
  await refused('delete_rows', { table: 'big', all_rows: true }, 'ROW_WRITE_REQUEST_TOO_LARGE');
});

test('a key makes a change once, and the history has it', async () => {
  const { call, confirm } = await propose('insert_rows', { table: 'items', rows: [{ name: 'once' }] });
  const results = await Promise.all(range(5).map(confirm));
  for (const result of [...results, await peer.call('insert_rows', call)]) assert.deepEqual(result, results[0]);
  assert.equal((await run('TABLE items')).length, 4);
  await peer.refused('insert_rows', { ...call, rows: [{ name: 'twice' }] }, 'IDEMPOTENCY_CONFLICT');

  const { change_id } = results[0];
  const [listed] = (await peer.call('list_changes', { limit: 1 })).changes;
  assertHas(listed, { change_id, tool: 'insert_rows', status: 'applied', row_count: 1, undo: { available: true } });
  assertHas(listed.changes[0], { action: 'insert', table: 'items' });
  assert.equal(Date.parse(listed.undo.until), Date.parse(results[0].undo.until));

  const rivals = await Promise.all([{ change_id }, keyed({ change_id })].map(async (args) => ({ ...args, confirmation: (await peer.call('undo_change', args)).confirmation })));
  const outcomes = await Promise.all(rivals.map((args) => peer.attempt('undo_change', args)));
  assert.equal(outcomes.filter((outcome) => !outcome.isError).length, 1);
  await make('update_rows', { table: 'items', all_rows: true, set: { note: 'x' } });
  const pages = await peer.pages('list_changes', { limit: 1 });
  const all = pages.flatMap((page) => page.changes);
  assertHas(all[1], { change_id, status: 'undone', undo: { available: false } });
  assert.equal(new Set(all.map((change) => change.change_id)).size, pages.length);
  assert.deepEqual(await run("SELECT FROM pg_namespace WHERE nspname LIKE 'howdah%'"), []);
});
