// Arrays and objects as the parameters of a query.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { Home } from '../support/home.js';
import { Postgres } from '../support/postgres.js';

const postgres = await Postgres.create();
const url = await postgres.database('shop');
await postgres.sql("CREATE TYPE mood AS ENUM ('up', 'down'); CREATE EXTENSION vector", 'shop');
const peer = new Home().guestOn(url, ['--also', 'sql', '--allow-privileged-login']);
after(() => peer.close());
const value = async (expression, ...parameters) => (await peer.call('execute_sql', { sql: `SELECT ${expression} AS v`, parameters })).rows[0].v;

test('every element of an array arrives as it was sent', async () => {
  const odd = ['a "b"', 'c, d', 'e\\', '{f}', 'NULL', null, '', ' é '];
  for (const array of [odd, [], [['a', null], ['b', 'c']]]) assert.deepEqual(await value('$1::text[]', array), array);
  for (const [ids, count] of [[[1, '2'], 1], [[], 0], [null, 0], ['[1, 2]', 1], ['{1,2}', 1], ['[0:1]={1,2}', 1]]) {
    assert.equal(await value('(SELECT count(*)::int FROM k WHERE id = ANY($1))', ids), count);
  }
  assert.equal(await value("'up'::mood = ANY($1) AND true = ANY($2)", ['down', 'up'], [true]), true);
  const { plan } = await peer.call('explain_sql', { sql: 'SELECT FROM k WHERE v = ANY($1)', parameters: [['one', 'two']] });
  assert.equal(plan[0]['Actual Rows'], 1);
});

test('for json and vectors they stay JSON, and a null is SQL NULL', async () => {
  for (const json of [[1, 'a', null, [2]], { a: [1], b: null }, {}, []]) assert.deepEqual(await value('$1::jsonb', json), json);
  assert.deepEqual(await value('to_jsonb($1::jsonb[])', [[1], { a: 'b"' }, 'c']), [[1], { a: 'b"' }, 'c']);
  assert.deepEqual(await value('$1::vector', [1, 2]), [1, 2]);
  assert.equal(await value('$1::jsonb IS NULL', null), true);
  assert.equal(await value('$1::text', '[1]'), '[1]');
});

test('an array for a single value is refused, and does not just match nothing', async () => {
  for (const [sql, given] of [['SELECT FROM k WHERE v IN ($1)', ['one']], ['SELECT $1::text[]', [{ a: 1 }]], ['SELECT $1::int[]', {}]]) {
    assert.match((await peer.refused('execute_sql', { sql, parameters: [given] }, 'VALUE_INVALID')).hint, /= ANY\(\$1\)/);
  }
});
