// The clusters plugin beside mcp-percona-pg, on one API server, in interleaved rounds.
// Usage: ./dev bench clusters [ROUNDS [CLUSTERS]]
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import readline from 'node:readline';
import { Kubernetes, makeHome, writeFile } from '../clusters/kubernetes.js';
import { howdah, range } from '../support/basics.js';
import { initialize, legacy } from '../support/peers.js';
import { machine, median, noteCost, report, spread } from './report.js';

const [rounds = 9, count = 1000] = process.argv.slice(2).map(Number);
const COMMANDS = {
  howdah: [howdah, 'stdio'],
  original: [process.execPath, path.join(import.meta.dirname, 'node_modules/@dockndevai/mcp-percona-pg/dist/index.js')],
};

const cluster = await Kubernetes.start();
const space = await cluster.namespace();
const env = { ...makeHome().env, KUBECONFIG: writeFile('config', cluster.kubeconfig()), PERCONA_NAMESPACE: space.name };

/** Starts a server, lets `work` call its tools, and returns the time and the most memory. */
async function measure(side, work) {
  const start = performance.now();
  const child = spawn(COMMANDS[side][0], COMMANDS[side].slice(1), { env, stdio: ['pipe', 'pipe', 'ignore'] });
  const lines = readline.createInterface({ input: child.stdout });
  const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
  const ask = async (message) => send(message) && JSON.parse((await once(lines, 'line'))[0]).result;
  await ask(initialize('2025-11-25'));
  send({ jsonrpc: '2.0', method: 'notifications/initialized' });
  const outcome = await work((name, args) => ask(legacy('tools/call', { name, arguments: args })));
  const milliseconds = performance.now() - start;
  const megabytes = fs.readFileSync(`/proc/${child.pid}/status`, 'utf8').match(/VmHWM:\s+(\d+)/)[1] / 1024;
  child.kill();
  await once(child, 'close');
  return { milliseconds, megabytes, ...outcome };
}

const getOne = async (call) => assert.equal(JSON.parse((await call('get_cluster', { name: 'db' })).content[0].text).name, 'db');
const samples = [];
while (samples.length < rounds) samples.push({ howdah: await measure('howdah', getOne), original: await measure('original', getOne) });
console.log(`${machine}; medians of ${rounds} rounds`);
for (const [key, what, unit, target] of [['milliseconds', 'from the start to the first answer', 'ms', 10], ['megabytes', 'most resident by then', 'MB', 5]]) {
  const ratios = samples.map((sample) => sample.original[key] / sample.howdah[key]);
  const [ours, theirs] = Object.keys(COMMANDS).map((side) => median(samples.map((sample) => sample[side][key])).toFixed(1));
  report(`${what}: ${median(ratios).toFixed(1)} times less (at least ${target}; rounds ${spread(ratios)}), ${ours} against ${theirs} ${unit}`, median(ratios) >= target);
}

const { name: namespace } = await cluster.namespace(Object.fromEntries(range(count).map((n) => [`db-${n}`, {}])));
async function listAll(call) {
  const texts = [];
  for (let cursor = ''; cursor !== undefined;) {
    const { content, structuredContent } = await call('list_clusters', { namespace, cursor });
    texts.push(content[0].text);
    cursor = structuredContent?.next_cursor;
  }
  assert.equal(texts.flatMap((text) => JSON.parse(text)).length, count);
  return { pages: texts.length, kilobytes: Math.max(...texts.map((text) => text.length)) / 1000 };
}
const [ours, theirs] = [await measure('howdah', listAll), await measure('original', listAll)];
const tell = ({ pages, kilobytes, megabytes, milliseconds }) => `${pages} page(s) of up to ${kilobytes.toFixed(0)} kB, ${megabytes.toFixed(1)} MB, ${milliseconds.toFixed(0)} ms`;
report(`listing ${count} clusters, paged and in a fifth of the memory: ${tell(ours)}, against ${tell(theirs)}`, ours.pages > 1 && ours.megabytes * 5 <= theirs.megabytes);
noteCost('ms to list them', ours.milliseconds, 'linear');
noteCost('MB', ours.megabytes, 'constant');
process.exit();
