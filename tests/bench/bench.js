// Howdah beside MCP Toolbox, on one PostgreSQL, in interleaved rounds.
// Usage: ./dev bench [ROUNDS [SECONDS]]. It exits with 1 if a target is missed.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { atExit, freePort, range, sleep, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { HttpPeer, legacy, modern, MODERN } from '../support/peers.js';

const [rounds = 5, seconds = 4] = process.argv.slice(2).map(Number);
const ROWS = 1_000_000;
const CONNECTIONS = 16;
const MAX_IDLE_MEGABYTES = 25;
const workloads = [
  { rows: 1, target: 0.8, condition: (id) => ({ match: id }), sql: 'WHERE id = $1' },
  { rows: 100, target: 3, condition: (id) => ({ range: { gte: id } }), sql: 'WHERE id >= $1 ORDER BY id LIMIT 100' },
];

async function prepareHome() {
  const home = new Home();
  home.project = home.json('setup').project_id;
  home.url = home.say('project', 'url', 'default');
  home.token = home.say('token', 'create', '--role', 'developer');
  await home.sql(`
    CREATE TABLE items AS
    SELECT id, 'Customer ' || id AS name, 'user' || id || '@example.org' AS email, id % 97 AS quantity,
           (id % 100000 / 100.0)::numeric(10, 2) AS price, id % 2 = 0 AS active,
           timestamptz '2030-01-01Z' + id * interval '1 s' AS created_at, md5(id::text) AS note
    FROM generate_series(1, ${ROWS}) AS id;
    ALTER TABLE items ADD PRIMARY KEY (id)`);
  await home.sql('VACUUM ANALYZE items');
  return home;
}

async function startHowdah(home) {
  const server = await home.serve();
  return {
    name: 'Howdah',
    server,
    peer: server.inProject(),
    headers: { authorization: `Bearer ${home.token}`, 'mcp-protocol-version': MODERN, 'mcp-method': 'tools/call', 'mcp-name': 'read_table_rows' },
    message: ({ rows, condition }, id) =>
      modern('tools/call', { name: 'read_table_rows', arguments: { table_name: 'items', limit: rows, filter: { must: [{ key: 'id', ...condition(id) }] } } }),
    rowsOf: (result) => result.structuredContent.rows,
  };
}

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

async function checkAnswer(side, workload) {
  const { body } = await side.peer.post(side.message(workload, 500), side.headers);
  assert.deepEqual(side.rowsOf(body.result).map((row) => row.id), range(workload.rows, 500), side.name);
}

async function measure(side, workload, duration) {
  const headers = Object.entries({ 'content-type': 'application/json', ...side.headers }).flatMap(([name, value]) => ['-H', `${name}: ${value}`]);
  const env = { ...process.env, BODY: JSON.stringify(side.message(workload, '{ID}')), HIGHEST_ID: ROWS - 100 };
  const script = path.join(import.meta.dirname, 'load.lua');
  const { stdout } = await promisify(execFile)('wrk', ['-t1', `-c${CONNECTIONS}`, `-d${duration}s`, '-s', script, ...headers, side.peer.url], { env });
  const [rate, failed] = stdout.match(/RESULT (\S+) (\d+)/).slice(1).map(Number);
  assert.equal(failed, 0, `${side.name} failed ${failed} calls`);
  return rate;
}

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
let missed = false;

function report(text, met) {
  console.log(`${met ? 'met   ' : 'MISSED'} ${text}`);
  missed ||= !met;
}

const home = await prepareHome();
const howdah = await startHowdah(home);
const toolbox = await startToolbox(home);
console.log(`${os.cpus().length} x ${os.cpus()[0].model}; ${CONNECTIONS} connections; medians of ${rounds} rounds of ${seconds} s`);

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
  const spread = `${Math.min(...ratios).toFixed(2)} to ${Math.max(...ratios).toFixed(2)}`;
  report(
    `${workload.rows}-row read: ${median(ratios).toFixed(2)} times Toolbox (at least ${workload.target}; rounds ${spread}), ${ours} against ${theirs} calls/s`,
    median(ratios) >= workload.target,
  );
}
console.log(`       most resident under load: ${howdah.server.memory('VmHWM').toFixed(1)} MB`);
await howdah.server.stop();
process.exit(missed ? 1 : 0);
