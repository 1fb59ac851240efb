// How every benchmark states its figures. A missed target makes the process exit with 1.
import fs from 'node:fs';
import os from 'node:os';

export const machine = `${os.cpus().length} x ${os.cpus()[0].model}`;
export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
export const spread = (ratios) => `${Math.min(...ratios).toFixed(2)} to ${Math.max(...ratios).toFixed(2)}`;

export function report(text, met) {
  console.log(`${met ? 'met   ' : 'MISSED'} ${text}`);
  if (!met) process.exitCode = 1;
}

/** For growth.js. `growth` says how the cost should follow the size of the job. */
export function noteCost(what, value, growth) {
  if (process.env.HOWDAH_BENCH_COSTS) fs.appendFileSync(process.env.HOWDAH_BENCH_COSTS, `${JSON.stringify({ what, value, growth })}\n`);
}
