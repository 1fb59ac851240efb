// Each feature's benchmark at its size and at a tenth: no cost may grow faster than its job.
// Usage: ./dev bench growth [NAMES]
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { makeFolder } from '../support/basics.js';
import { report } from './report.js';

/** The arguments for a tenth. */
const TENTHS = { imports: [3, 50], feed: [2, 10_000], retrieval: [10_000, 20_000], graph: [0.1], sync: [0.1], sandbox: [3, 1_000_000], clusters: [3, 100], sql: [1, 1, 100_000] };
/** How many times a cost may grow when the job grows ten times, with room for caches and noise. */
const ALLOWED = { constant: 1.5, logarithmic: 3, linear: 15, sorting: 25 };

function run(name, args, stdio) {
  const file = path.join(makeFolder(), 'costs');
  const { status } = spawnSync(process.execPath, [path.join(import.meta.dirname, `${name}.js`), ...args], { stdio, env: { ...process.env, HOWDAH_BENCH_COSTS: file } });
  return { status, costs: fs.readFileSync(file, 'utf8').trim().split('\n').map((line) => JSON.parse(line)) };
}

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TENTHS)) {
  console.log(`\n== ${name}`);
  // The targets are for the full size, so only its report is shown.
  const [full, tenth] = [run(name, [], 'inherit'), run(name, TENTHS[name], ['ignore', 'ignore', 'inherit'])];
  if (full.status !== 0) process.exitCode = 1;
  assert.equal(tenth.costs.length, full.costs.length);
  for (const [index, { what, value, growth }] of full.costs.entries()) {
    const times = value / tenth.costs[index].value;
    report(`ten times the size, ${what}: ${times.toFixed(1)} times (${growth}, so at most ${ALLOWED[growth]}), ${tenth.costs[index].value.toPrecision(3)} to ${value.toPrecision(3)}`, times <= ALLOWED[growth]);
  }
}
