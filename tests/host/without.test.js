// The plugins admin, billing, clients and scaffold: when they load, and what is left without each.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { test } from 'node:test';
import { env } from '../operations/support.js';
import { assertHas, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { Postgres } from '../support/postgres.js';

const PLUGINS = ['admin', 'billing', 'clients', 'scaffold'];
const PLANS = '[plan free]\nstorage_mib=12\ncontext_capacity=100\n[plan paid]\nprice_cents=100\ncontext_capacity=1000\ngraph_capacity=1000\ngraph_step_cents=7';

const postgres = await Postgres.create();
const home = new Home({ env });
function configure(without, more = '') {
  home.configure(`[server]\nfeatures=projects,database,debugging,jobs\nwithout=${without}\n[postgres]\nprofile=main\n[profile main]\nurl=${postgres.url()}\n${more}`);
}
configure('');
home.setUp();

async function listMapped(...args) {
  const peer = home.stdio(args, { env: { DBUS_SESSION_BUS_ADDRESS: `unix:path=${home.folder}/no-bus` } });
  await peer.tools();
  const maps = fs.readFileSync(`/proc/${peer.running.child.pid}/maps`, 'utf8');
  await peer.close();
  return PLUGINS.filter((name) => maps.includes(`/${name}.so`));
}

test('a process maps only those that it needs', async () => {
  configure('');
  assert.deepEqual(await listMapped('--features', 'docs'), []);
  assert.deepEqual(await listMapped('--features', 'projects'), ['billing']);
  assert.deepEqual(await listMapped('--features', 'docs,desktop'), ['admin']);
});

test('plans have the units of features that are not loaded, and are checked at the start', () => {
  configure('', PLANS);
  const { quote } = home.json('call', 'preview_capacity_upgrade', '{"configured_graph_capacity": 100000}', '--project', 'default', '--features', 'projects');
  assertHas(quote, { monthly_price_cents: 107, capacity: { context_capacity: 1000, graph_capacity: 101000 } });
  configure('', '[plan free]\ngraph_step_cents=1');
  assert.match(home.complaint(['call', 'whoami']), /^howdah: \S+howdah.conf: \[plan free\] has graph_step_cents, but no graph_capacity/);
});

test('without billing nothing is limited, and a full project becomes writable', async () => {
  configure('', PLANS);
  await home.sql('CREATE TABLE filler AS SELECT n, $1::text AS text FROM generate_series(1, 8000) AS n', [randomBytes(500).toString('hex')]);
  const limited = await home.serve();
  await until('it is read-only', () => home.json('project', 'list').projects[0].status === 'read_only');
  await limited.stop();

  configure('billing', PLANS);
  const server = await home.serve();
  const peer = server.inProject();
  assertHas((await peer.call('get_project_status')).status, { project: 'ready', effective_tier_id: 'free' });
  await peer.call('jobs_hold', { holder: 'huge', count: 10 ** 9 });
  assertHas(await peer.call('get_project_capacity'), { unlimited: true, context: { used: null, limit: null }, recommended_actions: [] });
  assert.deepEqual((await server.peer().call('get_project_creation_options')).options.capacity, { unlimited: true });
  assert.deepEqual((await peer.names()).filter((name) => name.includes('upgrade')), []);
  await server.stop();
  assert.match(home.complaint(['call', 'preview_capacity_upgrade', '--project', 'default']), /billing/);
  assert.match(home.complaint(['credits', 'show']), /billing/);
});

test('without admin its commands are gone, and tokens and the audit trail go on', async () => {
  configure('admin');
  for (const words of [['member', 'list'], ['token', 'list'], ['audit'], ['approvals'], ['approve', 'a'], ['deny', 'a'], ['connect', 'cursor'], ['setup']]) {
    assert.match(home.complaint(words), /admin/, words.join(' '));
  }
  assert.match(home.say('connect', 'cursor', '--oauth'), /"url"/);
  const server = await home.serve();
  await server.inProject().call('jobs_hold', { holder: 'unwatched', count: 1 });
  await server.stop();
  configure('');
  assertHas(home.json('audit', '--limit', '1').records[0], { tool: 'jobs_hold', outcome: 'succeeded' });
});

test('without clients, setup prints no configuration and the rest say why they cannot', () => {
  configure('clients');
  assert.equal(home.say('setup'), '');
  assert.match(home.complaint(['connect', 'cursor']), /clients/);
  assert.match(home.complaint(['serve', '--listen', '127.0.0.1:0', '--print-client-config']), /needs the plugin "clients"/);
});

test('without scaffold there is no new plugin', () => {
  configure('scaffold');
  assert.match(home.complaint(['plugin', 'new', 'garden']), /scaffold/);
  assert.doesNotMatch(home.say('--help'), /plugin new/);
});
