// The feed on either side of a real subscription.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { root, until } from '../support/basics.js';
import { Postgres } from '../support/postgres.js';
import { ITEMS, SHAPES, Site } from './support.js';

const [upstream, downstream] = [await Postgres.create(), await Postgres.create()];
upstream.configure('wal_level=logical');
downstream.configure('wal_retrieve_retry_interval=100ms\nmax_logical_replication_workers=6');
for (const server of [upstream, downstream]) server.restart();

async function link(t, schema) {
  const source = await Site.create(t, upstream, `${ITEMS}; INSERT INTO items VALUES (1, 'a'), (101, 'b')`);
  const target = await Site.create(t, downstream, schema);
  const rows = async (site) => JSON.stringify(await site.sql('SELECT id, title, stock FROM items ORDER BY id'));
  const write = async (statement) => {
    await source.sql(statement);
    await until('the subscriber has caught up', async () => (await rows(source)) === (await rows(target)));
  };
  const subscribe = async (tables, options = 'enabled') => {
    await source.admin(`CREATE PUBLICATION outgoing FOR ${tables}`);
    await target.admin(`CREATE SUBSCRIPTION ${target.name} CONNECTION '${upstream.url(source.name)}' PUBLICATION outgoing WITH (${options})`);
    t.after(() => target.admin(`DROP SUBSCRIPTION ${target.name}`));
  };
  return { source, target, write, subscribe };
}

async function followStream({ target, write }, consumer) {
  await write('SELECT');
  await until('the first copy is done', () => target.value("SELECT bool_and(srsubstate IN ('s', 'r')) FROM pg_subscription_rel"));
  await consumer.expect(1, 101);
  for (const [statement, ...ids] of [
    ['INSERT INTO items VALUES (2), (102)', 2, 102],
    ['UPDATE items SET stock = 5'],
    ["UPDATE items SET title = 'c' WHERE id = 101", 101],
    ['UPDATE items SET id = 103 WHERE id = 2', 2, 103],
    ['DELETE FROM items WHERE id = 1', 1],
  ]) {
    await write(statement);
    await consumer.expect(ids);
  }
  await write('TRUNCATE items');
  await consumer.recover('truncated');
}

for (const [shape, schema] of Object.entries(SHAPES)) {
  test(`${shape} that is subscribed reports the first copy and the stream`, async (t) => {
    const pair = await link(t, schema);
    await pair.subscribe('TABLE items', 'enabled = false');
    const consumer = await pair.target.watch({ columns: ['title'] });
    assert.equal(await pair.target.triggers(), 'row:A truncate:A');
    await pair.target.admin(`ALTER SUBSCRIPTION ${pair.target.name} ENABLE`);
    await followStream(pair, consumer);
  });
}

test('a table that is subscribed only after it was watched misses nothing', async (t) => {
  const pair = await link(t, ITEMS);
  const consumer = await pair.target.watch({ columns: ['title'] });
  await pair.subscribe('TABLE items');
  await followStream(pair, consumer);
});

test("a database that publishes all its tables is refused until the manual's step is taken, and its subscriber never stops", async (t) => {
  const { source, target, write, subscribe } = await link(t, ITEMS);
  await subscribe('ALL TABLES');
  const error = await source.refused('watch', { name: 'test', table: 'items' }, 'FEED_UNSUPPORTED');
  assert.match(error.message, /publishes all its tables/);
  assert.equal(await source.value("SELECT to_regnamespace('howdah')"), null);

  const [step] = fs.readFileSync(path.join(root, 'data/docs/change-feed.md'), 'utf8').match(/CREATE SCHEMA[^`]*/);
  for (const site of [target, source]) await site.sql(step);
  const consumer = await source.watch({ retained: 16 });
  await write('INSERT INTO items SELECT generate_series(2, 50)');
  for (let id = 2; id < 30; id++) await source.sql(`DELETE FROM items WHERE id = ${id}`);
  await consumer.recover('fell_behind');
  await write('DELETE FROM items WHERE id = 1');
  await consumer.expect(1);
  await source.step('unwatch', consumer.watch);
  await write('DELETE FROM items');
});
