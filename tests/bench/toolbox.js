// MCP Toolbox, with a fixed statement for each workload.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { atExit, freePort, makeFolder, until } from '../support/basics.js';
import { HttpPeer, legacy, modern } from '../support/peers.js';
import { checkAnswer, measure, workloads } from './load.js';
import { median, report, spread } from './report.js';

/** Howdah with the statements of Toolbox's tools as a plugin in SQL. Returns the server, and a side for each workload. */
export async function startSqlTools(home, howdah) {
  const parent = makeFolder();
  fs.mkdirSync(path.join(parent, 'bench'));
  fs.writeFileSync(path.join(parent, 'bench/manifest.conf'), '[plugin]\n');
  for (const { rows, sql } of workloads) {
    fs.writeFileSync(path.join(parent, `bench/read_${rows}.sql`), `-- Read.\n-- @param id integer: An id.\nSELECT * FROM items ${sql.replace('$1', ':id')}`);
  }
  const server = await home.serve(['--also', 'bench'], { env: { HOWDAH_PLUGIN_PATH: parent } });
  const sideFor = ({ rows }) => ({
    ...howdah,
    peer: server.inProject(),
    headers: { ...howdah.headers, 'mcp-name': `read_${rows}` },
    message: (_, id) => modern('tools/call', { name: `read_${rows}`, arguments: { id } }),
  });
  return { server, sideFor };
}

export async function startToolbox(home) {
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
    stdioCommand: [binary, '--config', config, '--stdio', ...flags],
    peer: new HttpPeer(url),
    headers: { 'mcp-protocol-version': '2025-11-25' },
    message: ({ rows }, id) => legacy('tools/call', { name: `read_${rows}`, arguments: { id } }),
    rowsOf: (result) => result.content.map((block) => JSON.parse(block.text)),
  };
}

export async function compare(what, howdah, peer, workload, { rounds, seconds, target = workload.target }) {
  const samples = [];
  for (const side of [howdah, peer]) {
    if (side.rowsOf) await checkAnswer(side, workload);
    await measure(side, workload, 1);
  }
  while (samples.length < rounds) {
    // They take turns to go first, so that a drift in the machine's speed favours neither.
    const sample = [];
    for (const side of samples.length % 2 === 0 ? [0, 1] : [1, 0]) sample[side] = await measure([howdah, peer][side], workload, seconds);
    samples.push(sample);
  }
  const ratios = samples.map(([ours, theirs]) => ours / theirs);
  const [ours, theirs] = [0, 1].map((side) => Math.round(median(samples.map((sample) => sample[side]))));
  report(`${what}: ${median(ratios).toFixed(2)} times ${peer.name} (at least ${target}; rounds ${spread(ratios)}), ${ours} against ${theirs} calls/s`, median(ratios) >= target);
}
