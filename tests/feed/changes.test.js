// What a consumer is told, and when.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { range, until } from '../support/basics.js';
import { countWaiting, Postgres } from '../support/postgres.js';
import { ITEMS, keysOf, RESCAN, SHAPES, Site } from './support.js';

const postgres = await Postgres.create();

for (const [shape, schema] of Object.entries(SHAPES)) {
  test(`on ${shape}, each consumer hears of its own columns`, async (t) => {
    const site = await Site.create(t, postgres, schema);
    const consumers = [
      await site.watch({ name: 'all' }),
      await site.watch({ name: 'title', columns: ['title'] }),
      await site.watch({ name: 'key', columns: [] }),
    ];
    for (const [statement, ...expected] of [
      ["INSERT INTO items VALUES (1, 'private', 1), (2, NULL, 2), (101, 'c', 3)", [1, 2, 101], [1, 2, 101], [1, 2, 101]],
      ['UPDATE items SET stock = 9 WHERE id = 1', [1], [], []],
      ["UPDATE items SET title = 'c'", [1, 2], [1, 2], []],
      ['UPDATE items SET title = title, id = id', [], [], []],
      ['UPDATE items SET title = NULL WHERE id = 101', [101], [101], []],
      ['UPDATE items SET id = 3 WHERE id = 2', [2, 3], [2, 3], [2, 3]],
      ['UPDATE items SET id = 103 WHERE id = 3', [3, 103], [3, 103], [3, 103]],
      ['INSERT INTO items (id) VALUES (1), (4) ON CONFLICT (id) DO UPDATE SET stock = 0', [1, 4], [4], [4]],
      [`MERGE INTO items USING (VALUES (1), (4), (5)) AS s (n) ON id = n WHEN MATCHED AND n = 4 THEN DELETE
        WHEN MATCHED THEN UPDATE SET title = 'm' WHEN NOT MATCHED THEN INSERT (id) VALUES (n)`, [1, 4, 5], [1, 4, 5], [4, 5]],
      ['BEGIN; DELETE FROM items; ROLLBACK', [], [], []],
      ['BEGIN; SAVEPOINT a; DELETE FROM items; ROLLBACK TO a; DELETE FROM items WHERE id = 5; COMMIT', [5], [5], [5]],
      ['BEGIN; SAVEPOINT a; DELETE FROM items WHERE id = 1; RELEASE a; COMMIT', [1], [1], [1]],
      ['DELETE FROM items WHERE false', [], [], []],
    ]) {
      await site.sql(statement);
      assert.deepEqual(await Promise.all(consumers.map((each) => each.changes())), expected.map((ids) => keysOf(ids)), statement);
    }
    assert.doesNotMatch(await site.value('SELECT string_agg(log::text, $$$$) FROM howdah.feed_log AS log'), /private/);
  });

  test(`on ${shape}, a large change comes in bounded batches, each key once`, async (t) => {
    const site = await Site.create(t, postgres, schema);
    const consumer = await site.watch();
    for (const [statement, limit] of [
      ['INSERT INTO items SELECT generate_series(1, 3000)', 700],
      ['UPDATE items SET stock = 1', 1000],
      // As a coarse clock would have it.
      ["UPDATE items SET stock = 2; UPDATE howdah.feed_log SET stamp = 'epoch' WHERE xid = pg_current_xact_id()", 450],
      ['DELETE FROM items', 2999],
    ]) {
      await site.sql(statement);
      const batches = [await consumer.batch(limit)];
      while (batches.at(-1).more) batches.push(await consumer.batch(limit));
      assert.equal(batches.length, Math.ceil(3000 / limit));
      assert.ok(batches.every((batch) => batch.keys.length <= limit));
      assert.deepEqual(batches.flatMap((batch) => batch.keys).sort(), keysOf(range(3000, 1)));
    }
  });

  test(`on ${shape}, the log stays bounded with no consumer, and only the absent one rescans`, async (t) => {
    const site = await Site.create(t, postgres, schema);
    const absent = await site.watch({ retained: 400 });
    const present = await site.watch({ retained: 400 });
    await site.sql("CREATE PROCEDURE fill(a int, b int) LANGUAGE plpgsql AS 'BEGIN FOR n IN a..b LOOP INSERT INTO items VALUES (n); COMMIT; END LOOP; END'");
    for (const round of range(20)) {
      await site.sql(`CALL fill(${round * 50}, ${round * 50 + 49})`);
      await present.expect(range(50, round * 50));
    }
    await absent.expectRescan('fell_behind');
    await site.sql('CALL fill(1000, 5000)');
    assert.ok((await site.loggedKeys()) < 1200);

    // One transaction is kept whole, however large, and goes once others have followed it.
    await present.start();
    await site.sql('UPDATE items SET stock = 1');
    await present.expect(range(5001));
    await site.sql('CALL fill(6000, 8000)');
    assert.ok((await site.loggedKeys()) < 1200);
    for (const stock of range(8)) await site.sql(`UPDATE items SET stock = -${stock} WHERE id < 1000`);
    assert.ok((await site.loggedKeys()) <= 4000);
  });
}

test('commits out of order are each reported once, also in the middle of a batch', async (t) => {
  const site = await Site.create(t, postgres, ITEMS);
  const consumer = await site.watch();
  const [first, second] = [await site.connect(), await site.connect()];
  await first.query('BEGIN; INSERT INTO items VALUES (1)');
  await second.query('BEGIN; INSERT INTO items VALUES (2)');
  await site.sql('INSERT INTO items VALUES (3), (4)');
  const late = await site.watch();
  assert.deepEqual(await consumer.batch(1), { keys: ['(3)'], more: true });
  await second.query('COMMIT');
  assert.deepEqual(await consumer.batch(1), { keys: ['(4)'], more: true });
  await consumer.expect(2);
  await consumer.expect();
  await first.query('INSERT INTO items VALUES (5); COMMIT');
  await consumer.expect(1, 5);
  await late.expect(1, 2, 5);
});

test('a transaction that outlasts the whole log is still reported, or else its loss is', async (t) => {
  const site = await Site.create(t, postgres, ITEMS);
  const consumer = await site.watch({ retained: 400 });
  const slow = await site.connect();
  await slow.query('BEGIN; SELECT pg_current_xact_id()');
  for (const round of range(12)) {
    await site.sql(`INSERT INTO items SELECT generate_series(${round * 100}, ${round * 100 + 99})`);
    await consumer.expect(range(100, round * 100));
  }
  assert.ok((await site.loggedKeys()) < 1200);
  await slow.query('INSERT INTO items VALUES (-1); COMMIT');
  const { position } = consumer;
  await consumer.expect(-1);

  // Prune exactly that transaction, which is older than all that the position has seen.
  consumer.position = position;
  await site.sql('SELECT howdah.feed_sweep(watch, 1, 1000, 1) FROM howdah.feed_watches, generate_series(1, 2)');
  assert.equal(await site.loggedKeys(), 0);
  await consumer.expectRescan('fell_behind');
});

test('a quiet watch never falls behind a busy one, and one question covers both', async (t) => {
  const site = await Site.create(t, postgres, `${ITEMS}; INSERT INTO items SELECT generate_series(1, 100)`);
  const quiet = await site.watch({ name: 'quiet', columns: ['title'], retained: 50 });
  const busy = await site.watch({ name: 'busy', columns: ['stock'], retained: 50 });
  for (const stock of range(10)) await site.sql(`UPDATE items SET stock = ${stock}`);
  const { changed } = await site.step('poll', { positions: [quiet.position, busy.position, quiet.position] });
  assert.deepEqual(changed, [false, true, false]);
  await busy.expectRescan('fell_behind');
  await quiet.expect();
});

test("a position kept with the consumer's work is undone with it", async (t) => {
  const site = await Site.create(t, postgres, ITEMS);
  await site.createMirror();
  await site.assertMirrored();
  await site.sql('INSERT INTO items VALUES (1), (2)');
  await site.refused('mirror', { name: 'mirror', table: 'items', after: 'SELECT 1 / 0' }, 'DATABASE_ERROR');
  assert.deepEqual(await site.sql('TABLE mirror'), []);
  assert.deepEqual(await site.mirror(), { more: false });
  assert.equal((await site.sql('TABLE mirror')).length, 2);
});

test('a consumer hears of what it writes itself after reading', async (t) => {
  const site = await Site.create(t, postgres, ITEMS);
  await site.createMirror();
  await site.assertMirrored();
  await site.sql('SELECT pg_advisory_lock(1)');
  const step = site.mirror({ before: 'SELECT pg_advisory_xact_lock(1)', after: 'INSERT INTO items VALUES (2)' });
  await until('the consumer has a transaction id', () => countWaiting(site.url));
  await site.sql('INSERT INTO items VALUES (1)');
  await site.sql('SELECT pg_advisory_unlock(1)');
  await step;
  await site.assertMirrored();
  assert.equal((await site.sql('TABLE mirror')).length, 2);
});

test('a damaged position, or one from the future, asks for a rescan', async (t) => {
  const site = await Site.create(t, postgres, ITEMS);
  const consumer = await site.watch();
  const good = consumer.position;
  for (consumer.position of ['', 'junk', good.slice(0, -3), '(,,,,,,)', good.replace(/,\)$/, ',5)')]) {
    await consumer.expectRescan('position_unknown');
  }
  await site.refused('poll', { positions: [good, 'junk'] }, RESCAN);
  consumer.position = good.replace(/\d+:\d+:/, '99999999:99999999:');
  await consumer.expectRescan('restored');
});
