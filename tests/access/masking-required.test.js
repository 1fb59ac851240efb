// No host starts without the plugin that decides on masks.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { build, makeFolder, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { Postgres } from '../support/postgres.js';

const MASKS = '[masking]\ncolumns=public.people.email\n';
const COMMANDS = [['stdio'], ['serve', '--listen', '127.0.0.1:0'], ['project', 'list']];

function assertNothingStarts(home, message, env) {
  for (const command of COMMANDS) assert.match(home.complaint(command, { env, input: '' }), message);
}

test('the plugin cannot be left out, whether or not there are masks yet', () => {
  for (const groups of [MASKS, '']) {
    const home = new Home({ config: `[server]\nwithout=masking\n${groups}` });
    assertNothingStarts(home, /without names "masking", and no mask would hold/);
  }
});

test('an installation that lacks the plugin does not start', () => {
  const copy = makeFolder();
  for (const folder of ['host', 'plugins']) fs.mkdirSync(path.join(copy, folder));
  for (const file of ['host/howdah', 'host/libhowdah-host.so.1']) fs.copyFileSync(path.join(build, file), path.join(copy, file));
  fs.symlinkSync(path.join(build, 'plugins/docs'), path.join(copy, 'plugins/docs'));
  const home = new Home({ config: `[server]\nfeatures=docs\n${MASKS}` });
  const env = { ...home.env, LD_LIBRARY_PATH: `${copy}/host:${build}/sdk` };
  const start = () => spawnSync(path.join(copy, 'host/howdah'), ['stdio'], { env, input: '', encoding: 'utf8' });

  const { status, stderr } = start();
  assert.equal(status, 1, stderr);
  assert.match(stderr, /the plugin "masking" is missing/);
  fs.symlinkSync(path.join(build, 'plugins/masking'), path.join(copy, 'plugins/masking'));
  assert.equal(start().status, 0, 'nothing else was missing');
});

test('a plugin that takes its place must load', () => {
  const folder = makeFolder();
  fs.copyFileSync(path.join(build, 'plugins/masking/masking.so'), path.join(folder, 'masking.so'));
  const home = new Home({ config: MASKS });
  const env = { HOWDAH_PLUGIN_PATH: folder };
  assertNothingStarts(home, /the plugin "masking" is missing/, env);
  fs.writeFileSync(path.join(folder, 'masking.plugin'), '[load]\ncommands=masks\n');
  assertNothingStarts(home, /no plugin offers the interface "masking"/, env);
});

test('a running host keeps its masks when the plugin is left out of the file', async () => {
  const postgres = await Postgres.create();
  await postgres.sql("CREATE TABLE people (id int PRIMARY KEY, email text); INSERT INTO people VALUES (1, 'secret')");
  const home = new Home({ config: `[server]\nfeatures=projects,database\n${MASKS}[postgres]\nprofile=main\n[profile main]\nurl=${postgres.url()}\n` });
  home.setUp();
  const project = home.attach('people', postgres.url());
  const server = await home.serve();
  home.configure('[server]\nwithout=masking\n');
  await until('it is logged', () => /the masks stay as they are.*without names "masking"/.test(server.log));
  assert.deepEqual(await server.inProject(project).rows('people'), [{ id: 1, email: { $masked: true } }]);
  await server.stop();
});
