// Signing in as an extension point: with the bundled plugin, with none, and with another.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { after, test } from 'node:test';
import { assertHas, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { modern } from '../support/peers.js';
import { Postgres } from '../support/postgres.js';

const postgres = await Postgres.create();
const store = `[postgres]\nprofile=main\n[profile main]\nurl=${postgres.url()}\n`;
const home = Home.ready({ config: store });
const addMember = (name) => home.json('member', 'add', name, '--role', 'developer').id;
const configure = (server, more = '') => home.configure(`[server]\n${server}\n${more}\n${store}`);

const usual = await home.serve(['--features', 'projects,context,console']);
configure('without=oauth', '[oauth]\nrefresh_grace=1');
const bare = await home.serve(['--features', 'projects,console']);
const badges = await home.serve(['--features', 'projects,console,badges']);
after(() => Promise.all([usual.stop(), bare.stop(), badges.stop()]));

const get = (server, path, headers) => fetch(new URL(path, server.url), { headers });
const maps = (running) => fs.readFileSync(`/proc/${running.child.pid}/maps`, 'utf8');
const badge = (member, seconds) => `${member}.${(Date.now() + seconds * 1000) * 1000}`;
const statusOf = async (server, token) => (await server.peer('', token).post(modern('tools/list'))).status;

async function knock(server) {
  const response = await fetch(server.url, { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(modern('tools/list')) });
  assert.equal(response.status, 401);
  return { challenge: response.headers.get('www-authenticate'), body: await response.text() };
}

test('a server has the plugin whatever its features are, and does not map libcurl for it', async () => {
  assert.match((await knock(usual)).challenge, /^Bearer realm="howdah", resource_metadata="http:.*", scope="mcp:/);
  assert.match(maps(usual), /oauth\.so/);
  assert.doesNotMatch(maps(usual), /libcurl/);
  const refused = await fetch(new URL('/account/authorize', usual.url), { method: 'DELETE' });
  assert.deepEqual([refused.status, refused.headers.get('allow')], [405, 'GET, POST']);
});

test('without it, no client is configured to sign in', () => {
  assert.match(home.complaint(['connect', 'cursor', '--oauth']), /needs the plugin "oauth"/);
});

test('without it, bearer tokens work, and a client is not sent to sign in', async () => {
  assertHas(await bare.peer().call('whoami'), { organization: { role: 'owner' } });
  assert.doesNotMatch(maps(bare), /oauth\.so/);
  const { challenge, body } = await knock(bare);
  assert.equal(challenge, 'Bearer realm="howdah"');
  assert.match(body, /howdah token create/);
  assert.doesNotMatch(body, /OAuth/);
  assert.equal(await statusOf(bare, 'wrong'), 401);
  for (const path of ['/account', '/.well-known/oauth-protected-resource/mcp']) assert.equal((await get(bare, path)).status, 404);
});

test('without it, the console and the commands say why they cannot work', async () => {
  const response = await get(bare, '/console/api/session');
  assert.equal(response.status, 422);
  assert.match(await response.text(), /nobody can sign in.*`without` under \[server\]/);
  for (const command of [['login'], ['logout'], ['installation', 'list']]) assert.match(home.complaint(command), /plugin oauth, which is left out/);
});

test('another plugin gives the challenge, and has its own routes', async () => {
  const { challenge, body } = await knock(badges);
  assert.equal(challenge, `Bearer realm="howdah", desk="${new URL('/badges', badges.url)}"`);
  assert.match(body, /Fetch a badge/);
  assert.equal(await (await get(badges, '/badges?a=%20', { authorization: 'Basic x' })).text(), 'badges a=%20 Basic x');
});

test("a token that it verifies has its member's present rights, until it expires", async () => {
  const member = addMember('ada');
  const token = badge(member, 600);
  assertHas(await badges.peer('', token).call('whoami'), { organization: { role: 'developer' } });
  assertHas(await badges.peer().call('whoami'), { organization: { role: 'owner' } });
  for (const bad of [badge(member, -1), badge('nobody', 600), 'no-badge']) assert.equal(await statusOf(badges, bad), 401, bad);
  assert.equal(await statusOf(bare, token), 401);
  home.say('member', 'set', 'ada', '--role', 'viewer');
  assertHas(await badges.peer('', token).call('whoami'), { organization: { role: 'viewer' } });
  home.say('member', 'remove', 'ada', '--yes');
  assert.equal(await statusOf(badges, token), 401);
});

test('it says who is at the console, and signs them out', async () => {
  const headers = { badge: addMember('grace') };
  const stranger = await get(badges, '/console/api/session');
  assert.equal(stranger.status, 401);
  assert.match(await stranger.text(), /Wear your badge/);
  const session = await (await get(badges, '/console/api/session', headers)).json();
  assertHas(session, { name: 'grace', role: 'developer', signed_in: true });
  const signOut = (more) => fetch(new URL('/console/api/sign-out', badges.url), { method: 'POST', headers: { ...headers, ...more } });
  assert.equal((await signOut()).status, 403);
  assert.equal((await signOut({ 'howdah-request-token': session.request_token })).status, 200);
  await until('the plugin hears of it', () => badges.log.includes(`badge ${headers.badge} was handed in`));
});

test('two plugins cannot both sign people in, and a fault in [oauth] stops only the server', () => {
  const serve = ['serve', '--listen', '127.0.0.1:0', '--features'];
  configure('');
  assert.match(home.complaint([...serve, 'badges']), /interface "sign-in" is already registered/);
  configure('', '[oauth]\nca_file=missing.pem');
  assert.match(home.complaint([...serve, 'docs']), /\[oauth\] ca_file: cannot read .*missing\.pem/);
  assert.deepEqual(home.json('installation', 'list').installations, []);
});
