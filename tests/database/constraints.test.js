// validate_row_write agrees with the write under every kind of constraint, or says that it cannot tell.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { Home } from '../support/home.js';
import { upsertOf } from '../support/peers.js';

const home = Home.ready();
await home.sql(`
  CREATE SCHEMA ext; CREATE EXTENSION citext SCHEMA ext; CREATE EXTENSION btree_gist SCHEMA ext;
  CREATE TABLE pairs (a int, b int, PRIMARY KEY (a, b)); INSERT INTO pairs VALUES (1, 1);
  CREATE TABLE more_pairs () INHERITS (pairs); INSERT INTO more_pairs VALUES (2, 2);
  CREATE TABLE words (word ext.citext PRIMARY KEY); INSERT INTO words VALUES ('Ann');
  CREATE FUNCTION mend() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.a := abs(coalesce(NEW.a, 1)); RETURN NEW; END $$`);
const server = await home.serve();
after(() => server.stop());
const peer = server.inProject();

// The columns beside the key, SQL to follow, and rows with the variant of their refusal. A verdict
// that begins with ? is one that validation must leave open, naming what follows the colon.
const cases = {
  'NOT ENFORCED': ['a int CHECK (a > 0) NOT ENFORCED, b int, FOREIGN KEY (a, b) REFERENCES pairs NOT ENFORCED', '', [{ a: -1, b: 9 }, 'ok']],
  'NOT VALID': [
    'a int, b int, c int, d int', `INSERT INTO t VALUES (1, 9, 9, 1, 1), (2, 1, 1, -1, 1), (3, 1, 1, 1, NULL);
      ALTER TABLE t ADD FOREIGN KEY (a, b) REFERENCES pairs NOT VALID, ADD CHECK (c > 0) NOT VALID, ADD NOT NULL d NOT VALID`,
    [{ id: 1, c: 2 }, 'ok'], [{ id: 1, a: 9 }, 'ok'], [{ id: 1, a: 8 }, 'foreign_key'], [{ id: 2, d: 2 }, 'check'],
    [{ id: 3, c: 2 }, 'not_null'], [{ c: 1 }, 'not_null'], [{ id: 3, d: 1 }, 'ok'],
  ],
  'WITHOUT OVERLAPS': [
    'a int, during int4range, UNIQUE (a, during WITHOUT OVERLAPS)', "INSERT INTO t VALUES (1, 1, '[1,5)')",
    [{ a: 1, during: '[4,9)' }, 'exclusion'], [{ a: 1, during: 'empty' }, 'check'], [{ a: 1, during: '[5,9)' }, 'ok'], [{ id: 1, during: '[0,5)' }, 'ok'],
  ],
  PERIOD: [
    'a int, during int4range', `CREATE TABLE terms (a int, during int4range, PRIMARY KEY (a, during WITHOUT OVERLAPS));
      INSERT INTO terms VALUES (1, '[1,5)'), (1, '[5,9)'); ALTER TABLE t ADD FOREIGN KEY (a, PERIOD during) REFERENCES terms`,
    [{ a: 1, during: '[3,7)' }, 'ok'], [{ a: 1, during: '[3,12)' }, 'foreign_key'], [{ a: 2, during: '[3,4)' }, 'foreign_key'],
  ],
  'NULLS NOT DISTINCT': ['a int UNIQUE NULLS NOT DISTINCT, b int UNIQUE', 'INSERT INTO t VALUES (1)', [{ b: 1 }, 'unique'], [{ a: 1 }, 'ok']],
  DEFERRABLE: ['a int UNIQUE INITIALLY DEFERRED', 'INSERT INTO t VALUES (1, 1)', [{ a: 1 }, 'unique'], [{ a: 2 }, 'ok']],
  'MATCH FULL': [
    'a int, b int, FOREIGN KEY (a, b) REFERENCES pairs MATCH FULL', '',
    [{ a: 1 }, 'foreign_key'], [{ a: 2, b: 2 }, 'foreign_key'], [{ a: null }, 'ok'], [{ a: 1, b: 1 }, 'ok'],
  ],
  'NO INHERIT': [
    'a int UNIQUE CHECK (a > 0) NO INHERIT', 'CREATE TABLE heir () INHERITS (t); INSERT INTO heir VALUES (1, 1)',
    [{ a: 1 }, 'ok'], [{ a: -1 }, 'check'],
  ],
  'generated columns': [
    'a int, half int GENERATED ALWAYS AS (nullif(a / 2, 0)) VIRTUAL NOT NULL CHECK (half < 9), tens int GENERATED ALWAYS AS (a / 10) STORED UNIQUE', 'INSERT INTO t VALUES (1, 2)',
    [{ a: 1 }, 'not_null'], [{ a: 20 }, 'check'], [{ a: 4 }, 'unique'], [{ id: 1, a: 1 }, 'not_null'], [{ a: 12 }, 'ok'],
  ],
  'a default that is NULL': ["a text NOT NULL DEFAULT current_setting('app.tenant', true)", '', [{}, 'not_null']],
  "a type's own equality": [
    'a ext.citext UNIQUE, b ext.citext REFERENCES words', "INSERT INTO t VALUES (1, 'Ann')",
    [{ a: 'ANN' }, 'unique'], [{ b: 'ANN' }, 'ok'],
  ],
  collations: [
    `a text COLLATE "und-x-icu" CHECK (a < 'M'), b text COLLATE "C" CHECK (b < 'M')`, '',
    [{ a: 'apple' }, 'ok'], [{ b: 'apple' }, 'check'],
  ],
  'keys that refer to the row': [
    'a int UNIQUE', 'INSERT INTO t VALUES (1, 1); CREATE TABLE follower (a int CONSTRAINT follows REFERENCES t (a)); INSERT INTO follower VALUES (1)',
    [{ id: 1, a: 2 }, '?foreign_key:foreign_key "follows"'],
  ],
  'a trigger that mends a value': [
    'a int NOT NULL CONSTRAINT positive CHECK (a > 0), b int CHECK (b > 0)', 'CREATE TRIGGER mend BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION mend()',
    [{ a: -1 }, '?ok:check "positive"'], [{ a: null }, '?ok:not_null "a"'], [{ a: 1, b: -1 }, 'check'],
  ],
  'rows that a policy hides': [
    'a int CONSTRAINT once UNIQUE', 'INSERT INTO t VALUES (1, 1); ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; CREATE POLICY late ON t USING (id > 1)',
    [{ a: 1 }, '?unique:unique "once"'],
  ],
};

async function attempt(tool, args) {
  const { isError, content, structuredContent } = await peer.attempt(tool, args);
  const { error } = JSON.parse(content[0].text);
  return isError ? { verdict: error.variant ?? error.message } : { verdict: 'ok', ...structuredContent };
}

async function compare(table, row, expected, more) {
  const write = upsertOf(table, row, more);
  const [verdict, open] = expected.replace('?', '').split(':');
  const foreseen = await attempt('validate_row_write', { ...write, idempotency_key: undefined });
  const actual = await attempt('upsert_row', write);
  assert.deepEqual([foreseen.verdict, actual.verdict], [open ? 'ok' : verdict, verdict], JSON.stringify(row));
  if (open) assert.ok(foreseen.unchecked.includes(open), foreseen.unchecked.join());
  else if (verdict === 'ok') assert.deepEqual(foreseen.unchecked, []);
  return actual;
}

for (const [index, [kind, [columns, script, ...rows]]] of Object.entries(cases).entries()) {
  test(`validation foresees the write under ${kind}`, async () => {
    await home.sql(`CREATE TABLE t (id int PRIMARY KEY, ${columns}); ${script}; ALTER TABLE t RENAME TO t${index}`);
    for (const [place, [row, expected]] of rows.entries()) await compare(`t${index}`, { id: 100 + place, ...row }, expected);
  });
}

test('an invalid index, a partition and row security with no policy are left open', async () => {
  await home.sql(`
    CREATE TABLE twice (id int PRIMARY KEY, a int); INSERT INTO twice VALUES (1, 1), (2, 1);
    CREATE TABLE split (id int PRIMARY KEY, a int) PARTITION BY RANGE (id); CREATE TABLE rest PARTITION OF split (CHECK (a > 0)) DEFAULT;
    CREATE UNIQUE INDEX unfinished ON ONLY split (id, a);
    CREATE TABLE closed (id int PRIMARY KEY); ALTER TABLE closed ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY`);
  await assert.rejects(home.sql('CREATE UNIQUE INDEX CONCURRENTLY ON twice (a)'));
  await compare('twice', { id: 3, a: 1 }, 'ok');
  await compare('split', { id: 1, a: 1 }, '?ok:unique "unfinished"');
  await compare('split', { id: 2, a: -1 }, '?check:constraints of the tables under "split"');
  const { unchecked } = await peer.call('validate_row_write', { table: 'closed', row: { id: 1 }, mode: 'insert' });
  assert.ok(unchecked.includes('row-level security of "closed"'));
});

test('a temporal key, and one whose nulls are equal, can say which row is meant', async () => {
  await home.sql(`CREATE TABLE rooms (a int, during int4range, v int, PRIMARY KEY (a, during WITHOUT OVERLAPS));
                  CREATE TABLE settings (a int, b int, v int, UNIQUE NULLS NOT DISTINCT (a, b))`);
  for (const [table, key] of [['rooms', { a: 1, during: '[1,5)' }], ['settings', { a: 1, b: null }]]) {
    const more = { conflict_columns: Object.keys(key) };
    assert.equal((await compare(table, { ...key, v: 1 }, 'ok', more)).outcome, 'inserted');
    assert.equal((await compare(table, { ...key, v: 2 }, 'ok', more)).outcome, 'updated');
    assert.deepEqual(await peer.allRows(table, { limit: 1 }), [{ ...key, v: 2 }]);
  }
  await compare('rooms', { a: 1, during: '[2,3)' }, 'exclusion', { conflict_columns: ['a', 'during'] });
});
