// The peers that take SQL: DBHub over HTTP, and the reference server on stdio.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import readline from 'node:readline';
import { atExit, freePort, range, until } from '../support/basics.js';
import { HttpPeer, initialize, legacy } from '../support/peers.js';
import { CONNECTIONS, ROWS } from './load.js';

function start(name, args, options) {
  const child = spawn(process.execPath, ['--no-warnings', path.join(import.meta.dirname, 'node_modules/.bin', name), ...args], options);
  atExit(() => child.kill('SIGKILL'));
  return child;
}

const spell = ({ sql }, id) => `SELECT * FROM items ${sql.replace('$1', id)}`;

export async function startDbhub(home) {
  const port = await freePort();
  start('dbhub', ['--transport', 'http', '--host', '127.0.0.1', '--port', port], { cwd: home.folder, env: { ...process.env, DSN: home.url }, stdio: 'ignore' });
  const url = `http://127.0.0.1:${port}/mcp`;
  await until('DBHub listens', () => fetch(url).then(() => true, () => false));
  return {
    name: 'DBHub',
    headers: { 'mcp-protocol-version': '2025-11-25', accept: 'application/json, text/event-stream' },
    message: (workload, id) => legacy('tools/call', { name: 'execute_sql', arguments: { sql: spell(workload, id) } }),
    peer: new HttpPeer(url),
  };
}

/** It has no HTTP, so as many calls are kept in flight on its one pipe. */
export async function startReference(home) {
  const child = start('mcp-server-postgres', [home.url], { stdio: ['pipe', 'pipe', 'inherit'] });
  const lines = readline.createInterface({ input: child.stdout });
  const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
  send(initialize('2024-11-05'));
  await once(lines, 'line');
  function measure(workload, seconds) {
    const ask = () => send(legacy('tools/call', { name: 'query', arguments: { sql: spell(workload, Math.ceil(Math.random() * (ROWS - 100))) } }));
    const began = performance.now();
    let [answered, flying] = [0, CONNECTIONS];
    range(CONNECTIONS).forEach(ask);
    return new Promise((resolve) => lines.on('line', (line) => {
      assert.ok(line.includes('@example.org'), line);
      answered++;
      if (performance.now() - began < seconds * 1000) ask();
      else if (--flying === 0) resolve(lines.removeAllListeners('line') && (answered * 1000) / (performance.now() - began));
    }));
  }
  return { name: 'server-postgres', measure };
}
