// Paths, waiting and clean-up, for every test file.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export { sleep };

export const root = path.resolve(import.meta.dirname, '../..');
export const build = process.env.HOWDAH_TEST_BUILD ?? path.join(root, 'build');
export const howdah = path.join(build, 'host/howdah');
export const sanitized = /(sanitized|threads)$/.test(build);
export const data = process.env.HOWDAH_TEST_DATA ?? path.join(root, '../shared/data');

/** Options that skip a test unless a path under the test data is there. */
export function needsData(name) {
  return fs.existsSync(path.join(data, name)) ? {} : { skip: `HOWDAH_TEST_DATA has no ${name}` };
}

/** The manifests of some features' tools and operator actions, each with its `feature`; by default, of those that are on. */
export function readManifests(features) {
  const folder = path.join(root, 'plugins');
  const wanted = features ?? fs.readFileSync(path.join(folder, 'defaults.conf'), 'utf8').match(/^features=(.*)/m)[1].split(',');
  const files = fs.readdirSync(folder, { recursive: true }).filter((file) => wanted.includes(file.match(/^(\w+)\/tools\/.*\.json$/)?.[1]));
  return files.map((file) => ({ feature: file.split('/')[0], ...JSON.parse(fs.readFileSync(path.join(folder, file))) }));
}

// At exit rather than in a hook, so that a failure at the top of a file still leaves nothing behind.
const cleanups = [];
process.on('exit', () => cleanups.reverse().forEach((cleanup) => cleanup()));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
export const atExit = (cleanup) => cleanups.push(cleanup);

export function makeFolder(prefix = 'howdah-') {
  const folder = fs.mkdtempSync(path.join(process.env.HOWDAH_TEST_SCRATCH ?? os.tmpdir(), prefix));
  fs.chmodSync(folder, 0o711);
  atExit(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Resolves with the first truthy value of `probe`. The limit is for hangs, and measures nothing. */
export async function until(what, probe, seconds = 30, pause = () => sleep(25)) {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await pause()) {
    const value = await probe();
    if (value) return value;
  }
  return assert.fail(`gave up waiting until ${what}`);
}

/** Below the ephemeral range, so that no outgoing connection takes it while its server is down. */
export async function freePort() {
  for (;;) {
    const port = 10000 + Math.floor(Math.random() * 5000);
    const probe = net.createServer();
    const free = await new Promise((resolve) => {
      probe.once('error', () => resolve(false));
      probe.listen(port, '127.0.0.1', () => probe.close(() => resolve(true)));
    });
    if (free) return port;
  }
}

export const range = (count, first = 0) => Array.from({ length: count }, (_, i) => first + i);

function pick(actual, expected) {
  const isRecord = (value) => value?.constructor === Object;
  if (!isRecord(actual) || !isRecord(expected)) return actual;
  return Object.fromEntries(Object.keys(expected).map((key) => [key, pick(actual[key], expected[key])]));
}

/** Like deepEqual, but `actual` may have more members, at any depth. */
export const assertHas = (actual, expected) => assert.deepEqual(pick(actual, expected), expected);
