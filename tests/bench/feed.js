// What the change feed costs the user's writes: each beside the same write to a twin with no watch.
// Usage: ./dev bench feed [ROUNDS [ROWS]]
import assert from 'node:assert/strict';
import path from 'node:path';
import { build, range } from '../support/basics.js';
import { Home } from '../support/home.js';
import { connect } from '../support/postgres.js';
import { machine, median, noteCost } from './report.js';

const [rounds = 5, bulkRows = 100_000] = process.argv.slice(2).map(Number);
const singleRows = bulkRows / 50;
const values = (id) => `${id}, 'Customer ' || ${id}, 'user' || ${id} || '@example.org', 0, now(), md5(${id}::text)`;
const writes = [
  ['insert', (table) => `INSERT INTO ${table} VALUES (${values('$1::int')})`, (table) => `INSERT INTO ${table} SELECT ${values('n')} FROM generate_series(1, ${bulkRows}) AS n`],
  ['update', (table) => `UPDATE ${table} SET name = name || '!'`],
  ['update of another column', (table) => `UPDATE ${table} SET quantity = quantity + 1`],
  ['delete', (table) => `DELETE FROM ${table}`],
].map(([name, single, bulk]) => ({ name, single: bulk ? single : (table) => `${single(table)} WHERE id = $1`, bulk: bulk ?? single }));
const setups = [
  { name: 'statement triggers', table: 'whole_1', twin: 'whole_0', watches: 1 },
  { name: 'three watches', table: 'whole_3', twin: 'whole_0', watches: 3 },
  { name: 'row triggers', table: 'parted_1', twin: 'parted_0', watches: 1 },
];
const tables = [...new Set(setups.flatMap(({ table, twin }) => [twin, table]))];

async function time(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

const home = new Home({ env: { HOWDAH_PLUGIN_PATH: path.join(build, 'tests/plugins/feed') } });
home.json('setup');
const url = home.say('project', 'url', 'default');
const client = await connect(url);
const peer = home.stdioOn(url, ['--features', 'follower']);

for (const table of tables) {
  const parts = `PARTITION BY RANGE (id); CREATE TABLE ${table}_all PARTITION OF ${table} DEFAULT`;
  await client.query(`CREATE TABLE ${table} (id int PRIMARY KEY, name text, email text, quantity int, created_at timestamptz, note text)
                      ${table.startsWith('parted') ? parts : ''}`);
}
const watch = (table, number) => peer.call('follow', { step: 'watch', name: `${table} ${number}`, table, columns: ['name'] });
for (const { table, watches } of setups) for (const number of range(watches)) await watch(table, number);

/** Milliseconds for each table. Statements take turns, so that a noisy moment falls on all alike. */
async function writeSingly(write) {
  const spent = Object.fromEntries(tables.map((table) => [table, 0]));
  for (const id of range(singleRows, 1)) {
    for (const table of tables) {
      spent[table] += await time(() => client.query({ name: `${write.name} ${table}`, text: write.single(table), values: [id] }));
    }
  }
  return spent;
}

async function writeInBulk(write) {
  const spent = {};
  for (const table of tables) spent[table] = await time(() => client.query(write.bulk(table)));
  return spent;
}

async function measure(title, run, rows) {
  const samples = new Map(writes.map((write) => [write, []]));
  for (let round = 0; round < rounds; round++) {
    const { position } = await watch('whole_1', 0);
    await client.query('VACUUM ANALYZE');
    for (const write of writes) {
      samples.get(write).push(await run(write));
      if (write === writes[0]) assert.equal((await peer.call('follow', { step: 'read', position, limit: 10 })).keys.length, 10);
    }
  }
  if (run === writeInBulk) noteCost('ms for a watched insert', median(samples.get(writes[0]).map((each) => each.whole_1)), 'linear');
  console.log(`\n${title}: times as long as with no watch (and microseconds added to a row)`);
  for (const [write, spent] of samples) {
    const cells = setups.map(({ name, table, twin }) => {
      const added = (median(spent.map((each) => each[table] - each[twin])) * 1000) / rows;
      return `${name} ${median(spent.map((each) => each[table] / each[twin])).toFixed(2)} (${added.toFixed(1)})`.padEnd(33);
    });
    console.log(`  ${write.name.padEnd(26)}${cells.join('').trimEnd()}`);
  }
}

async function measurePoll() {
  const { position } = await watch('whole_1', 0);
  const queries = [
    { name: 'poll', text: 'SELECT * FROM howdah.feed_read($1::text::howdah.feed_position, 0)', values: [position] },
    { name: 'lookup', text: 'SELECT * FROM whole_0 WHERE id = $1', values: [1] },
  ];
  const samples = [];
  while (samples.length < singleRows) samples.push([await time(() => client.query(queries[0])), await time(() => client.query(queries[1]))]);
  const [poll, lookup] = [0, 1].map((side) => median(samples.map((sample) => sample[side])) * 1000);
  console.log(`\nAsking whether anything changed: ${(poll / lookup).toFixed(2)} times a lookup by key (${poll.toFixed(0)} against ${lookup.toFixed(0)} microseconds)`);
}

console.log(`${machine}; one connection; medians of ${rounds} rounds`);
await measure('One row to a transaction', writeSingly, singleRows);
await client.query('SET synchronous_commit = off');
await measure('The same without waiting for the disk', writeSingly, singleRows);
await measure(`${bulkRows} rows to a statement`, writeInBulk, bulkRows);
await measurePoll();
await client.end();
await peer.close();
