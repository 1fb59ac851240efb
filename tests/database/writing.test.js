// validate_row_write, upsert_row, and the operator's insert and ignore.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { range } from '../support/basics.js';
import { Home } from '../support/home.js';
import { upsertOf } from '../support/peers.js';
import { connect } from '../support/postgres.js';

const MARK = { $masked: true };

const home = Home.ready();
await home.sql(`
  CREATE TABLE owner (id int PRIMARY KEY); INSERT INTO owner VALUES (1);
  CREATE TABLE item (
    id serial PRIMARY KEY, code text UNIQUE, name text NOT NULL, owner int REFERENCES owner, parent int REFERENCES item,
    low int DEFAULT 5, high int, CONSTRAINT ordered CHECK (low <= high), ticket bigint GENERATED ALWAYS AS IDENTITY,
    twice int GENERATED ALWAYS AS (low * 2) STORED, later int UNIQUE DEFERRABLE);
  INSERT INTO item (id, code, name, high) VALUES (100, 'taken', 'first', 9), (101, 'other', 'second', 9);
  CREATE VIEW item_view AS TABLE item;
  CREATE DOMAIN required AS text NOT NULL; CREATE TABLE named (id int PRIMARY KEY, name required)`);
const server = await home.serve();
after(() => server.stop());
const peer = server.inProject();
const state = () => home.sql(`SELECT (SELECT json_agg(item ORDER BY id) FROM item) AS rows,
                                     (SELECT json_agg(last_value ORDER BY sequencename) FROM pg_sequences) AS sequences`);
const validationOf = (write) => ({ ...write, idempotency_key: undefined });

test('validation changes nothing, not even a sequence', async () => {
  const before = await state();
  const write = { table: 'item', row: { code: 'new', name: 'x', owner: 1 }, conflict_columns: ['code'] };
  assert.deepEqual(await peer.call('validate_row_write', write), {
    valid: true, operation: 'upsert', schema: 'public', table: 'item', conflict_constraint: 'item_code_key', row_exists: false,
    writable_columns: ['id', 'code', 'name', 'owner', 'parent', 'low', 'high', 'later'],
    unchecked: ['unique "item_pkey"', 'foreign_key "item_parent_fkey"'],
  });
  assert.equal((await peer.call('validate_row_write', { table: 'item', row: { name: 'x' }, mode: 'insert' })).operation, 'insert');
  await peer.refused('upsert_row', upsertOf('item', { id: 1, nope: 1 }), 'ROW_COLUMN_UNKNOWN');
  assert.deepEqual(await state(), before);
  assert.deepEqual(await home.sql("SELECT FROM pg_namespace WHERE nspname = 'howdah'"), []);
});

test('validation and the write refuse the same rows, for the same reason', async () => {
  const VIOLATION = 'ROW_CONSTRAINT_VIOLATION';
  const CONFLICT = 'ROW_CONFLICT_CONSTRAINT_INVALID';
  const cases = [
    [{ id: 1 }, {}, VIOLATION, 'not_null'],
    [{ id: 100, name: null }, {}, VIOLATION, 'not_null'],
    [{ id: 1 }, { table: 'named' }, VIOLATION, 'not_null'],
    [{ id: 1, name: 'x', high: 4 }, {}, VIOLATION, 'check'],
    [{ id: 100, low: 10 }, {}, VIOLATION, 'check'],
    [{ id: 1, name: 'x', code: 'taken' }, {}, VIOLATION, 'unique'],
    [{ id: 101, code: 'taken' }, {}, VIOLATION, 'unique'],
    [{ id: 1, name: 'x', owner: 2 }, {}, VIOLATION, 'foreign_key'],
    [{ id: 1, ticket: 1 }, {}, 'ROW_COLUMN_NOT_WRITABLE'],
    [{ id: 1, twice: 1 }, {}, 'ROW_COLUMN_NOT_WRITABLE'],
    [{ name: 'x' }, { conflict_columns: ['code'] }, CONFLICT],
    [{ name: 'x' }, { conflict_columns: ['name'] }, CONFLICT],
    [{ id: 1, code: 'x' }, { conflict_columns: ['id', 'code'] }, CONFLICT],
    [{ later: 1 }, { conflict_columns: ['later'] }, CONFLICT],
    [{ code: null, name: 'x' }, { conflict_columns: ['code'] }, CONFLICT],
    [{ id: 1 }, { update_columns: ['name'] }, 'ROW_OPTION_INVALID'],
    [{ id: 1 }, { returning: ['nope'] }, 'ROW_COLUMN_UNKNOWN'],
    [{ id: 1 }, { table: 'item_view' }, 'ROW_TARGET_UNSUPPORTED'],
    [{ id: 1 }, { table: 'nope' }, 'ROW_TARGET_NOT_FOUND'],
    [{ id: 1, name: 'x'.repeat(99999), code: '😀'.repeat(50000) }, {}, 'ROW_WRITE_REQUEST_TOO_LARGE'],
    [{}, {}, 'MCP_VALIDATION_ERROR', 'argument_minimum_length'],
  ];
  const [{ rows }] = await state();
  for (const [row, more, code, variant] of cases) {
    const write = upsertOf('item', row, more);
    const [foreseen, actual] = [await peer.refused('validate_row_write', validationOf(write), code), await peer.refused('upsert_row', write, code)];
    assert.deepEqual([foreseen.variant, actual.variant], [variant, variant]);
    assert.equal(foreseen.details?.constraint, actual.details?.constraint);
  }
  assert.deepEqual((await state())[0].rows, rows);
});

test('an upsert inserts, or updates only what it is told to', async () => {
  const write = async (row, more) => {
    const args = upsertOf('item', row, { returning: ['name', 'low', 'twice'], ...more });
    await peer.call('validate_row_write', validationOf(args));
    return (await peer.call('upsert_row', args)).returned;
  };
  assert.deepEqual(await write({ id: 1, name: 'a', code: 'mine', parent: 1 }), { name: 'a', low: 5, twice: 10 });
  const [{ sequences }] = await state();
  assert.deepEqual(await write({ id: 1, low: 6, code: 'mine' }), { name: 'a', low: 6, twice: 12 });
  assert.deepEqual(await write({ id: 1, name: 'b', low: 7 }, { update_columns: ['name'] }), { name: 'b', low: 6, twice: 12 });
  assert.deepEqual(await write({ id: 1 }), { name: 'b', low: 6, twice: 12 });
  assert.deepEqual((await state())[0].sequences, sequences);
  const result = await peer.call('upsert_row', { schema_name: 'public', table_name: 'owner', row: { id: 2 }, conflict_columns: ['id'], idempotency_key: 'k' });
  assert.deepEqual(result, { operation: 'upserted', outcome: 'inserted', schema: 'public', table: 'owner', returned: {}, status: 'completed', row_committed: true, idempotency_key: 'k' });
  const keyless = await peer.refused('upsert_row', validationOf(upsertOf('owner', { id: 3 })), 'MCP_VALIDATION_ERROR');
  assert.equal(keyless.details.field, 'idempotency_key');
});

test('writers that race for a new key leave one row', async () => {
  await Promise.all(range(16).map((i) => peer.upsert('item', { id: 50, name: `racer ${i}` })));
  assert.equal((await home.sql('SELECT FROM item WHERE id = 50')).length, 1);
});

test('triggers, exclusions and locks', async () => {
  await home.sql(`CREATE TABLE guarded (id int PRIMARY KEY, span int4range, EXCLUDE USING gist (span WITH &&));
    INSERT INTO guarded VALUES (1, '[1,5)');
    CREATE FUNCTION guard() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      IF NEW.id = 13 THEN RAISE 'unlucky'; ELSIF NEW.id = 14 THEN RETURN NULL; END IF; RETURN NEW; END $$;
    CREATE TRIGGER guard BEFORE INSERT ON guarded FOR EACH ROW EXECUTE FUNCTION guard()`);
  const refusal = (row, code = 'ROW_CONSTRAINT_VIOLATION') => peer.refused('upsert_row', upsertOf('guarded', row), code);
  assert.equal((await refusal({ id: 13 })).variant, 'trigger');
  assert.equal((await refusal({ id: 2, span: '[2,3)' })).variant, 'exclusion');
  await refusal({ id: 14 }, 'ROW_WRITE_FAILED');
  const { unchecked } = await peer.call('validate_row_write', validationOf(upsertOf('guarded', { id: 13 })));
  assert.deepEqual(unchecked, ['exclusion "guarded_span_excl"', 'trigger "guard"']);

  const holder = await connect(home.url);
  await holder.query('BEGIN; SELECT FROM guarded FOR UPDATE');
  assert.equal((await refusal({ id: 1 }, 'ROW_LOCK_TIMEOUT')).retryable, true);
  await holder.end();
});

test('row-level security and column privileges are honoured', async () => {
  await home.sql(`CREATE TABLE tenants (id int PRIMARY KEY, mine boolean, secret text); INSERT INTO tenants VALUES (1, true), (2, false);
    ALTER TABLE tenants ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; CREATE POLICY own ON tenants USING (mine);
    REVOKE ALL ON tenants FROM CURRENT_USER; GRANT SELECT (id, mine), INSERT (id, mine), UPDATE (id, mine) ON tenants TO CURRENT_USER`);
  await peer.upsert('tenants', { id: 3, mine: true });
  assert.deepEqual(await peer.allRows('tenants', { limit: 1 }), [{ id: 1, mine: true }, { id: 3, mine: true }]);
  for (const row of [{ id: 2, mine: true }, { id: 4, mine: false }, { id: 1, secret: 'x' }]) {
    await peer.refused('upsert_row', upsertOf('tenants', row), 'ROW_WRITE_PERMISSION_DENIED');
  }
  await peer.refused('read_table_rows', { table_name: 'tenants', order_by: [{ column: 'secret' }] }, 'ROW_READ_PERMISSION_DENIED');
});

test('a replay shows no column that was revoked since, by key or by approval', async () => {
  const guarded = Home.ready({ config: '[approval]\ntools=upsert_row' });
  const agent = guarded.stdio(['--project', 'default']);
  const table = "CREATE TABLE pay (id int PRIMARY KEY, note text, wage text DEFAULT 'hush')";
  await Promise.all([home.sql(table), guarded.sql(table)]);
  const args = upsertOf('pay', { id: 1, note: 'n' }, { returning: ['note', 'wage'] });
  const { approval, confirmation } = await agent.call('upsert_row', args);
  guarded.say('approve', approval.id);

  for (const [place, write] of [[home, () => peer.call('upsert_row', args)], [guarded, () => agent.call('upsert_row', { ...args, confirmation })]]) {
    const replay = async () => {
      const { outcome, returned } = await write();
      assert.equal(outcome, 'inserted');
      return returned;
    };
    assert.deepEqual(await replay(), { note: 'n', wage: 'hush' });
    await place.sql('REVOKE SELECT ON pay FROM CURRENT_USER; GRANT SELECT (id, note) ON pay TO CURRENT_USER');
    assert.deepEqual(await replay(), { note: 'n', wage: MARK });
    await place.sql('REVOKE ALL ON pay FROM CURRENT_USER');
    assert.deepEqual(await replay(), { note: MARK, wage: MARK });
    await place.sql('GRANT ALL ON pay TO CURRENT_USER');
    assert.deepEqual(await replay(), { note: 'n', wage: 'hush' });
  }
  await agent.close();
});

test('operators can insert, and insert or ignore', () => {
  const act = (action, args) => JSON.parse(home.run(['call', action, JSON.stringify({ table: 'owner', row: { id: 9 }, ...args }), '--project', 'default']).stdout);
  assert.equal(act('insert_row').operation, 'inserted');
  assert.equal(act('insert_row').error.variant, 'unique');
  assert.equal(act('insert_row_or_ignore', { conflict_columns: ['id'] }).operation, 'ignored');
  assert.deepEqual(act('insert_row_or_ignore', { row: { id: 10 }, conflict_columns: ['id'], returning: ['id'] }).returned, { id: 10 });
});
