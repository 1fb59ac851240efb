// The SDK's service for a project's background work: what it calls, and what it logs.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { makeFolder, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { Postgres } from '../support/postgres.js';

const folder = makeFolder();
const postgres = await Postgres.create();
const home = Home.ready({ config: `[visitor]\nfolder=${folder}\n[debugging]\nsample_interval=1` });
const first = home.project;
const second = home.attach('second', await postgres.database('second'));

// A round must never read half a file.
function write(name, text) {
  fs.writeFileSync(path.join(folder, 'draft'), text);
  fs.renameSync(path.join(folder, 'draft'), path.join(folder, name));
}
const remove = (name) => fs.rmSync(path.join(folder, name));
const countCalls = (call) => fs.readFileSync(path.join(folder, 'calls'), 'utf8').split('\n').filter((line) => line === call).length;

async function awaitCalls(call, more = 5) {
  const goal = countCalls(call) + more;
  await until(`there are more of "${call}"`, () => countCalls(call) >= goal);
}

write('calls', '');
write('projects', `${first} ${second}`);

test('a process that is fixed to a project visits no other', async () => {
  const peer = home.stdio(['--features', 'visitor', '--project', first]);
  await awaitCalls(`run ${first}`);
  await peer.close();
  assert.equal(countCalls(`run ${second}`), 0);
});

let server;
const linesOf = (task) => server.log.split('\n').filter((line) => line.includes(`the task "${task}"`)).map((line) => line.replace(/^howdah: |, try \d+$/g, ''));
after(() => server?.stop());

test('each failure is logged once, and so is its end', async () => {
  server = await home.serve(['--features', 'visitor,debugging']);
  const failed = (words) => `the task "visits" of visitor failed in the project ${first}: ${words}`;
  for (const words of ['the roof leaks', 'the door sticks', 'the roof leaks']) {
    write(`${first}.failure`, words);
    await awaitCalls(`run ${first}`);
  }
  await awaitCalls(`run ${second}`);
  assert.deepEqual(linesOf('visits'), [failed('the roof leaks'), failed('the door sticks')]);

  write(`${first}.skip`, '');
  await awaitCalls(`run ${first}`);
  remove(`${first}.failure`);
  await awaitCalls(`run ${first}`);
  assert.equal(linesOf('visits').length, 2, 'a round that is skipped ends no failure');

  remove(`${first}.skip`);
  await awaitCalls(`run ${first}`);
  write(`${first}.failure`, 'the roof leaks');
  await awaitCalls(`run ${first}`);
  assert.deepEqual(linesOf('visits').slice(2), [`the task "visits" of visitor works again in the project ${first}`, failed('the roof leaks')]);
});

test('while the list fails, the projects of the last one are still visited', async () => {
  const before = linesOf('visits').length;
  remove('projects');
  await awaitCalls(`run_without_project ${second}`);
  write('projects', `${first} ${second}`);
  await awaitCalls(`run ${second}`);
  assert.deepEqual(linesOf('visits').slice(before), ['the task "visits" of visitor failed: the list is missing', 'the task "visits" of visitor works again']);
});

test('a project that cannot be sampled is logged', async () => {
  await postgres.sql('ALTER DATABASE second ALLOW_CONNECTIONS false');
  await until('the failure is logged', () => linesOf('sample').length > 0);
  await postgres.sql('ALTER DATABASE second ALLOW_CONNECTIONS true');
  await until('its end is logged', () => linesOf('sample').at(-1) === `the task "sample" of debugging works again in the project ${second}`);
  assert.match(linesOf('sample')[0], new RegExp(`failed in the project ${second}: `));
});

test('only a project that is gone is forgotten', async () => {
  write('projects', second);
  await awaitCalls(`run ${second}`);
  home.say('project', 'delete', second, '--yes');
  await awaitCalls(`forget_project ${second}`, 1);
  assert.equal(countCalls(`forget_project ${first}`), 0);
});
