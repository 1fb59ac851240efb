// Descriptions, digests, diffs and snapshots.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { after, test } from 'node:test';
import { assertHas } from '../support/basics.js';
import { Postgres } from '../support/postgres.js';
import { makeHome } from './support.js';

const SCHEMA = `CREATE TYPE mood AS ENUM ('calm'); CREATE SEQUENCE tickets;
  CREATE TABLE parent (id int PRIMARY KEY);
  CREATE TABLE "Odd ""name" (id int DEFAULT 7 REFERENCES parent ON DELETE CASCADE, twice int GENERATED ALWAYS AS (id * 2) STORED, note varchar(9));
  CREATE INDEX by_note ON "Odd ""name" (note); CREATE VIEW v AS SELECT 1 AS n;
  CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
  CREATE TRIGGER touched BEFORE UPDATE ON parent FOR EACH ROW EXECUTE FUNCTION touch();
  CREATE POLICY mine ON parent TO CURRENT_USER USING (id > 0)`;
const CHANGES = `ALTER TYPE mood ADD VALUE 'cross'; ALTER SEQUENCE tickets INCREMENT 2; ALTER TABLE parent DISABLE TRIGGER touched;
  CREATE OR REPLACE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN OLD; END'; ALTER POLICY mine ON parent USING (id > 1);
  ALTER TABLE "Odd ""name" DROP twice, ALTER note TYPE text, ADD more int; CREATE OR REPLACE VIEW v AS SELECT 2 AS n; CREATE TABLE fresh (n int)`;

const postgres = await Postgres.create();
const agent = makeHome({ env: { PGSANDBOX_ADMIN_DATABASE_URL: postgres.url() } }).agent();
after(() => agent.close());
const [base, box] = [await agent.make(), await agent.make()];
for (const each of [base, box]) await each.run(SCHEMA);
const before = await agent.envelope('schema_digest', box.id);

test('describe_schema shows every kind of object', async () => {
  const shown = await agent.call('describe_schema', box.id);
  const odd = { tableSchema: 'public', tableName: 'Odd "name' };
  assert.deepEqual(shown.relationCounts, { tables: 2, partitionedTables: 0, views: 1, materializedViews: 0, foreignTables: 0, other: 0 });
  assert.deepEqual(shown.tables[0], { ...odd, relationKind: 'table' });
  assert.match(shown.views[0].definition, /SELECT 1/);
  assert.deepEqual(shown.columns[1], { ...odd, columnName: 'twice', dataType: 'integer', isNullable: 'YES', columnDefault: null, generatedKind: 'stored', generationExpression: '(id * 2)' });
  assertHas(shown.constraints[0], { ...odd, constraintType: 'foreign_key', updateAction: 'no_action', deleteAction: 'cascade' });
  assertHas(shown.indexes[0], { schemaName: 'public', indexName: 'by_note' });
  assert.deepEqual(['functions', 'triggers', 'enums', 'sequences', 'policies'].map((key) => shown[key][0].name),
    ['public.touch()', 'public.parent.touched', 'public.mood', 'public.tickets', 'public.parent.mine']);
  assertHas(await agent.call('describe_schema', { ...box.id, tableName: 'v' }), { relationCounts: { tables: 0, views: 1 }, functions: [] });
});

test("equal schemas have one checksum, which for tables alone is PGSandbox's", async () => {
  await base.run(`INSERT INTO parent VALUES (1); SELECT nextval('tickets'); ALTER DATABASE ${base.databaseName} SET search_path = pg_catalog`);
  assertHas(await agent.call('schema_diff', { ...box.id, baseDatabaseId: base.databaseId }), { changed: false, beforeChecksum: before.result.checksum });
  const plain = await agent.make();
  await plain.run('CREATE TABLE t (n int)');
  const { checksum, digestVersion, tables, extensions } = await agent.call('schema_digest', plain.id);
  assert.deepEqual(tables, [{ schema: 'public', name: 't', relationKind: 'table', columns: [{ name: 'n', dataType: 'integer', nullable: true, defaultExpression: null, generatedExpression: null }], constraints: [], indexes: [], viewDefinitionHash: null }]);
  assert.equal(checksum, createHash('sha256').update(JSON.stringify({ digestVersion, tables, extensions })).digest('hex'));
});

test('a diff sees every kind of change, against a digest in any form, a sandbox or a snapshot', async () => {
  const saved = await agent.envelope('create_schema_snapshot', { ...box.id, snapshotName: 'before', notes: 'why' });
  assertHas(saved, { changedObjects: null, result: { snapshotName: 'before', notes: 'why', digestVersion: 3, objectCounts: { tables: 2, columns: 5, functions: 1 } } });
  await box.run(CHANGES);
  const diff = await agent.call('schema_diff', { ...box.id, baseDigest: before.result });
  assertHas(diff, { changed: true, addedTables: ['public.fresh'], removedTables: [], changedExtensions: [], changedFunctions: ['public.touch()'], changedTriggers: ['public.parent.touched'],
    changedEnums: ['public.mood'], changedSequences: ['public.tickets'], changedPolicies: ['public.parent.mine'] });
  assertHas(diff.changedTables[0], { table: 'public.Odd "name', addedColumns: ['more'], removedColumns: ['twice'], changedColumns: ['note'], changedIndexes: [], viewDefinitionChanged: false });
  assertHas(diff.changedTables[1], { table: 'public.v', viewDefinitionChanged: true });
  for (const other of [{ baseDigest: before }, { baseDigest: JSON.stringify(before) }, { baseDatabaseName: base.databaseName }]) {
    assert.deepEqual(await agent.call('schema_diff', { ...box.id, ...other }), diff);
  }

  const { result, changedObjects } = await agent.envelope('diff_schema_snapshot', { ...box.id, snapshotName: 'before' });
  const names = (list) => list.map(({ kind, key }) => `${kind} ${key}`);
  assert.deepEqual(changedObjects, { added: 3, removed: 1, changed: 7 });
  assert.deepEqual(names(result.added), ['column public.Odd "name.more', 'table public.fresh', 'column public.fresh.n']);
  assert.deepEqual(result.changed.map(({ kind }) => kind), ['column', 'view', 'function', 'trigger', 'enum', 'sequence', 'policy']);
  assert.ok(result.changed.every((each) => each.beforeFingerprint !== each.afterFingerprint));
});

test("a digest of PGSandbox's is compared for what it has, and a broken one is refused", async () => {
  const { digestVersion, checksum, tables, extensions } = before.result;
  const { result, warnings } = await agent.envelope('schema_diff', { ...base.id, baseDigest: { digestVersion, checksum, tables, extensions } });
  assert.deepEqual([result.changed, result.addedFunctions, warnings.length], [false, [], 1]);
  for (const baseDigest of [undefined, checksum, {}, { checksum, digestVersion, tables: [{ name: 't', columns: [1] }] }]) {
    await agent.refused('schema_diff', { ...box.id, baseDigest }, 'invalid_base_digest');
  }
  await agent.refused('schema_diff', { ...box.id, baseDigest: { ...before.result, digestVersion: 2 } }, 'schema_digest_version_mismatch');
});

test('snapshots are listed, replaced and deleted by name, and a long diff is cut', async () => {
  const named = (snapshotName) => ({ ...base.id, snapshotName });
  for (const name of ['b', 'A-1.x', 'b']) await agent.call('create_schema_snapshot', named(name));
  assert.deepEqual((await agent.call('list_schema_snapshots', base.id)).map(({ snapshotName }) => snapshotName), ['A-1.x', 'b']);
  await base.run("DO $$ BEGIN FOR n IN 1..60 LOOP EXECUTE format('CREATE TABLE public.t%s ()', n); END LOOP; END $$");
  const { added, truncated, changedObjects } = await agent.call('diff_schema_snapshot', named('b'));
  assert.deepEqual([added.length, truncated, changedObjects.added], [50, true, 60]);
  for (const deleted of [true, false]) assert.deepEqual(await agent.call('delete_schema_snapshot', named('b')), { snapshotName: 'b', deleted });
  await agent.declined('diff_schema_snapshot', named('b'), 'snapshot_not_found');
  for (const name of ['', '..', '../x', 'x'.repeat(81)]) await agent.declined('create_schema_snapshot', named(name), 'invalid_artifact_name');
  await agent.refused('list_schema_snapshots', { databaseId: 'none' }, 'database_not_found');
});
