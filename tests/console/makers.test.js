// What a person has made or allowed in the console, once they are demoted or removed.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { assertHas, root, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { modern, upsertOf } from '../support/peers.js';
import { Postgres } from '../support/postgres.js';
import { launch, Tab } from './support.js';

const home = Home.ready({ config: '[approval]\ntools=upsert_row\n' });
const other = home.say('project', 'create', 'other');
await home.sql('CREATE TABLE k (id int PRIMARY KEY)');
const server = await home.serve(['--also', 'console']);
const browser = await launch();
after(() => Promise.all([browser.close(), server.stop()]));

function admit(name, role = 'owner') {
  home.say('member', 'add', name, '--role', role);
  return Tab.open(browser, home.say('login', name));
}

const run = (tab, command, words, options) => tab.ask('run', { command, arguments: words, options });
const statusOf = async (peer) => (await peer.post(modern('tools/list'))).status;
const listed = (name, where = home) => where.json('token', 'list').tokens.find((token) => token.name === name);

async function makeToken(tab, fields) {
  await tab.go('Tokens');
  await tab.press('Create a token');
  await tab.fill({ Role: 'owner', ...fields });
  await tab.press('Create');
  const token = await tab.page.locator('dialog pre').textContent();
  await tab.press('Close');
  return server.peer('', token);
}

test('a token has no more than its maker has, and ends with them', async () => {
  const tab = await admit('olga');
  home.say('member', 'add', 'bob', '--role', 'admin');
  const own = await makeToken(tab, { Name: 'hers' });
  const forBob = server.peer('', (await run(tab, 'token create', [], { member: 'bob' })).result.token);
  for (const peer of [own, forBob]) assert.equal((await peer.call('whoami')).project_count, 2);

  home.say('member', 'set', 'olga', '--role', 'viewer', '--projects', 'other');
  for (const peer of [own, forBob]) {
    assert.equal((await peer.call('whoami')).organization.role, 'viewer');
    assert.deepEqual((await peer.call('list_projects')).projects.map(({ id }) => id), [other]);
    await peer.refused('list_tables', { project_id: home.project }, 'PROJECT_NOT_FOUND');
  }
  assertHas(listed('hers'), { made_by: 'olga', role: 'viewer', status: 'active' });

  home.say('member', 'remove', 'olga');
  home.say('member', 'add', 'olga', '--role', 'owner');
  for (const peer of [own, forBob]) assert.equal(await statusOf(peer), 401);
  assert.match(home.say('token', 'list'), /hers .* revoked .* olga/);
});

test('a service token needs a name, outlasts its maker, and is listed as theirs', async () => {
  const tab = await admit('sam');
  const service = await makeToken(tab, { Name: 'nightly', 'A service token': true });
  await tab.see('Service token', tab.row('nightly').filter({ hasText: 'sam' }));
  await tab.see('local user', tab.row('setup'));
  await tab.picture('makers');
  assert.match((await run(tab, 'token create', [], { role: 'viewer', service: true })).error.message, /needs a name/);
  assert.match(home.complaint(['token', 'create', '--member', 'sam', '--name', 'both', '--service']), /belongs to no member/);
  home.say('member', 'remove', 'sam');
  assert.equal((await service.call('whoami')).organization.role, 'owner');
  assertHas(listed('nightly'), { made_by: 'sam', service: true, status: 'active' });
});

test("a token's open streams end with its maker", async () => {
  const { token } = await makeToken(await admit('tess'), { Name: 'listening' });
  const message = modern('subscriptions/listen', { notifications: { toolsListChanged: true } });
  const headers = { authorization: `Bearer ${token}`, accept: 'text/event-stream', 'content-type': 'application/json', 'mcp-method': message.method, 'mcp-protocol-version': '2026-07-28' };
  const streams = [
    await fetch(server.url, { method: 'POST', headers, body: JSON.stringify(message) }),
    await fetch(new URL('/fixture/own-stream?chunks=9&bytes=1&window=1', server.url), { headers }),
  ];
  let open = streams.length;
  for (const stream of streams) stream.text().catch(() => {}).then(() => open--);
  assert.deepEqual(streams.map(({ status }) => status), [200, 200]);
  home.say('member', 'remove', 'tess');
  await until('they have ended', () => open === 0);
});

for (const [name, change] of [['removed', ['remove']], ['demoted', ['set', '--role', 'developer']]]) {
  test(`the unused links and approvals of someone who is ${name} are void`, async () => {
    const tab = await admit(name);
    const agent = server.inProject();
    home.say('member', 'add', `guest of ${name}`, '--role', 'owner');
    const invite = async () => (await run(tab, 'login', [`guest of ${name}`])).result.url;
    const [guest, link] = [await Tab.open(browser, await invite()), await invite()];
    const values = upsertOf('k', { id: 1 });
    const { approval, confirmation } = await agent.call('upsert_row', values);
    assert.equal((await run(tab, 'approve', [approval.id])).status, 200);

    home.say('member', change[0], name, ...change.slice(1));
    assert.equal((await agent.call('upsert_row', { ...values, confirmation })).status, 'action_required');
    assert.deepEqual(await home.sql('TABLE k'), []);
    assert.equal((await fetch(link)).status, 403);
    assert.equal((await run(guest, 'member list')).status, 200);
  });
}

test('in a store of release 1.1, tokens are bound to the makers that the audit trail names', async () => {
  const postgres = await Postgres.create();
  await postgres.sql('CREATE DATABASE howdah_store');
  const folder = path.join(root, 'host/data/migrations');
  const shipped = fs.readdirSync(folder).sort().slice(0, 5).map((file) => fs.readFileSync(path.join(folder, file), 'utf8'));
  const makers = { gone: 'mgone', lowered: 'mlowered', shell: 'local', unrecorded: null };
  const made = Object.entries(makers).map(([name, maker]) => `
    INSERT INTO howdah.tokens (id, hash, name, role, read_only, derived) VALUES ('t${name}', '${createHash('sha256').update(name).digest('hex')}', '${name}', 'owner', false, false);
    ${maker ? `INSERT INTO howdah.audit (request_id, caller, tool, outcome) VALUES ('req', '${maker}', 'token create t${name}', 'succeeded');` : ''}`);
  await postgres.sql(`CREATE SCHEMA howdah; ${shipped.join('\n')}
    CREATE TABLE howdah.migrations (component text, version int, applied_at timestamptz NOT NULL DEFAULT now(), PRIMARY KEY (component, version));
    INSERT INTO howdah.migrations SELECT 'howdah', generate_series(1, 5);
    INSERT INTO howdah.members (id, name, role, removed_at) VALUES ('mgone', 'gus', 'owner', now()), ('mlowered', 'lou', 'viewer', NULL);
    INSERT INTO howdah.sign_ins VALUES ('${createHash('sha256').update('link').digest('hex')}', 'link', 'mlowered', now() + interval '15 minutes');
    INSERT INTO howdah.audit (request_id, caller, tool, outcome) VALUES ('req', 'mgone', 'login mlowered', 'succeeded');
    ${made.join('')}`, 'howdah_store');

  const former = new Home({ config: `[server]\nfeatures=projects\n[postgres]\nprofile=main\n[profile main]\nurl=${postgres.url()}` });
  const running = await former.serve();
  const roleOf = async (token) => (await running.peer('', token).call('whoami')).organization.role;
  assert.equal(await statusOf(running.peer('', 'gone')), 401);
  assert.deepEqual([await roleOf('lowered'), await roleOf('shell'), await roleOf('unrecorded')], ['viewer', 'owner', 'owner']);
  assert.deepEqual(Object.keys(makers).map((name) => listed(name, former).made_by), ['gus', 'lou', 'local user', undefined]);
  assert.equal((await fetch(new URL('/account/sign-in?code=link', running.url))).status, 403);
  await running.stop();
});
