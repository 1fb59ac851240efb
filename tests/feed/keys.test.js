// Keys of every kind, and their text.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Postgres } from '../support/postgres.js';
import { Site } from './support.js';

const postgres = await Postgres.create();
const ODD_SESSION = `SET DateStyle = 'German'; SET TimeZone = 'Asia/Kathmandu'; SET IntervalStyle = sql_standard;
  SET extra_float_digits = -5; SET bytea_output = escape; SET quote_all_identifiers = on; SET search_path = ''`;

test("a key of any type has one text, whatever the writer's and the reader's settings, and finds its row", async (t) => {
  const site = await Site.create(t, postgres, `
    CREATE SCHEMA aside; CREATE EXTENSION citext SCHEMA aside; CREATE TYPE mood AS ENUM ('calm', 'so so');
    CREATE DOMAIN temper AS mood; CREATE TYPE pair AS (day date, n int);
    ALTER ROLE CURRENT_USER SET TimeZone = 'America/St_Johns'`);
  const writer = await site.connect();
  await writer.query(ODD_SESSION);
  const samples = [
    ['bigint', '9007199254740993', '(9007199254740993)'],
    ['numeric', '1.50', '(1.50)'],
    ['text', '', '("")'],
    ['character(3)', 'a', '("a  ")'],
    ['uuid', '00000000-0000-0000-0000-00000000000A', '(00000000-0000-0000-0000-00000000000a)'],
    ['timestamptz', '2030-03-04 05:06:07.000008+01', '("2030-03-04 04:06:07.000008+00")'],
    ['date', '2030-03-04', '(2030-03-04)'],
    ['interval', 'P-1DT2H', '("-1 days +02:00:00")'],
    ['float8', '0.30000000000000004', '(0.30000000000000004)'],
    ['bytea', '\\x00ff', '("\\\\x00ff")'],
    ['money', '1234.5', '("$1,234.50")'],
    ['int[]', '{1,2}', '("{1,2}")'],
    ['daterange', '[2030-03-04,)', '("[2030-03-04,)")'],
    ['jsonb', '{"a":1}', '("{""a"": 1}")'],
    ['point', '(1,2)', '("(1,2)")'],
    ['aside.citext', 'Ab', '(Ab)'],
    ['temper', 'so so', '("so so")'],
    ['pair', '(2030-03-04,1)', '("(2030-03-04,1)")'],
  ];
  for (const [i, [type, value, key]] of samples.entries()) {
    const table = `sample_${i}`;
    await site.sql(`CREATE TABLE ${table} (id ${type}, note json); INSERT INTO ${table} VALUES (NULL)`);
    const consumer = await site.watch({ name: table, table, key: ['id'] });
    await writer.query(`INSERT INTO public.${table} VALUES ($1)`, [value]);
    assert.deepEqual(await consumer.changes(), [key], type);
    await writer.query(`UPDATE public.${table} SET note = '1' WHERE id::text IS NOT NULL`);
    assert.deepEqual(await consumer.changes(), [key], type);
    assert.deepEqual((await consumer.rows([key])).map(([found]) => found), [key], type);
    assert.deepEqual(await consumer.rows([]), []);
  }
  assert.deepEqual((await writer.query('SHOW TimeZone')).rows, [{ TimeZone: 'Asia/Kathmandu' }]);
});

for (const partitioned of [false, true]) {
  test(`composite keys and odd names work with ${partitioned ? 'row' : 'statement'} triggers`, async (t) => {
    const [schema, table] = ['a "b".c', "it's %s $body$; --"];
    const key = ['keys', 'Ünï "%1$s" $$ \\'];
    const quote = (name) => `"${name.replaceAll('"', '""')}"`;
    const target = `${quote(schema)}.${quote(table)}`;
    const site = await Site.create(t, postgres, `CREATE SCHEMA ${quote(schema)};
      CREATE TABLE ${target} (changed int, "new" int, "select" int, ${quote(key[1])} text, keys int, PRIMARY KEY (${key.map(quote)}))
      ${partitioned ? `PARTITION BY LIST (keys); CREATE TABLE rest PARTITION OF ${target} DEFAULT` : ''}`);
    const consumer = await site.watch({ name: "'; DROP %I \\ é", schema, table, columns: ['new', 'select', 'changed'] });
    const texts = ['', ' ', 'NULL', 'a,b', '(")', 'back\\slash\\', '{"}', 'line\nbreak', '🐘'];
    await site.sql(`INSERT INTO ${target} SELECT 0, 0, 0, unnest($1::text[]), 7`, [texts]);
    const keys = await consumer.changes();
    const { parts } = await site.step('split', { keys });
    assert.deepEqual(parts.sort(), texts.map((text) => ['7', text]).sort());
    assert.deepEqual((await consumer.rows(keys.slice(1))).map(([found]) => found).sort(), keys.slice(1));
    await site.sql(`UPDATE ${target} SET "select" = 1`);
    assert.deepEqual(await consumer.changes(), keys);
    await site.sql(`UPDATE ${target} SET keys = 8 WHERE ${quote(key[1])} = 'NULL'`);
    assert.deepEqual(await consumer.changes(), ['(7,NULL)', '(8,NULL)']);
  });
}

test('a key may repeat or hold NULL, and rows may trade keys', async (t) => {
  const site = await Site.create(t, postgres, `CREATE TABLE links (a int, b int);
    CREATE TABLE items (id int UNIQUE DEFERRABLE, title text); INSERT INTO items VALUES (1, 'a'), (2, 'b')`);
  const links = await site.watch({ name: 'links', table: 'links', key: ['a', 'b'] });
  await site.sql('INSERT INTO links VALUES (1, 2), (1, 2), (1, NULL), (3, 4)');
  assert.deepEqual((await links.batch()).keys.sort(), ['(1,)', '(1,2)', '(3,4)']);
  assert.deepEqual((await links.rows(['(1,)', '(1,2)'])).map(([key]) => key), ['(1,2)', '(1,2)', '(1,)']);
  assert.deepEqual((await site.step('split', { keys: ['(1,)', '1', '(1', '("1)', '(1)2'] })).parts, [['1', null], null, null, null, null]);

  const items = await site.watch({ columns: [] });
  await site.sql('UPDATE items SET id = 3 - id');
  await items.expect(1, 2);
});

test('a change is a change of bytes, in long and generated columns too', async (t) => {
  const version = Number((await postgres.sql('SHOW server_version_num'))[0].server_version_num);
  const site = await Site.create(t, postgres, `
    CREATE TABLE items (id int PRIMARY KEY, price numeric, body text, n int,
                        twice int GENERATED ALWAYS AS (n * 2) ${version >= 180000 ? 'VIRTUAL' : 'STORED'});
    INSERT INTO items SELECT 1, 1.0, string_agg(md5(n::text), ''), 1 FROM generate_series(1, 2000) AS n`);
  const consumer = await site.watch({ columns: ['price', 'body'] });
  const generated = await site.watch({ name: 'generated', columns: ['twice'] });
  await site.sql("UPDATE items SET n = 2, body = body || ''");
  await consumer.expect();
  await generated.expect(1);
  await site.sql('UPDATE items SET price = 1.00');
  await consumer.expect(1);
  await site.sql("UPDATE items SET body = left(body, -1) || '!'");
  await consumer.expect(1);
  if (version >= 180000) await site.refused('watch', { name: 'x', table: 'items', key: ['twice'] }, 'FEED_UNSUPPORTED');
});
