// Howdah beside MCP Toolbox, on one PostgreSQL, in interleaved rounds.
// Usage: ./dev bench reads [ROUNDS [SECONDS]]
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { atExit, freePort, sleep, until } from '../support/basics.js';
import { HttpPeer, legacy } from '../support/peers.js';
import { checkAnswer, CONNECTIONS, measure, prepareHome, startHowdah, workloads } from './load.js';
import { machine, median, report, spread } from './report.js';

const [rounds = 5, seconds = 4] = process.argv.slice(2).map(Number);
const MAX_IDLE_MEGABYTES = 25;

async function startToolbox(home) {
  const { hostname: host, port, username: user, password, pathname } = new URL(home.url);
  const tools = workloads.map(({ rows, sql }) => [
    `read_${rows}`,
    { kind: 'postgres-sql', source: 'db', description: 'Read.', statement: `SELECT * FROM items ${sql}`, parameters: [{ name: 'id', type: 'integer', description: 'An id.' }] },
  ]);
  const sources = { db: { kind: 'postgres', host, port, user, password, database: pathname.slice(1) } };
  const config = path.join(home.folder, 'toolbox.yaml');
  fs.writeFileSync(config, JSON.stringify({ sources, tools: Object.fromEntries(tools) }), { mode: 0o600 });

  const listen = await freePort();
  const binary = path.join(import.meta.dirname, `node_modules/@toolbox-sdk/server-linux-${os.arch()}/bin/toolbox`);
  const flags = ['--disable-version-check', '--disable-reload', '--log-level', 'ERROR'];
  const child = spawn(binary, ['--config', config, '-a', '127.0.0.1', '-p', listen, ...flags], { stdio: ['ignore', 'ignore', 'inherit'] });
  atExit(() => child.kill('SIGKILL'));
  const url = `http://127.0.0.1:${listen}/mcp`;
  await until('Toolbox listens', () => fetch(url).then(() => true, () => false));
  return {
    name: 'Toolbox',
    peer: new HttpPeer(url),
    headers: { 'mcp-protocol-version': '2025-11-25' },
    message: ({ rows }, id) => legacy('tools/call', { name: `read_${rows}`, arguments: { id } }),
    rowsOf: (result) => result.content.map((block) => JSON.parse(block.text)),
  };
}

const home = await prepareHome();
const howdah = await startHowdah(home);
const toolbox = await startToolbox(home);
console.log(`${machine}; ${CONNECTIONS} connections; medians of ${rounds} rounds of ${seconds} s`);

await checkAnswer(howdah, workloads[0]);
await sleep(1000);
const idle = howdah.server.memory('VmRSS');
report(`resident when idle: ${idle.toFixed(1)} MB (at most ${MAX_IDLE_MEGABYTES})`, idle <= MAX_IDLE_MEGABYTES);

for (const workload of workloads) {
  const samples = [];
  for (const side of [howdah, toolbox]) {
    await checkAnswer(side, workload);
    await measure(side, workload, 1);
  }
  while (samples.length < rounds) {
    samples.push([await measure(howdah, workload, seconds), await measure(toolbox, workload, seconds)]);
  }
  const ratios = samples.map(([ours, theirs]) => ours / theirs);
  const [ours, theirs] = [0, 1].map((side) => Math.round(median(samples.map((sample) => sample[side]))));
  report(
    `${workload.rows}-row read: ${median(ratios).toFixed(2)} times Toolbox (at least ${workload.target}; rounds ${spread(ratios)}), ${ours} against ${theirs} calls/s`,
    median(ratios) >= workload.target,
  );
}
console.log(`       most resident under load: ${howdah.server.memory('VmHWM').toFixed(1)} MB`);
await howdah.server.stop();
process.exit();
