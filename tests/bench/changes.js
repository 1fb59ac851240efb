// A confirmed update_rows, with its undo record, beside the bare UPDATE of the same rows.
// Usage: ./dev bench changes [ROUNDS [ROWS]]
import assert from 'node:assert/strict';
import { changesOn, prepareHome } from '../changes/support.js';
import { connect } from '../support/postgres.js';
import { machine, median, noteCost, report, spread } from './report.js';

const [rounds = 15, rows = 10_000] = process.argv.slice(2).map(Number);
const TARGET = 3;

const home = prepareHome(`[changes]\nundo_rows=${rows}`);
const server = await home.serve();
const { propose, undo } = changesOn(server.inProject(), home.url);
const client = await connect(home.url);
await client.query(`
  CREATE TABLE orders (id bigint PRIMARY KEY, customer int, status text, total numeric(10,2), placed_at timestamptz, note text);
  INSERT INTO orders SELECT i, i % 977, 'open', i / 7.0, now() - i * interval '1 minute', md5(i::text) FROM generate_series(1, ${rows * 10}) AS i`);

async function time(work) {
  await client.query('VACUUM ANALYZE orders');
  const began = performance.now();
  const result = await work();
  return [performance.now() - began, result];
}

const times = { bare: [], proposal: [], confirmed: [], undo: [] };
const filter = { must: [{ key: 'id', range: { lte: rows } }] };
for (let round = 0; round <= rounds; round++) {
  const [bare] = await time(() => client.query('UPDATE orders SET status = $1 WHERE id <= $2', [`bare ${round}`, rows]));
  const [proposal, { confirm }] = await time(() => propose('update_rows', { table: 'orders', filter, set: { status: `ours ${round}` } }));
  const [confirmed, change] = await time(confirm);
  assert.deepEqual([change.row_count, change.undo.available], [rows, true]);
  const [undone] = await time(() => undo(change));
  // The first round prepares statements and warms caches.
  if (round > 0) Object.entries({ bare, proposal, confirmed, undo: undone }).forEach(([name, value]) => times[name].push(value));
}

const ratios = times.confirmed.map((value, round) => value / times.bare[round]);
const [bare, proposal, confirmed, undone] = Object.values(times).map((values) => median(values).toFixed(1));
console.log(`${machine}; medians of ${rounds} rounds on ${rows} of ${rows * 10} rows`);
console.log(`       the proposal takes ${proposal} ms, and an undo with its proposal ${undone} ms`);
report(`a confirmed update: ${confirmed} ms, ${median(ratios).toFixed(2)} times the bare UPDATE's ${bare} ms (${spread(ratios)}; at most ${TARGET})`, median(ratios) <= TARGET);
noteCost('ms', median(times.confirmed), 'linear');
await client.end();
await server.stop();
process.exit();
