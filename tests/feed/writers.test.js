// The application's sessions, and what the feed asks of its own role.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { range, until } from '../support/basics.js';
import { countWaiting, Postgres, sql } from '../support/postgres.js';
import { ITEMS, PARTITIONED, SHAPES, Site } from './support.js';

const postgres = await Postgres.create();

async function createRole(site) {
  await site.admin(`CREATE ROLE app_${site.name} LOGIN PASSWORD 'secret'`);
  return [`app_${site.name}`, await site.connect(`app_${site.name}:secret`)];
}

for (const [shape, schema] of Object.entries(SHAPES)) {
  test(`on ${shape}, a writer needs no rights on Howdah's schema, and gains none`, async (t) => {
    const site = await Site.create(t, postgres, schema);
    const [role, app] = await createRole(site);
    await site.sql(`GRANT INSERT, TRUNCATE ON items TO ${role}; CREATE SCHEMA own; GRANT ALL ON SCHEMA own TO ${role}`);
    const consumer = await site.watch({ retained: 16 });
    await app.query(`SET search_path = own, pg_catalog, public; CREATE TEMP TABLE changed_rows (id int);
      CREATE FUNCTION cardinality(text[]) RETURNS int LANGUAGE sql RETURN 1 / (random() * 0)`);
    for (const id of range(40)) await app.query(`INSERT INTO items VALUES (${id})`);
    assert.equal(await site.loggedKeys(), 17);
    await consumer.start();
    await app.query('INSERT INTO items VALUES (101)');
    await consumer.expect(101);
    await app.query('TRUNCATE items');
    await consumer.expectRescan('truncated');
    await assert.rejects(app.query('TABLE howdah.feed_log'), /permission denied for schema howdah/);
  });

  test(`on ${shape}, a writer's session is left as it was`, async (t) => {
    const site = await Site.create(t, postgres, `${schema}; CREATE SEQUENCE ids START 50`);
    await site.sql('SELECT setseed(0.5)');
    const lucky = await site.value('SELECT random()');
    const consumer = await site.watch({ retained: 16 });
    await site.sql("SELECT setseed(0.5); INSERT INTO items VALUES (nextval('ids'))");
    assert.deepEqual(await site.sql('SELECT lastval()::int, random()'), [{ lastval: 50, random: lucky }]);
    await site.sql('BEGIN; UPDATE items SET stock = 1');
    assert.deepEqual(await site.sql("SELECT name FROM pg_cursors WHERE name <> ''"), []);
    await site.sql('COMMIT');
    await consumer.expect(50);

    await site.admin('SET session_replication_role = replica; DELETE FROM items');
    await consumer.expect(50);
  });
}

test('a long transaction spends no subtransaction ids on the feed', async (t) => {
  const site = await Site.create(t, postgres, ITEMS);
  await site.watch({ retained: 100000000 });
  const first = Number(await site.value('SELECT pg_current_xact_id()'));
  await site.sql('DO $$ BEGIN FOR n IN 1..200 LOOP INSERT INTO items VALUES (n); END LOOP; END $$');
  assert.ok(Number(await site.value('SELECT pg_current_xact_id()')) - first < 50);
});

test('writers at every isolation level prune without waiting for each other or failing', async (t) => {
  const site = await Site.create(t, postgres, ITEMS);
  await site.watch({ retained: 16 });
  const [first, second] = [await site.connect(), await site.connect()];
  let id = 0;
  for (const level of ['READ COMMITTED', 'REPEATABLE READ', 'SERIALIZABLE']) {
    for (const overlap of range(30).map((round) => round % 2)) {
      for (const client of [first, second]) await client.query(`BEGIN ISOLATION LEVEL ${level}; SELECT 1`);
      await first.query(`INSERT INTO items VALUES (${++id})`);
      if (!overlap) await first.query('COMMIT');
      await second.query(`INSERT INTO items VALUES (${++id}); COMMIT`);
      if (overlap) await first.query('COMMIT');
    }
    assert.ok((await site.loggedKeys()) < 40, level);
  }
});

test('another owner of the table may still add partitions', async (t) => {
  const site = await Site.create(t, postgres, 'SELECT');
  const [role, app] = await createRole(site);
  await site.admin(`GRANT CREATE ON SCHEMA public TO ${role}`);
  await app.query(`${PARTITIONED}; GRANT ALL ON items TO ${site.name}`);
  await site.refused('watch', { name: 'test', table: 'items' }, 'FEED_PRIVILEGE_REQUIRED');
  await site.admin(`GRANT ${role} TO ${site.name}`);
  const consumer = await site.watch();
  await app.query('CREATE TABLE rest PARTITION OF items DEFAULT');
  await consumer.recover('partitions_changed');
  await app.query('INSERT INTO rest VALUES (10000000)');
  await consumer.expect(10000000);
});

test('what cannot be watched is refused, and nothing is left in the database', async (t) => {
  const site = await Site.create(t, postgres, `${ITEMS}; CREATE VIEW seen AS TABLE items; CREATE TABLE bare (n int);
    CREATE MATERIALIZED VIEW kept AS TABLE items; CREATE TABLE spread (id int) PARTITION BY LIST (id)`);
  await site.admin(`CREATE FOREIGN DATA WRAPPER nothing; CREATE SERVER nowhere FOREIGN DATA WRAPPER nothing;
    CREATE FOREIGN TABLE far PARTITION OF spread DEFAULT SERVER nowhere`);
  for (const [watch, message] of [
    ...['seen', 'kept', 'spread'].map((table) => [{ table, key: ['id'] }, /triggers cannot follow/]),
    [{ schema: 'pg_catalog', table: 'pg_class' }, /triggers cannot follow/],
    [{ table: 'bare' }, /has no key/],
    [{ table: 'items', key: [] }, /has no key/],
    [{ table: 'items', key: ['id', 'id'] }, /named twice/],
    [{ table: 'items', columns: ['Title'] }, /no column "Title"/],
  ]) {
    assert.match((await site.refused('watch', { name: 'test', ...watch }, 'FEED_UNSUPPORTED')).message, message);
  }
  assert.equal(await site.value("SELECT to_regnamespace('howdah')"), null);
  await site.watch();
  await site.refused('watch', { name: 'loop', schema: 'howdah', table: 'feed_log', key: ['xid'] }, 'FEED_UNSUPPORTED');
});

test('a watch gives way to a long transaction rather than hold up other writers', async (t) => {
  const site = await Site.create(t, postgres, ITEMS);
  const settled = await site.watch({ name: 'settled' });
  const slow = await site.connect();
  await slow.query('BEGIN; INSERT INTO items VALUES (1)');
  await site.watch(settled.watch);
  const refusal = site.refused('watch', { name: 'test', table: 'items' }, 'FEED_TABLE_BUSY');
  await until('it waits for the lock', () => countWaiting(site.url));
  await site.sql('INSERT INTO items VALUES (2)');
  assert.equal((await refusal).retryable, true);
  await slow.query('COMMIT');
  const consumers = await Promise.all(range(4).map(() => site.watch()));
  await site.sql('INSERT INTO items VALUES (3)');
  for (const consumer of consumers) await consumer.expect(3);
});

test('behind PgBouncer it all works, and leaves nothing in the session', async (t) => {
  const port = await postgres.pgbouncer(1);
  const site = await Site.create(t, postgres, 'CREATE TABLE items (id timestamptz PRIMARY KEY)', { port });
  const pooled = postgres.url(site.name, 'postgres', port);
  const session = () => sql(pooled, `SELECT name, setting FROM pg_settings WHERE name <> 'application_name' AND name NOT LIKE 'plpgsql.%'
                                     UNION ALL SELECT name, statement FROM pg_prepared_statements
                                     UNION ALL SELECT locktype, mode FROM pg_locks WHERE locktype = 'advisory'`);
  const before = await session();
  await site.createMirror();
  await site.assertMirrored();
  await sql(pooled, "INSERT INTO items SELECT timestamptz '2030-01-01' + n * interval '1 hour' FROM generate_series(1, 50) AS n");
  assert.deepEqual(await site.mirror({ limit: 20 }), { more: true });
  await site.assertMirrored({ limit: 20 });
  await site.step('unwatch', { name: 'mirror' });
  assert.deepEqual(await session(), before);
});
