// advise_indexes and rehearse_migration, which work on a clone.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { listRemains } from '../sandbox/support.js';
import { assertHas, until } from '../support/basics.js';
import { Postgres } from '../support/postgres.js';
import { makeHome, onProfile } from './support.js';

const postgres = await Postgres.create();
const home = makeHome({ features: 'projects,sql,sandbox', config: onProfile(postgres.url()) });
await home.sql(`CREATE TABLE customers (id int PRIMARY KEY, email text); INSERT INTO customers SELECT n, md5(n::text) FROM generate_series(1, 40000) AS n;
  CREATE TABLE "Orders" (id int PRIMARY KEY, "Customer" int, total int, note text);
  INSERT INTO "Orders" SELECT n, n % 40000, n % 977 FROM generate_series(1, 100000) AS n`);
const server = await home.serve();
after(() => server.stop());
const peer = server.inProject();
const outline = () => home.sql("SELECT relname, relfilenode, relnatts FROM pg_class WHERE relnamespace = 'public'::regnamespace ORDER BY 1");
const original = await outline();

async function ended({ id }) {
  const operation = await until('it ends', async () => {
    const waited = await peer.call('wait_for_operation', { operation_kind: 'sql', operation_id: id });
    return waited.terminal && waited.operation;
  }, 120);
  assert.deepEqual([await outline(), await listRemains(postgres)], [original, []]);
  return operation;
}

async function run(tool, args) {
  const operation = await ended((await peer.confirmed(tool, args)).operation);
  assert.equal(operation.status, 'succeeded', JSON.stringify(operation.error));
  return operation.result;
}

test('indexes are guessed from the plans, and advised by their measured gain', async () => {
  const { recommended, candidates } = await run('advise_indexes', { queries: ['SELECT * FROM "Orders" o WHERE "Customer" = 7', "SELECT * FROM customers WHERE lower(email) = 'a';", 'SELECT * FROM customers WHERE id = 1'] });
  assert.deepEqual(recommended, ['CREATE INDEX ON public."Orders" ("Customer")', 'CREATE INDEX ON public.customers (lower(email))']);
  assert.deepEqual(candidates[0].queries.map(({ used }) => used), [true, false, false]);
  assert.ok(candidates[0].size_bytes > 1e5 && candidates[0].queries[0].after_ms < candidates[0].queries[0].before_ms);
});

test("a caller's candidates are tried, and a useless or broken one is told apart", async () => {
  const candidates = ['CREATE INDEX ON "Orders" (note)', 'CREATE INDEX ON "Orders" (nope)', 'create index concurrently mine on "Orders" (total, id)'];
  const result = await run('advise_indexes', { sql: 'SELECT id FROM "Orders" WHERE total = ANY($1) ORDER BY id', parameters: ['[5]'], candidates });
  assert.deepEqual([result.recommended, result.candidates.map(({ helps }) => helps)], [[candidates[2]], [false, undefined, true]]);
  assert.match(result.candidates[1].error, /nope/);
  await peer.refused('advise_indexes', { sql: 'DELETE FROM customers' }, 'SQL_NOT_READ_ONLY');
  await peer.refused('advise_indexes', { sql: 'SELECT 1', candidates: ['DROP TABLE customers'] }, 'MCP_VALIDATION_ERROR');
});

test('a rehearsal reports the changes, the locks and the rewrites', async () => {
  const result = await run('rehearse_migration', { sql: `BEGIN; ALTER TABLE "Orders" ADD paid boolean DEFAULT false; UPDATE customers SET email = 'x' WHERE id = 1; COMMIT;
    ALTER TABLE "Orders" ALTER total TYPE bigint; CREATE INDEX by_email ON customers (email); CREATE INDEX CONCURRENTLY by_total ON "Orders" (total); TABLE "Orders"` });
  assertHas(result, { succeeded: true, verdict: 'passed', partial: false, rewritten_tables: ['public."Orders"'], schema_diff: { changed: true } });
  assertHas(result.schema_diff.changedTables[0], { table: 'public.Orders', addedColumns: ['paid'], changedColumns: ['total'], addedIndexes: ['by_total'] });
  const strongest = { relation: 'public."Orders"', mode: 'AccessExclusiveLock', blocks: 'reads and writes' };
  assert.deepEqual(result.statements.slice(1, 7).map(({ locks, rewritten_tables: rewritten }) => [locks, rewritten?.length]), [
    [[strongest], 0],
    [[{ relation: 'public.customers', mode: 'RowExclusiveLock' }], 0],
    [undefined, undefined],
    [[strongest], 1],
    [[{ relation: 'public.customers', mode: 'ShareLock', blocks: 'writes' }], 0],
    [[{ relation: 'public."Orders"', mode: 'ShareUpdateExclusiveLock' }], 0],
  ]);
  assert.ok(result.duration_ms >= result.statements[4].duration_ms && result.statements[4].duration_ms > 0);
});

test("a migration that the project's data breaks is reported with what it had done", async () => {
  const result = await run('rehearse_migration', { sql: 'DROP TABLE customers; ALTER TABLE "Orders" ALTER note SET NOT NULL; DROP TABLE "Orders"' });
  assertHas(result, { succeeded: false, error: { statement: 2, details: { sqlstate: '23502' } }, schema_diff: { removedTables: ['public.customers'] } });
  assert.equal(result.statements[0].locks[0].relation, 'public.customers');
  const misspelt = 'SELECT 1; /* next */ SELECT emial FROM customers';
  assertHas((await run('rehearse_migration', { sql: misspelt })).error.details, { position: misspelt.indexOf('emial') + 1 });
  await peer.refused('rehearse_migration', { sql: 'COPY customers FROM STDIN' }, 'MCP_VALIDATION_ERROR');
});

test('the proposal of a trial names the project and the work', async () => {
  assert.match((await peer.call('rehearse_migration', { sql: 'SELECT 1; SELECT 2' })).summary, /project "default", which has [\d.]+\sMB.*PostgreSQL \d+, and run 2 SQL statements/);
  assert.match((await peer.call('advise_indexes', { sql: 'SELECT 1', candidates: ['CREATE INDEX ON customers (email)'] })).summary, /"default".*time 1 query with and without 1 given index/);
});

test('a rehearsal can be cancelled, and its clone goes', async () => {
  const { operation } = await peer.confirmed('rehearse_migration', { sql: 'SELECT pg_sleep(200)' });
  await until('it sleeps', async () => (await postgres.sql("SELECT FROM pg_stat_activity WHERE wait_event = 'PgSleep'")).length);
  await peer.confirmed('cancel_operation', { operation_kind: 'sql', operation_id: operation.id });
  assert.equal((await ended(operation)).status, 'cancelled');
});
