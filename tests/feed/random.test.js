// Writers hammer a table at random while consumers keep copies of it. HOWDAH_TEST_SEED repeats their choices.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { range, sleep } from '../support/basics.js';
import { Postgres } from '../support/postgres.js';
import { RESCAN, SHAPES, Site } from './support.js';

const SEED = Number(process.env.HOWDAH_TEST_SEED ?? Date.now() % 1e9);
// Wide enough that most rows are written once, so that no later write hides a missed one.
const IDS = 14000;
const postgres = await Postgres.create();

function makeRandom(seed) {
  let state = seed + 1;
  return (below) => (state = (state * 48271) % 2147483647) % below;
}

function chooseWrite(random) {
  const [id, value, width] = [random(IDS), random(1000), random(8)];
  return [
    `INSERT INTO items SELECT n, ${value} FROM generate_series(${id}, ${id + width}) AS n ON CONFLICT (id) DO UPDATE SET stock = ${value}`,
    `UPDATE items SET title = ${value} WHERE id BETWEEN ${id} AND ${id + width}`,
    `UPDATE items SET id = ${random(IDS)} WHERE id = ${id}`,
    `DELETE FROM items WHERE id BETWEEN ${id} AND ${id + width}`,
    `SAVEPOINT s; DELETE FROM items WHERE id = ${id}; ${value % 2 ? 'ROLLBACK TO' : 'RELEASE'} s`,
  ][random(5)];
}

async function hammer(client, random) {
  for (let left = 120; left > 0; left--) {
    try {
      await client.query(`BEGIN ISOLATION LEVEL ${random(3) ? 'READ COMMITTED' : 'REPEATABLE READ'}`);
      for (let writes = 1 + random(3); writes > 0; writes--) await client.query(chooseWrite(random));
      await sleep(random(20) ? random(8) : 100);
      await client.query(random(10) ? 'COMMIT' : 'ROLLBACK');
    } catch (error) {
      // Only what the writers do to each other.
      assert.ok(['23505', '40001', '40P01'].includes(error.code) && !/howdah/.test(error.where), error);
      await client.query('ROLLBACK');
    }
  }
}

/** A copy in memory, begun from the snapshot of its scan. */
class Copy {
  rescans = -1;

  constructor(site, watch) {
    Object.assign(this, { site, watch: { table: 'items', ...watch } });
  }

  async scan() {
    const { rows, position } = await this.site.step('scan', this.watch);
    Object.assign(this, { rows: new Map(rows), position, rescans: this.rescans + 1 });
    return true;
  }

  async follow(limit) {
    const reply = await this.site.peer.attempt('follow', { step: 'read', position: this.position, limit });
    if (reply.isError) {
      const { error } = JSON.parse(reply.content[0].text);
      assert.deepEqual([error.code, error.details.reason], [RESCAN, 'fell_behind']);
      return this.scan();
    }
    const { keys, position, more } = reply.structuredContent;
    const { rows } = await this.site.step('fetch', { ...this.watch, keys });
    for (const key of keys) this.rows.delete(key);
    for (const [key, value] of rows) this.rows.set(key, value);
    this.position = position;
    return more;
  }
}

for (const [shape, schema] of Object.entries(SHAPES)) {
  test(`copies of ${shape} end up equal to it (seed ${SEED})`, async (t) => {
    const site = await Site.create(t, postgres, `${schema}; INSERT INTO items SELECT generate_series(0, ${IDS}, 2)`);
    const random = makeRandom(SEED);
    const copies = [new Copy(site, { name: 'roomy' }), new Copy(site, { name: 'tight', retained: 300 })];
    await site.createMirror();
    await site.mirror();
    for (const copy of copies) await site.watch(copy.watch);

    let writing = true;
    const clients = await Promise.all(range(6).map(() => site.connect()));
    const writers = Promise.all(clients.map((client, i) => hammer(client, makeRandom(SEED + 7919 * (i + 1)))));
    await Promise.all([
      writers.finally(() => (writing = false)),
      ...copies.map(async (copy) => {
        await copy.scan();
        while (writing) await copy.follow(1 + random(200));
        while (await copy.follow(500));
      }),
      (async () => {
        while (writing) assert.equal((await site.mirror({ limit: 1 + random(200) })).rescan, undefined);
      })(),
    ]);

    const truth = new Map((await site.sql("SELECT '(' || id || ')' AS key, items::text FROM items")).map(Object.values));
    for (const copy of copies) assert.deepEqual(copy.rows, truth, copy.watch.name);
    assert.equal(copies[0].rescans, 0);
    await site.assertMirrored();
  });
}
