// The daemon lives while a plugin has lasting work and the managed server is meant to run.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { until } from '../support/basics.js';
import { Home } from '../support/home.js';

const CONFIG = '[server]\nfeatures=projects,lasting\n';
const home = new Home({ config: CONFIG });
home.setUp();
const file = (name) => path.join(home.folder, 'plugin-state/lasting', name);
const status = () => home.json('postgres', 'status');
const isAlive = (pid) => fs.existsSync(`/proc/${pid}/cwd`);

/** Waits for a round of the daemon's task, and resolves with the daemon's id. */
function round(word = 'none') {
  fs.rmSync(file('round'), { force: true });
  return until('the daemon does a round', () => {
    const { daemon_pid: pid } = status();
    return fs.existsSync(file('round')) && fs.readFileSync(file('round'), 'utf8') === `${pid} ${word}` && pid;
  });
}

test("a home without lasting work has none, and a command's work outlives the command", async () => {
  home.say('project', 'list');
  assert.equal(status().daemon_pid, undefined);
  home.say('begin');
  const pid = await round();
  home.say('begin');
  assert.equal(status().daemon_pid, pid);
  assert.match(home.complaint(['daemon']), /already running/);
  assert.deepEqual([0, 1, 2].map((each) => path.basename(fs.readlinkSync(`/proc/${pid}/fd/${each}`))), ['null', 'daemon.log', 'daemon.log']);
});

test('it stops and starts with the managed server, whichever plugins the starter has', async () => {
  const pid = await round();
  assert.equal(home.json('postgres', 'stop').daemon_pid, undefined);
  await until('it has gone', () => !isAlive(pid));
  home.say('project', 'list', '--features', 'projects');
  await round();
});

test('`howdah postgres start` finds work that the home has no record of', async () => {
  home.say('postgres', 'stop');
  fs.rmSync(path.join(home.folder, 'daemon.state'));
  home.say('postgres', 'start');
  await round();
});

test('a host starts a killed daemon again, and the daemon a killed server', async () => {
  const peer = home.stdio(['--features', 'projects']);
  await peer.call('list_projects');
  const killed = await round();
  process.kill(killed, 'SIGKILL');
  await until('there is another', () => ![undefined, killed].includes(status().daemon_pid));
  await peer.close();
  const { pid } = status();
  process.kill(pid, 'SIGKILL');
  await until('the server is back', () => ![undefined, pid].includes(status().pid));
  await round();
});

test('it takes up a changed configuration, and outlasts a broken one', async () => {
  const before = await round();
  home.configure(`${CONFIG}[mistake]\n`);
  await until('it says so', () => fs.readFileSync(path.join(home.folder, 'daemon.log'), 'utf8').includes('its earlier settings'));
  assert.ok(isAlive(before));
  home.configure(`${CONFIG}[lasting]\nword=changed\n`);
  assert.notEqual(await round('changed'), before);
});

test('it ends when the work is done', async () => {
  const pid = await round('changed');
  fs.rmSync(file('work'));
  await until('it has gone', () => !isAlive(pid));
  assert.equal(home.json('postgres', 'start').daemon_pid, undefined);
  assert.doesNotMatch(fs.readFileSync(path.join(home.folder, 'daemon.log'), 'utf8'), /CRITICAL|Sanitizer|runtime error/);
});

test('it ends when its home is gone', async () => {
  const bare = new Home({ config: CONFIG });
  bare.say('begin');
  const { daemon_pid: pid } = bare.json('postgres', 'status');
  assert.ok(isAlive(pid));
  fs.rmSync(bare.folder, { recursive: true, maxRetries: 5 });
  await until('it has gone', () => !isAlive(pid));
});
