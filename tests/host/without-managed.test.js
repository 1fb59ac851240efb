// Deployments that leave out the plugins for the managed server and for backups.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { Agent } from '../sandbox/support.js';
import { assertHas, makeFolder } from '../support/basics.js';
import { Home } from '../support/home.js';
import { Postgres } from '../support/postgres.js';

const WITHOUT = '[server]\nwithout=managed\n';
const NOT_LOADED = /needs the plugin "managed", which is not loaded[^]*\[server\] without/;
const postgres = await Postgres.create();
const external = (store) => `${WITHOUT}[postgres]\nprofile=main\nstore_database=${store}\n[profile main]\nurl=${postgres.url()}`;
const listMapped = (running) => fs.readFileSync(`/proc/${running.child.pid}/maps`, 'utf8').match(/(?<=\/)(managed|backup)(?=\.so$)/gm) ?? [];

test('a deployment on an external profile is set up, checked, served, backed up and restored', async () => {
  const home = new Home({ config: external('served') });
  home.setUp();
  assert.equal(home.json('doctor').ok, true);
  await home.sql('CREATE TABLE k (id int PRIMARY KEY); INSERT INTO k VALUES (1)');
  const server = await home.serve();
  assert.deepEqual(await server.inProject().rows('k'), [{ id: 1 }]);
  assert.deepEqual(listMapped(server), []);
  await server.stop();

  const backup = path.join(makeFolder(), 'backup');
  assertHas(home.json('backup', backup), { profiles_left_out: ['main'] });
  const copy = new Home({ config: WITHOUT });
  copy.say('restore', backup);
  copy.configure(external('served'));
  assert.equal(copy.say('project', 'url', 'default'), home.url);
  for (const { folder } of [home, copy]) assert.deepEqual(fs.readdirSync(folder).filter((name) => name.startsWith('postgres')), []);
});

test('a project is cloned there with the programs that a variable names', async () => {
  const { bindir } = Home.ready().json('postgres', 'status');
  const home = new Home({ config: external('cloned'), env: { PGSANDBOX_POSTGRES_BIN_DIR: bindir, PGSANDBOX_HOME: makeFolder() } });
  home.setUp();
  await home.sql('CREATE TABLE k AS SELECT 7 AS id');
  const agent = new Agent(home.stdio(['--features', 'sandbox']));
  const clone = await agent.make({ sourceProjectId: home.project }, 'clone_database');
  assert.deepEqual(await clone.rows('TABLE k'), [{ id: 7 }]);
  await agent.close();
});

test('whatever needs the profile "local" says what is missing, and makes nothing', () => {
  const home = new Home({ config: WITHOUT });
  for (const words of [['setup'], ['project', 'create', 'new'], ['project', 'list']]) assert.match(home.complaint(words), NOT_LOADED);
  assert.match(home.run(['doctor']).stdout, /fail +profile local: .*needs the plugin "managed"/);
  assert.match(home.complaint(['postgres', 'status']), /managed/);
  assert.deepEqual(fs.readdirSync(home.folder).filter((name) => name.startsWith('postgres')), []);
});

test('a backup that has a managed server is refused, with nothing changed', () => {
  const backup = path.join(makeFolder(), 'backup');
  Home.ready().say('backup', backup);
  const home = new Home({ config: WITHOUT });
  assert.match(home.complaint(['restore', backup]), /has a managed server, and the plugin "managed" is not loaded/);
  assert.deepEqual(fs.readdirSync(home.folder), ['howdah.conf']);
});

test('a host maps the managed plugin and not the backup plugin, whose commands can be left out', async () => {
  const home = new Home();
  const peer = home.stdio(['--features', 'docs']);
  await peer.tools();
  assert.deepEqual([...new Set(listMapped(peer.running))], ['managed']);
  await peer.close();
  home.configure('[server]\nwithout=backup');
  assert.match(home.complaint(['backup', makeFolder()]), /without/);
});
