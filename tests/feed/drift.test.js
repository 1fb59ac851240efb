// The owner may do anything to the table. It works as it would without the feed, and the consumer is told.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { test } from 'node:test';
import { until } from '../support/basics.js';
import { Postgres, sql } from '../support/postgres.js';
import { ITEMS, PARTITIONED, SHAPES, Site } from './support.js';

const UNSUPPORTED = 'FEED_UNSUPPORTED';
const postgres = await Postgres.create();
const run = (name, args, input) => String(execFileSync(path.join(process.env.HOWDAH_TEST_BINDIR, name), args, { input }));

/** Every kind of write, and the report of each. */
async function exercise(site, consumer, table = 'items') {
  for (const statement of [`INSERT INTO ${table} (id) VALUES (7)`, `UPDATE ${table} SET title = 'new' WHERE id = 7`, `DELETE FROM ${table} WHERE id = 7`]) {
    await site.sql(statement);
    await consumer?.expect(7);
  }
}

for (const [shape, schema] of Object.entries(SHAPES)) {
  test(`on ${shape}, what changes rows unseen is named, even if it was undone`, async (t) => {
    const site = await Site.create(t, postgres, `${schema}; INSERT INTO items VALUES (1, 'a')`);
    const consumer = await site.watch({ columns: ['title'] });
    const trigger = await site.value("SELECT tgname FROM pg_trigger WHERE tgname LIKE '%row'");
    await exercise(site, consumer);
    for (const [statement, reason] of [
      ['ALTER TABLE items DISABLE TRIGGER USER; INSERT INTO items VALUES (2); ALTER TABLE items ENABLE TRIGGER USER', 'triggers_changed'],
      [`DROP TRIGGER ${trigger} ON items`, 'triggers_changed'],
      [`ALTER TRIGGER ${trigger} ON items RENAME TO mine`, 'triggers_changed'],
      ['ALTER TABLE items RENAME title TO t; UPDATE items SET t = id; ALTER TABLE items RENAME t TO title', 'columns_changed'],
      ['ALTER TABLE items DROP title; UPDATE items SET stock = 1; ALTER TABLE items ADD title text', 'columns_changed'],
      ['ALTER TABLE items ALTER title TYPE text USING upper(title)', 'columns_changed'],
      ["ALTER TABLE items ALTER title TYPE varchar(9); UPDATE items SET title = 'b'", 'columns_changed'],
      ['TRUNCATE items', 'truncated'],
      [`DROP TABLE items; ${schema}`, 'table_dropped'],
      [`DO $$ BEGIN EXECUTE 'DROP FUNCTION ' || (SELECT capture::regprocedure FROM howdah.feed_watches) || ' CASCADE'; END $$`, 'triggers_changed'],
    ]) {
      await site.sql(statement);
      await consumer.recover(reason);
      await exercise(site, consumer);
    }
    await site.sql('DROP SCHEMA howdah CASCADE');
    await exercise(site);
    await consumer.expectRescan('log_lost');
    await exercise(site, await consumer.start());
  });

  test(`on ${shape}, maintenance and other columns' changes cost no rescan`, async (t) => {
    const site = await Site.create(t, postgres, schema);
    const consumer = await site.watch({ columns: ['title'] });
    await exercise(site, consumer);
    for (const statement of [
      'ALTER TABLE items ADD extra int DEFAULT 5, DROP stock',
      'CREATE INDEX ON items (title); GRANT SELECT ON items TO PUBLIC',
      'VACUUM (FREEZE, ANALYZE)',
      'VACUUM FULL howdah.feed_log, howdah.feed_watches, pg_trigger, pg_attribute, pg_proc, pg_inherits',
      ...(schema === ITEMS ? ['VACUUM FULL items', 'ALTER TABLE items ALTER extra TYPE text'] : []),
    ]) {
      await site.sql(statement);
      await site.watch(consumer.watch);
      await exercise(site, consumer);
    }
  });

  test(`${shape} is as it was once its watches are removed`, async (t) => {
    const site = await Site.create(t, postgres, `${schema};
      CREATE TRIGGER own BEFORE UPDATE ON items FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()`);
    const dump = () => run('pg_dump', ['--exclude-schema=howdah', site.url]).replace(/^\\(un)?restrict .*/gm, '');
    const before = dump();
    await site.step('unwatch', { name: 'never made' });
    assert.equal(await site.value("SELECT to_regnamespace('howdah')"), null);
    const [first, second] = [await site.watch({ name: 'first' }), await site.watch({ name: 'second' })];
    assert.notEqual(dump(), before);
    await site.step('unwatch', { name: 'first' });
    await exercise(site, second);
    await first.expectRescan('log_lost');
    for (const name of ['second', 'second']) await site.step('unwatch', { name });
    assert.equal(dump(), before);
    assert.equal(await site.loggedKeys(), 0);
    assert.equal(await site.value("SELECT count(*)::int FROM pg_proc WHERE prosecdef AND pronamespace = 'howdah'::regnamespace"), 0);
  });
}

test('a key that is retyped, renamed or dropped stops no write', async (t) => {
  const site = await Site.create(t, postgres, ITEMS);
  const consumer = await site.watch();
  await exercise(site, consumer);
  await site.sql('ALTER TABLE items ALTER id TYPE bigint');
  await exercise(site);
  await consumer.recover('columns_changed');
  await site.sql('ALTER TABLE items ADD extra int');
  await consumer.recover('columns_changed');
  await exercise(site, consumer);

  await site.sql('ALTER TABLE items RENAME id TO code; INSERT INTO items VALUES (1); UPDATE items SET code = 2');
  const error = await site.refused('watch', { ...consumer.watch, key: ['id'] }, UNSUPPORTED);
  assert.match(error.message, /has no column "id"/);
  await consumer.recover('columns_changed');
  await site.sql('ALTER TABLE items DROP code; INSERT INTO items DEFAULT VALUES; DELETE FROM items');
  await consumer.expectRescan('columns_changed');
  assert.match((await site.refused('watch', consumer.watch, UNSUPPORTED)).message, /has no key/);
});

test('a write that cannot be recorded goes through, and is owned up to', async (t) => {
  const site = await Site.create(t, postgres, ITEMS);
  const consumer = await site.watch();
  await site.admin('ALTER TABLE howdah.feed_log ADD CHECK (cardinality(keys) < 1000)');
  await site.sql('INSERT INTO items SELECT generate_series(10, 2000)');
  await consumer.recover('capture_failed');
  await exercise(site, consumer);
});

test('a watch follows its name to the table that takes it over', async (t) => {
  const site = await Site.create(t, postgres, ITEMS);
  const consumer = await site.watch();
  await site.sql('ALTER TABLE items RENAME TO former');
  await exercise(site, null, 'former');
  await site.refused('watch', consumer.watch, 'TABLE_NOT_FOUND');
  await site.sql('CREATE TABLE items (LIKE former INCLUDING ALL)');
  await consumer.recover('table_renamed');
  await exercise(site, consumer);
  assert.equal(await site.triggers('former'), null);

  await site.watch({ columns: ['title', 'stock'] });
  await consumer.expectRescan('redefined');
  await exercise(site, await site.watch({ columns: ['stock', 'id', 'title'] }));
});

test("renaming an enum's label is a change of its rows", async (t) => {
  const site = await Site.create(t, postgres, "CREATE TYPE mood AS ENUM ('calm'); CREATE TABLE items (id int PRIMARY KEY, moods mood[])");
  const consumer = await site.watch();
  await site.sql("ALTER TYPE mood RENAME VALUE 'calm' TO 'still'");
  await consumer.recover('columns_changed');
});

test('partitions are followed when written to, truncated, attached and detached', async (t) => {
  const site = await Site.create(t, postgres, PARTITIONED);
  const consumer = await site.watch();
  assert.equal(await site.triggers(), 'row:A truncate:A');
  await exercise(site, consumer, 'low');
  for (const [statement, reason] of [
    ['TRUNCATE low', 'truncated'],
    ['ALTER TABLE low DISABLE TRIGGER USER', 'triggers_changed'],
    ['ALTER TABLE items DETACH PARTITION low; DELETE FROM low; ALTER TABLE items ATTACH PARTITION low FOR VALUES FROM (0) TO (100)', 'partitions_changed'],
    ['ALTER TABLE items DETACH PARTITION high CONCURRENTLY', 'partitions_changed'],
    ['CREATE TABLE more PARTITION OF items FOR VALUES FROM (100) TO (300) PARTITION BY LIST (id)', 'partitions_changed'],
    ['CREATE TABLE deep (LIKE items); INSERT INTO deep VALUES (200); ALTER TABLE more ATTACH PARTITION deep DEFAULT', 'partitions_changed'],
  ]) {
    await site.sql(statement);
    await consumer.recover(reason);
    await exercise(site, consumer, 'low');
  }
  assert.equal(await site.triggers('high'), null);
  await site.sql('DELETE FROM deep; INSERT INTO high (id) VALUES (101)');
  await consumer.expect(200);

  const leaf = await site.watch({ name: 'leaf', table: 'low' });
  await exercise(site, leaf, 'items');
  await site.sql('TRUNCATE items');
  await leaf.recover('truncated');
});

test('inheritance is followed, from above and from below', async (t) => {
  const site = await Site.create(t, postgres, `${ITEMS}; CREATE TABLE child (LIKE items INCLUDING ALL)`);
  const [parent, child] = [await site.watch(), await site.watch({ name: 'child', table: 'child' })];
  assert.equal(await site.triggers(), 'delete:O insert:O row:R truncate:A update:O');
  await site.sql('ALTER TABLE child INHERIT items');
  await parent.recover('partitions_changed');
  await child.recover('partitions_changed');
  for (const statement of ['INSERT INTO child VALUES (1)', 'UPDATE items SET stock = 1']) {
    await site.sql(statement);
    await parent.expect(1);
    await child.expect(1);
  }
  await site.sql('TRUNCATE child');
  await parent.recover('truncated');
  await site.step('unwatch', child.watch);
  await site.sql('ALTER TABLE child NO INHERIT items');
  await parent.recover('partitions_changed');
  assert.equal(await site.triggers('child'), null);
  await exercise(site, parent);
});

test('under row-level security, a row that goes out of sight is gone, and a new policy is drift', async (t) => {
  const site = await Site.create(t, postgres, `${ITEMS}; INSERT INTO items VALUES (1, 'a', 1), (2, 'b', 0)`);
  await site.createMirror();
  await site.assertMirrored();
  await site.sql('ALTER TABLE items ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY; CREATE POLICY stocked ON items USING (stock > 0)');
  assert.equal((await site.mirror()).rescan, 'policies_changed');
  assert.deepEqual(await site.sql('SELECT key FROM mirror'), [{ key: '(1)' }]);
  await site.admin('UPDATE items SET stock = 1 - stock');
  assert.deepEqual(await site.mirror(), { more: false });
  assert.deepEqual(await site.sql('SELECT key FROM mirror'), [{ key: '(2)' }]);
  await site.sql('ALTER POLICY stocked ON items USING (true)');
  assert.equal((await site.mirror()).rescan, 'policies_changed');
});

test('after a dump and a restore into another server, writes work and the consumer starts over', async (t) => {
  const site = await Site.create(t, postgres, ITEMS);
  await site.createMirror();
  await site.assertMirrored({ retained: 20 });
  await site.sql('DO $$ BEGIN FOR n IN 1..3000 LOOP PERFORM pg_current_xact_id(); COMMIT; END LOOP; END $$');
  for (let id = 100; id < 200; id++) await site.sql(`INSERT INTO items VALUES (${id})`);

  const copy = await Site.create(t, await Postgres.create(), 'SELECT');
  run('psql', ['-qX', '-vON_ERROR_STOP=1', copy.url], run('pg_dump', ['--no-owner', site.url]));
  await exercise(copy);
  assert.equal((await copy.mirror({ retained: 20 })).rescan, 'restored');
  await copy.sql('DELETE FROM items WHERE id = 100');
  assert.deepEqual(await copy.mirror({ retained: 20 }), { more: false });
  await copy.assertMirrored({ retained: 20 });
});

test('a position outlives a restart, and a crash is owned up to', async (t) => {
  const site = await Site.create(t, postgres, ITEMS);
  const consumer = await site.watch();
  await site.sql('INSERT INTO items VALUES (1)');
  postgres.restart();
  await consumer.expect(1);

  await site.reconnect();
  const backend = await site.value('SELECT pg_backend_pid()');
  await site.sql('INSERT INTO items VALUES (2)');
  process.kill(backend, 'SIGKILL');
  await until('the server has recovered', () => sql(site.url, 'TABLE howdah.feed_watches').then((rows) => rows.length === 0, () => false));
  await site.reconnect();
  await exercise(site);
  await consumer.recover('log_lost');
  await exercise(site, consumer);
});

test("a trigger of the user's that took the name of one of the feed's is neither replaced nor dropped", async (t) => {
  const site = await Site.create(t, postgres, ITEMS);
  const consumer = await site.watch();
  const name = await site.value("SELECT tgname FROM pg_trigger WHERE tgname ~ '_row$'");
  await site.sql(`CREATE OR REPLACE TRIGGER ${name} BEFORE UPDATE ON items FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()`);
  assert.match((await site.refused('watch', consumer.watch, UNSUPPORTED)).message, new RegExp(name));
  await site.step('unwatch', consumer.watch);
  assert.deepEqual(await site.sql('SELECT tgname FROM pg_trigger WHERE NOT tgisinternal'), [{ tgname: name }]);
});
