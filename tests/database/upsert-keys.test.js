// upsert_row by a partial unique index, and for a role that may not insert. Validation must agree.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { range, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { upsertOf } from '../support/peers.js';
import { connect, countWaiting } from '../support/postgres.js';

const CONFIG = '[server]\nfeatures=projects,database\n';
const home = new Home({ config: CONFIG });
home.setUp();
const server = await home.serve();
after(() => server.stop());
const peer = server.inProject();

const GONE = '2020-01-01T00:00:00Z';
const NO_KEY = 'ROW_CONFLICT_CONSTRAINT_INVALID';
const DENIED = 'ROW_WRITE_PERMISSION_DENIED';
const byEmail = (table, row, more) => upsertOf(table, row, { conflict_columns: ['email'], ...more });

/** Asserts the outcome or the error's code, of validation and of the write. Returns the write's answer. */
async function expect(expected, write) {
  const attempt = async (tool, args) => JSON.parse((await peer.attempt(tool, args)).content[0].text);
  const foreseen = await attempt('validate_row_write', { ...write, idempotency_key: undefined });
  const actual = await attempt('upsert_row', write);
  const forecast = foreseen.error?.code ?? (foreseen.row_exists ? 'updated' : 'inserted');
  assert.deepEqual([forecast, actual.error?.code ?? actual.outcome], [expected, expected], JSON.stringify([write.row, foreseen, actual]));
  return actual.error ?? actual;
}

const makeMembers = (table, more = '', rest = '') => home.sql(`
  CREATE TABLE ${table} (id serial, email text, name text, deleted_at timestamptz) ${more}; ${rest};
  CREATE UNIQUE INDEX ${table}_live ON ${table} (email) WHERE deleted_at IS NULL;
  INSERT INTO ${table} (email, name, deleted_at) VALUES ('a', 'old', '${GONE}'), ('a', 'live', NULL), ('b', 'old', '${GONE}')`);
const list = async (table) => (await home.sql(`SELECT concat_ws(' ', email, name, CASE WHEN deleted_at IS NOT NULL THEN 'gone' END) AS line FROM ${table} ORDER BY id`)).map(({ line }) => line);

for (const [table, ...shape] of [['plain'], ['split', 'PARTITION BY LIST (email)', "CREATE TABLE split_a PARTITION OF split FOR VALUES IN ('a'); CREATE TABLE split_rest PARTITION OF split DEFAULT"]]) {
  test(`a partial index names the live row of a ${table} table, and never a deleted one`, async () => {
    await makeMembers(table, ...shape);
    assert.deepEqual((await expect('updated', byEmail(table, { email: 'a', name: 'new' }, { returning: ['id'] }))).returned, { id: 2 });
    await expect('inserted', byEmail(table, { email: 'b', name: 'new' }));
    const { returned } = await expect('updated', byEmail(table, { email: 'a', deleted_at: GONE }, { returning: ['name'] }));
    assert.deepEqual(returned, { name: 'new' });
    assert.match((await expect(NO_KEY, byEmail(table, { email: 'a', deleted_at: GONE }))).message, /_live.*deleted_at IS NULL/);
    await expect('inserted', byEmail(table, { email: 'a', name: 'again', deleted_at: null }));
    await expect(NO_KEY, byEmail(table, { email: null }));
    assert.equal((await expect('ROW_VALUE_TYPE_INVALID', byEmail(table, { email: 'a', deleted_at: '2020-13-01T00:00:00Z' }))).details.column, 'deleted_at');
    assert.deepEqual(await list(table), ['a old gone', 'a new gone', 'b old gone', 'b new', 'a again']);
  });
}

test('a key over all rows is preferred, and validation foresees a clash in a partial index', async () => {
  await makeMembers('both_keys', '', 'ALTER TABLE both_keys ADD PRIMARY KEY (id)');
  const { details } = await expect('ROW_CONSTRAINT_VIOLATION', upsertOf('both_keys', { id: 1, deleted_at: null }));
  assert.deepEqual([details.constraint, details.detail], ['both_keys_live', 'Key (email)=(a) already exists.']);
  await expect('updated', upsertOf('both_keys', { id: 1, name: 'older' }));
  assert.equal((await expect(NO_KEY, upsertOf('both_keys', { name: 'x' }, { conflict_columns: ['name'] }))).hint, 'Use ["id"] or ["email"].');
  await home.sql('DELETE FROM both_keys WHERE id = 1; ALTER TABLE both_keys ADD UNIQUE (email)');
  await expect('updated', byEmail('both_keys', { email: 'b', name: 'found' }));
  assert.deepEqual(await list('both_keys'), ['a live', 'b found gone']);
});

test('of several partial indexes, the row says which is meant', async () => {
  await home.sql(`
    CREATE TABLE pages (email text, state text DEFAULT 'draft', body text, pinned boolean);
    CREATE UNIQUE INDEX ON pages (email) WHERE state = 'draft'; CREATE UNIQUE INDEX ON pages (email) WHERE state = 'draft';
    CREATE UNIQUE INDEX ON pages (email) WHERE state = 'public'; CREATE UNIQUE INDEX ON pages (email) WHERE pinned`);
  await expect('inserted', byEmail('pages', { email: 'a', state: 'public', body: '1', pinned: true }));
  await expect('inserted', byEmail('pages', { email: 'a', body: '2' }));
  await expect('updated', byEmail('pages', { email: 'a', state: 'public', body: '3' }));
  await expect('updated', byEmail('pages', { email: 'a', body: '4' }));
  assert.match((await expect(NO_KEY, byEmail('pages', { email: 'a', state: 'archived' }))).hint, /'draft'.* or .*'public'/);
  assert.match((await expect(NO_KEY, byEmail('pages', { email: 'a', state: 'draft', pinned: true }))).message, /more than one row/);
  assert.deepEqual(await home.sql('SELECT state, body FROM pages ORDER BY 1'), [{ state: 'draft', body: '4' }, { state: 'public', body: '3' }]);
});

test("an index's own equality finds the live row too", async () => {
  await home.sql(`
    CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
    CREATE TABLE cased (id serial, email text, name text, deleted_at timestamptz);
    CREATE UNIQUE INDEX ON cased (email COLLATE caseless) WHERE deleted_at IS NULL;
    INSERT INTO cased (email, name, deleted_at) VALUES ('A', 'old', now()), ('a', 'live', NULL)`);
  assert.equal((await peer.call('upsert_row', byEmail('cased', { email: 'A', name: 'new' }))).outcome, 'updated');
  assert.deepEqual(await list('cased'), ['A old gone', 'a new']);
});

test('writers that race leave one live row, also when it is deleted under them', async () => {
  await makeMembers('raced');
  const race = (email) => Promise.all(range(4).map(() => peer.call('upsert_row', byEmail('raced', { email, name: 'new' }))));
  const outcomes = async (answers) => (await answers).map(({ outcome }) => outcome).sort();
  assert.deepEqual(await outcomes(race('b')), ['inserted', 'updated', 'updated', 'updated']);
  const application = await connect(home.url);
  await application.query('BEGIN; UPDATE raced SET deleted_at = now() WHERE id = 2');
  const waiting = race('a');
  await until('a writer waits', () => countWaiting(home.url));
  await application.query('COMMIT');
  await application.end();
  assert.deepEqual(await outcomes(waiting), ['inserted', 'updated', 'updated', 'updated']);
  assert.deepEqual(await list('raced'), ['a old gone', 'a live gone', 'b old gone', 'b new', 'a new']);
});

const WITHOUT_INSERT = {
  table: 'REVOKE INSERT ON t FROM CURRENT_USER',
  column: 'REVOKE INSERT, UPDATE ON t FROM CURRENT_USER; GRANT INSERT (id), UPDATE (v) ON t TO CURRENT_USER',
  policy: `ALTER TABLE t ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
    CREATE POLICY reads ON t FOR SELECT USING (true); CREATE POLICY updates ON t FOR UPDATE USING (true)`,
};
for (const [kind, script] of Object.entries(WITHOUT_INSERT)) {
  test(`a role that may not insert, by ${kind}, updates a row and is refused a new one`, async () => {
    const table = `by_${kind}`;
    await home.sql(`CREATE TABLE t (id int PRIMARY KEY, v text); INSERT INTO t VALUES (1, 'old'); ${script}; ALTER TABLE t RENAME TO ${table}`);
    await expect('updated', upsertOf(table, { id: 1, v: 'new' }));
    await peer.upsert(table, { id: 1 });
    assert.match((await expect(DENIED, upsertOf(table, { id: 2, v: 'new' }))).message, /no row with this key to update/);
    assert.ok((await peer.call('validate_row_write', { table, row: { id: 1, v: 'x' }, conflict_columns: ['id'] })).writable_columns.includes('v'));
    assert.deepEqual(await home.sql(`TABLE ${table}`), [{ id: 1, v: 'new' }]);
  });
}

test('a condition on a column that is hidden finds no row', async () => {
  await makeMembers('hidden');
  await home.sql('REVOKE SELECT ON hidden FROM CURRENT_USER; GRANT SELECT (email) ON hidden TO CURRENT_USER');
  assert.equal((await expect(DENIED, byEmail('hidden', { email: 'a', name: 'new' }))).details.column, 'deleted_at');
  await home.sql('GRANT SELECT ON hidden TO CURRENT_USER');
  await makeMembers('shown');
  home.configure(`${CONFIG}[masking]\ncolumns=public.hidden.deleted_at;public.shown.name\n`);
  await until('the mask holds', async () => (await peer.rows('shown'))[0].name.$masked);
  for (const email of ['a', 'b']) await expect('COLUMN_MASKED', byEmail('hidden', { email, name: 'new' }));
  await expect('updated', byEmail('shown', { email: 'a', deleted_at: GONE }));
  await expect(NO_KEY, byEmail('shown', { email: 'a', deleted_at: GONE }));
  assert.deepEqual(await list('hidden'), ['a old gone', 'a live', 'b old gone']);
});

test('a summary names the live row and the triggers, and an operator can ignore a live row', async () => {
  await makeMembers('asked');
  await home.sql('CREATE TRIGGER quiet BEFORE UPDATE ON asked FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()');
  const insertOrIgnore = (email) => home.json('call', 'insert_row_or_ignore', '--project', 'default', JSON.stringify(byEmail('asked', { email }))).outcome;
  assert.deepEqual([insertOrIgnore('a'), insertOrIgnore('c')], ['ignored', 'inserted']);
  home.configure(`${CONFIG}[approval]\ntools=upsert_row\n`);
  const strict = await home.serve();
  const summarize = async (email) => (await strict.inProject().call('upsert_row', byEmail('asked', { email, name: 'new' }))).summary;
  assert.match(await summarize('a'), /^Update 1 row .* "email" = "a" for which \(deleted_at IS NULL\)\. .* sets off the trigger "quiet"/);
  assert.equal(await summarize('b'), 'Insert 1 row into "public"."asked", with "email" = "b", "name" = "new".');
  await strict.stop();
});
