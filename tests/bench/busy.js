// Reads while an import, an embedding run and a graph build go on in the same project.
// Usage: ./dev bench busy [SECONDS]
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { Agent } from '../context/support.js';
import { range, until } from '../support/basics.js';
import { load, prepareHome, startHowdah, workloads } from './load.js';
import { machine, report } from './report.js';

const [seconds = 20] = process.argv.slice(2).map(Number);
const home = await prepareHome();
const howdah = await startHowdah(home);
const agent = new Agent(howdah.peer);
await home.sql(`CREATE TABLE notes AS SELECT id, id AS item, name || ' wrote from ' || email AS body FROM items WHERE id <= 200000;
  ALTER TABLE notes ADD PRIMARY KEY (id), ADD FOREIGN KEY (item) REFERENCES items`);
home.say('graph', 'build');
const file = path.join(home.folder, 'more.csv');
fs.writeFileSync(file, `id,name\n${range(500000).map((id) => `${id},Customer ${id}`).join('\n')}`);

console.log(machine);
const calm = await load(howdah, workloads[0], 5);
const embedding = await agent.embed('notes', 'all-MiniLM-L6-v2');
const countEmbedded = async () => (await howdah.peer.call('get_embedding_configuration', { configuration_id: embedding })).progress.embedded_rows;
const before = await until('the embedding has begun', countEmbedded, 120);

let going = true;
async function repeat(job) {
  let count = 0;
  for (; going; count++) await job(count);
  return count;
}
const jobs = Promise.all([
  repeat(async (count) => assert.equal((await home.spawn(['import', file, '--table', `more_${count}`]).ended).status, 0)),
  repeat(async () => assert.equal((await home.spawn(['graph', 'build']).ended).status, 0)),
]);
const busy = await load(howdah, workloads[0], seconds);
const embedded = (await countEmbedded()) - before;
going = false;
const [imports, builds] = await jobs;
const tell = ({ rate, p99 }) => `${rate.toFixed(0)} calls/s, p99 ${p99.toFixed(1)} ms`;
report(`reads beside ${imports} imports, ${builds} builds and ${embedded} embedded rows: ${busy.failed} failed; ${tell(busy)}; alone ${tell(calm)}`, busy.failed === 0 && embedded > 0);
process.exit();
