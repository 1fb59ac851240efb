// Mixed calls for a long while, and connections that come and go: neither may leave anything behind.
// Usage: ./dev bench soak [SECONDS]
import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import { Agent } from '../context/support.js';
import { range, sleep } from '../support/basics.js';
import { legacy } from '../support/peers.js';
import { prepareEmptyHome } from './load.js';
import { machine, median, report } from './report.js';

const [seconds = 600] = process.argv.slice(2).map(Number);
const NOISE_MEGABYTES = 1;
const home = prepareEmptyHome();
await home.sql(`CREATE TABLE note (id int PRIMARY KEY, body text, parent int REFERENCES note);
  INSERT INTO note SELECT id, 'note ' || id, id / 10 FROM generate_series(0, 199) AS id`);
const server = await home.serve();
const peer = server.inProject();
const agent = new Agent(peer);
await agent.index('note', 'all-MiniLM-L6-v2');
home.say('graph', 'build');

const CALLS = [
  (id) => peer.rows('note', { filter: { must: [{ key: 'id', range: { gte: id } }] } }),
  (id) => peer.upsert('note', { id, body: `note ${Math.random().toFixed(4)}` }),
  (id) => peer.call('context_text_hybrid_search', { collection: 'note', query: `note ${id}` }),
  (id) => peer.call('expand_graph', { start: { table: 'note', id: String(id) } }),
  (id) => peer.refused('read_table_rows', { table_name: `absent ${id}` }, 'ROW_TARGET_NOT_FOUND'),
  () => peer.call('list_tables'),
  () => peer.call('get_project_metrics'),
  async () => assert.ok((await peer.post(legacy('tools/list'), await peer.openSession('2025-11-25'))).body.result),
];

console.log(machine);
let [calls, going] = [0, true];
const clients = range(4).map(async () => {
  while (going) await CALLS[calls++ % CALLS.length](Math.floor(Math.random() * 200));
});
const samples = [];
for (; samples.length < seconds; await sleep(1000)) samples.push([server.memory('VmRSS'), server.descriptors]);
going = false;
await Promise.all(clients);
// The first two fifths fill the caches and the threads' heaps.
const [[earlier, earlierDescriptors], [later, laterDescriptors]] = [2, 4].map((fifth) =>
  [0, 1].map((column) => median(samples.slice((seconds * fifth) / 5, (seconds * (fifth + 1)) / 5).map((sample) => sample[column]))));
report(`${calls} calls in ${seconds} s, from the third fifth to the last: ${earlier.toFixed(1)} to ${later.toFixed(1)} MB, ${earlierDescriptors} to ${laterDescriptors} descriptors`,
  later <= earlier + NOISE_MEGABYTES && laterDescriptors <= earlierDescriptors + 2);
await server.stop();

const fresh = await home.serve(['--features', 'projects']);
async function comeAndGo(count) {
  for (let done = 0; done < count; done += 100) {
    await Promise.all(range(100).map(async (index) => {
      const socket = net.connect(fresh.port, '127.0.0.1');
      socket.write('GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n');
      await once(socket, 'data');
      socket[index % 2 ? 'destroy' : 'resetAndDestroy']();
    }));
  }
  await sleep(1000);
  return [fresh.memory('VmRSS'), fresh.descriptors];
}
const [before, after] = [await comeAndGo(1000), await comeAndGo(10000)];
report(`10,000 connections: ${before[0].toFixed(1)} to ${after[0].toFixed(1)} MB, ${before[1]} to ${after[1]} descriptors`, after[0] <= before[0] + NOISE_MEGABYTES && after[1] <= before[1]);
await fresh.stop();
