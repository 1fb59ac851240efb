// A plugin that was built for release 1.1 still loads and works. formats/1/sdk.tar.xz holds that
// release's public headers, its version script, the guide's example, and what its
// `howdah plugin new garden` wrote.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { assertHas, makeFolder, until } from '../support/basics.js';
import { Home } from '../support/home.js';

const folder = makeFolder();
const run = (program, ...args) => String(execFileSync(program, args, { cwd: folder }));

/** A library with the name and the symbol versions of that release's, which is only linked to. */
function buildStub() {
  const functions = fs.readFileSync(path.join(folder, 'libhowdah.map'), 'utf8').match(/\bhw_\w+(?=;)/g);
  fs.writeFileSync(path.join(folder, 'stub.c'), functions.map((name) => `void ${name} (void) {}\n`).join(''));
  run('cc', '-shared', '-fPIC', '-Wl,-soname,libhowdah.so.1', '-Wl,--version-script=libhowdah.map', '-o', 'stub.so', 'stub.c');
}

function buildPlugin(name, { source, resources, symbol }) {
  const gio = run('pkg-config', '--cflags', '--libs', 'gio-2.0').trim().split(/\s+/);
  for (const ending of ['c', 'h']) {
    run('glib-compile-resources', '--generate', '--c-name', symbol, '--sourcedir', name, '--target', `${name}/${resources}.${ending}`, `${name}/resources.xml`);
  }
  run('cc', '-shared', '-fPIC', '-fvisibility=hidden', '-Iinclude', '-o', `plugins/${name}.so`, `${name}/${source}`, `${name}/${resources}.c`, 'stub.so', ...gio);
}

run('tar', '--extract', '--file', path.join(import.meta.dirname, 'formats/1/sdk.tar.xz'));
fs.mkdirSync(path.join(folder, 'plugins'));
buildStub();
buildPlugin('garden', { source: 'plugin.c', resources: 'resources', symbol: 'garden_plugin' });
buildPlugin('example', { source: 'example.c', resources: 'example-resources', symbol: 'example' });

const home = new Home({ config: '[server]\nfeatures=projects,garden,example', env: { HOWDAH_PLUGIN_PATH: path.join(folder, 'plugins') } });
home.setUp();
const server = await home.serve();
after(() => server.stop());

test('the plugins ask for the symbol versions of their release, and for no later one', () => {
  const versions = run('nm', '-D', '--undefined-only', 'plugins/garden.so', 'plugins/example.so').match(/HOWDAH_\S+/g);
  assert.deepEqual([...new Set(versions)].sort(), ['HOWDAH_1.0', 'HOWDAH_1.1']);
});

test('the plugin that `howdah plugin new` wrote answers', async () => {
  assertHas(await server.peer().call('garden_greet', { name: 'Ada' }), { greeting: 'Hello, Ada!' });
});

test("each tool of the guide's example works", async () => {
  const peer = server.inProject();
  await home.sql('CREATE TABLE sales (id int PRIMARY KEY); INSERT INTO sales VALUES (1), (2)');
  assert.deepEqual((await peer.call('list_indexes')).rows.map((row) => row.name), ['sales_pkey']);
  assert.deepEqual(await peer.call('count_rows', { table: 'sales' }), { count: 2 });

  await peer.call('start_census', { tables: ['sales'] });
  const census = await until('the census has ended', async () => {
    const { operation } = await peer.call('get_census');
    return operation.finished_at && operation;
  });
  assertHas(census, { status: 'succeeded', result: { sales: 2 } });

  const empty = ['call', 'empty_table', '{"table": "sales"}', '--project', 'default'];
  assertHas(JSON.parse(home.run(empty).stdout), { status: 'action_required', preview: { count: 2 } });
  assertHas(JSON.parse(home.say(...empty, '--yes')), { deleted: 2 });
  assert.deepEqual(await peer.call('count_rows', { table: 'sales' }), { count: 0 });
});
