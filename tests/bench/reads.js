// Howdah beside its peers, on one PostgreSQL, in interleaved rounds.
// Usage: ./dev bench reads [--against COMMIT] [ROUNDS [SECONDS]]
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import net from 'node:net';
import readline from 'node:readline';
import { howdah as program, range, sleep } from '../support/basics.js';
import { initialize, legacy } from '../support/peers.js';
import { checkAnswer, CONNECTIONS, measure, prepareHome, startHowdah, startOtherBuild, workloads } from './load.js';
import { startDbhub, startReference } from './peers.js';
import { machine, median, report, spread } from './report.js';
import { compare, startSqlTools, startToolbox } from './toolbox.js';

const [rounds = 5, seconds = 4] = process.argv.slice(2).map(Number);

const home = await prepareHome();
const howdah = await startHowdah(home);
const toolbox = await startToolbox(home);

function reportMemory(when, field, most) {
  const megabytes = howdah.server.memory(field);
  report(`resident ${when}: ${megabytes.toFixed(1)} MB (at most ${most})`, megabytes <= most);
}

async function timeStart([command, ...args]) {
  const began = performance.now();
  const child = spawn(command, args, { env: home.env, stdio: ['pipe', 'pipe', 'ignore'] });
  const lines = readline.createInterface({ input: child.stdout });
  const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
  send(initialize('2025-11-25'));
  await once(lines, 'line');
  send({ jsonrpc: '2.0', method: 'notifications/initialized' });
  send(legacy('tools/list'));
  const [line] = await once(lines, 'line');
  const spent = performance.now() - began;
  assert.ok(JSON.parse(line).result.tools.length > 1);
  child.kill('SIGKILL');
  await once(child, 'close');
  return spent;
}

async function compareStarts() {
  const samples = [];
  while (samples.length < 21) samples.push([await timeStart([program, 'stdio']), await timeStart(toolbox.stdioCommand)]);
  const ratios = samples.map(([ours, theirs]) => ours / theirs);
  const [ours, theirs] = [0, 1].map((side) => median(samples.map((sample) => sample[side])).toFixed(0));
  report(`start to the first tools/list: ${median(ratios).toFixed(2)} times Toolbox's time (at most 1; rounds ${spread(ratios)}), ${ours} against ${theirs} ms`, median(ratios) <= 1);
}

async function compareSqlTools() {
  const { server, sideFor } = await startSqlTools(home, howdah);
  for (const workload of workloads) await compare(`${workload.rows}-row SQL tool`, sideFor(workload), toolbox, workload, { rounds, seconds, target: 1.3 });
  await server.stop();
}

async function compareIdleness() {
  const ratios = [];
  while (ratios.length < rounds * 2) {
    const alone = await measure(howdah, workloads[0], 1);
    const sockets = range(1000).map(() => net.connect(howdah.server.port, '127.0.0.1'));
    await Promise.all(sockets.map((socket) => socket.write('GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n') && once(socket, 'data')));
    ratios.push((await measure(howdah, workloads[0], 1)) / alone);
    sockets.forEach((socket) => socket.destroy());
    await sleep(200);
  }
  report(`beside 1,000 idle connections: ${median(ratios).toFixed(2)} times the rate without (at least 0.8; rounds ${spread(ratios)})`, median(ratios) >= 0.8);
}

console.log(`${machine}; ${CONNECTIONS} connections; medians of ${rounds} rounds of ${seconds} s`);
await checkAnswer(howdah, workloads[0]);
await sleep(1000);
reportMemory('when idle', 'VmRSS', 25);
if (process.env.HOWDAH_BENCH_AGAINST) {
  const other = await startOtherBuild(process.env.HOWDAH_BENCH_AGAINST);
  for (const workload of workloads) await compare(`${workload.rows}-row read`, howdah, other, workload, { rounds, seconds, target: 1 });
}
for (const workload of workloads) await compare(`${workload.rows}-row read`, howdah, toolbox, workload, { rounds, seconds });
await compareSqlTools();
for (const peer of [await startReference(home), await startDbhub(home)]) await compare('100-row read', howdah, peer, workloads[1], { rounds, seconds: 2, target: 3 });
reportMemory('under that load', 'VmHWM', 40);
await compareIdleness();
await compareStarts();
await howdah.server.stop();
process.exit();
