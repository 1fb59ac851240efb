// `howdah import` beside psql's \copy, on one file and one PostgreSQL, in interleaved rounds.
// Usage: ./dev bench imports [ROUNDS [MEGABYTES]]
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { howdah, makeFolder, range } from '../support/basics.js';
import { Home } from '../support/home.js';
import { machine, median, noteCost, report, spread } from './report.js';

const [rounds = 3, megabytes = 500] = process.argv.slice(2).map(Number);
const MAX_RESIDENT_MEGABYTES = 64;
const COLUMNS = 'id integer, name text, email text, quantity integer, price numeric, active boolean, created_at timestamp, note text';

function writeFile(file) {
  const line = (id) => {
    const moment = new Date(1.9e12 + id * 1000).toISOString().slice(0, 19).replace('T', ' ');
    const note = id % 10 ? `order ${(id * 2654435761).toString(36)}` : `"Said ""later"", on day ${id % 365}"`;
    return `${id},Customer ${id},user${id}@example.org,${id % 97},${((id % 100000) / 100).toFixed(2)},${id % 2 === 0},${moment},${note}\n`;
  };
  let rows = 0;
  fs.writeFileSync(file, `${COLUMNS.replaceAll(/ \w+(,|$) ?/g, '$1')}\n`);
  for (; fs.statSync(file).size < megabytes * 1e6; rows += 10000) fs.appendFileSync(file, range(10000, rows + 1).map(line).join(''));
  return rows;
}

const home = new Home();
home.json('setup');
home.url = home.say('project', 'url', 'default');
const psql = path.join(home.json('postgres', 'status').bindir, 'psql');
const file = path.join(makeFolder(), 'items.csv');
const rows = writeFile(file);

async function time(program, args, { exists }) {
  await home.sql(`DROP TABLE IF EXISTS items; ${exists ? `CREATE TABLE items (${COLUMNS}) WITH (autovacuum_enabled = off)` : ''}`);
  const start = performance.now();
  const child = spawn(program, args, { env: home.env, stdio: ['ignore', 'ignore', 'inherit'] });
  let resident = 0;
  const watch = setInterval(() => {
    const status = fs.existsSync(`/proc/${child.pid}`) ? fs.readFileSync(`/proc/${child.pid}/status`, 'utf8') : '';
    resident = Math.max(resident, (status.match(/VmHWM:\s+(\d+)/)?.[1] ?? 0) / 1024);
  }, 100);
  assert.deepEqual(await once(child, 'close'), [0, null]);
  const seconds = (performance.now() - start) / 1000;
  clearInterval(watch);
  assert.deepEqual(await home.sql('SELECT count(*)::int AS rows FROM items'), [{ rows }]);
  return { seconds, resident };
}

console.log(`${machine}; ${megabytes} MB, ${rows} rows; medians of ${rounds} rounds`);
const samples = [];
while (samples.length < rounds) {
  samples.push({
    append: await time(howdah, ['import', file, '--table', 'items', '--mode', 'append_existing'], { exists: true }),
    psql: await time(psql, ['-X', home.url, '-c', `\\copy items FROM '${file}' CSV HEADER`], { exists: true }),
    create: await time(howdah, ['import', file, '--table', 'items'], { exists: false }),
  });
}
const seconds = (side) => median(samples.map((sample) => sample[side].seconds)).toFixed(1);
for (const [side, what, target] of [['append', 'into a table that exists', 0.8], ['create', 'with type inference and a key', 0.5]]) {
  const ratios = samples.map((sample) => sample.psql.seconds / sample[side].seconds);
  report(`import ${what}: ${median(ratios).toFixed(2)} times psql (at least ${target}; rounds ${spread(ratios)}), ${seconds(side)} against ${seconds('psql')} s`, median(ratios) >= target);
}
const resident = Math.max(...samples.flatMap(({ append, create }) => [append.resident, create.resident]));
report(`most resident while importing: ${resident.toFixed(1)} MB (under ${MAX_RESIDENT_MEGABYTES})`, resident < MAX_RESIDENT_MEGABYTES);
noteCost('seconds to import', median(samples.map(({ create }) => create.seconds)), 'linear');
noteCost('MB', resident, 'constant');
process.exit();
