// Who gets in, what each role may do there, and the pages that govern it.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { assertHas } from '../support/basics.js';
import { Home } from '../support/home.js';
import { upsertOf } from '../support/peers.js';
import { HOSTILE, launch, Tab } from './support.js';

const home = Home.ready({ config: '[approval]\ntools=upsert_row,create_standard_project\n' });
const other = home.say('project', 'create', 'other');
await home.sql('CREATE TABLE k (id int PRIMARY KEY, v text)');
const server = await home.serve(['--also', 'console']);
const browser = await launch();
const owner = await Tab.open(browser, home.say('login'));
const { origin } = new URL(server.url);
after(() => Promise.all([browser.close(), server.stop()]));

const listPages = (tab) => tab.page.getByRole('navigation').getByRole('link').allTextContents();

function admit(name, ...rights) {
  home.say('member', 'add', name, ...rights);
  return Tab.open(browser, home.say('login', name));
}

test('without a session there is only the sign-in form, which takes a link once', async () => {
  const tab = await Tab.open(browser, origin);
  assert.equal(tab.page.url(), `${origin}/console/`);
  await tab.picture('sign-in');
  assertHas(await tab.ask('call', { tool: 'list_projects' }), { status: 401, error: { code: 'AUTH_REQUIRED' } });
  const link = home.say('login');
  await tab.fill({ 'Paste the link here': link });
  await tab.press('Sign in');
  await tab.row('other').waitFor();
  const cookie = (await tab.page.context().cookies()).find(({ name }) => name === 'howdah_person');
  assertHas(cookie, { path: '/console/', httpOnly: true, sameSite: 'Strict' });
  await tab.press('Sign out');
  await tab.page.getByRole('heading', { name: 'Sign in' }).waitFor();
  assert.equal((await fetch(`${tab.base}api/session`, { headers: { Cookie: `howdah_person=${cookie.value}` } })).status, 401);
  await tab.page.goto(link);
  await tab.see('That link has been used');
});

test("a request needs its session's own token, and a bearer token is no session", async () => {
  const stranger = await admit('stranger', '--role', 'viewer');
  const { request_token: foreign } = await stranger.page.evaluate(async () => (await fetch('api/session')).json());
  for (const headers of [{}, { 'Howdah-Request-Token': foreign }]) {
    assert.equal((await owner.ask('run', { command: 'credits grant', arguments: ['5'] }, headers)).status, 403);
  }
  assert.equal(home.json('credits', 'show').balance, '0');
  assert.equal((await fetch(`${owner.base}api/session`, { headers: { Authorization: `Bearer ${home.token}` } })).status, 401);
  assert.equal((await fetch(`${owner.base}%2e%2e/resources.xml`)).status, 404);
  assert.match((await fetch(owner.base)).headers.get('content-security-policy'), /default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
  await assert.rejects(owner.page.evaluate(() => (document.createElement('p').innerHTML = '<b>')), /TrustedHTML/);
  owner.faults.length = 0;
});

test('each role sees its own pages, and the server refuses the rest', async () => {
  const everyone = ['Tables', 'Import', 'Search', 'Graph', 'Metrics', 'Connect', 'Projects', 'Sync', 'Operations'];
  const attempts = {
    upload: ['call', { tool: 'upload_import_file', arguments: { project_id: home.project, data: ['YQo='] } }],
    url: ['call', { tool: 'get_project_url', arguments: { project_id: home.project } }],
    elsewhere: ['call', { tool: 'list_tables', arguments: { project_id: other } }],
    audit: ['run', { command: 'audit' }],
    token: ['run', { command: 'token create', options: { role: 'viewer' } }],
    link: ['run', { command: 'login', arguments: ['owner'] }],
    connectWithToken: ['run', { command: 'connect', arguments: ['cursor'] }],
    shell: ['run', { command: 'setup' }],
    file: ['call', { tool: 'preview_import', arguments: { project_id: home.project, target_table: 't', path: `${home.folder}/howdah.conf` } }],
  };
  for (const [tab, pages, allowed] of [
    [await admit('vi', '--role', 'viewer'), [], ['elsewhere']],
    [await admit('dev', '--role', 'developer', '--projects', 'default'), [], ['upload']],
    [await admit('local admin', '--role', 'admin', '--projects', 'default'), [], ['upload', 'url']],
    [await admit('adm', '--role', 'admin'), ['Approvals', 'Credits', 'Members', 'Tokens', 'Audit trail'], ['upload', 'url', 'elsewhere', 'audit']],
    [owner, ['Approvals', 'Credits', 'Members', 'Tokens', 'Audit trail'], ['upload', 'url', 'elsewhere', 'audit', 'token', 'link']],
  ]) {
    assert.deepEqual(await listPages(tab), [...everyone, ...pages, 'Manual']);
    const succeeded = [];
    for (const [name, attempt] of Object.entries(attempts)) if ((await tab.ask(...attempt)).status === 200) succeeded.push(name);
    assert.deepEqual(succeeded, allowed);
  }
});

test("a developer cannot replace a table's rows, nor see another project's operations", async () => {
  home.run(['import', '-', '--project', 'other', '--table', 'secret'], { input: 'a\n1\n' });
  const tab = await Tab.open(browser, home.say('login', 'dev'));
  const { upload_id: id } = await tab.ask('call', { tool: 'upload_import_file', arguments: { project_id: home.project, data: [btoa('id\n1\n')] } });
  const values = { project_id: home.project, upload_id: id, target_table: 'k', mode: 'replace_existing' };
  const { confirmation } = await tab.ask('call', { tool: 'start_import', arguments: values });
  assert.match((await tab.ask('call', { tool: 'start_import', arguments: { ...values, confirmation } })).error.message, /needs the role admin/);
  assert.deepEqual(await tab.ask('operations', { project_id: other }), { status: 200 });
  assert.equal((await owner.ask('operations', { project_id: other }))[0].kind, 'file_import');
});

test("an agent's proposal is shown as it is, and approved or denied", async () => {
  const agent = server.inProject();
  const [wanted, unwanted] = [`${HOSTILE}\u202e`, 'no'].map((v, id) => upsertOf('k', { id, v }));
  const [first, second] = [await agent.call('upsert_row', wanted), await agent.call('upsert_row', unwanted)];
  await owner.go('Approvals');
  const cardOf = ({ approval }) => owner.page.getByRole('region', { name: approval.id });
  await owner.see('\\u{202e}', cardOf(first));
  await owner.picture('approvals');
  await owner.press('Approve', cardOf(first));
  await cardOf(first).waitFor({ state: 'detached' });
  await owner.press('Deny', cardOf(second));
  await owner.see('Nothing waits for approval');
  await agent.call('upsert_row', { ...wanted, confirmation: first.confirmation });
  await agent.refused('upsert_row', { ...unwanted, confirmation: second.confirmation }, 'APPROVAL_DENIED');
  assert.deepEqual(await home.sql('SELECT id FROM k'), [{ id: 0 }]);
});

test("the approval policy holds for a developer's own clicks", async () => {
  const tab = await Tab.open(browser, home.say('login', 'dev'));
  await tab.press('Create a project');
  await tab.fill({ Name: 'wished' });
  await tab.press('Create');
  await tab.press('Continue');
  await tab.see('It has not been approved yet');
  home.say('approve', home.json('approvals').approvals[0].id);
  await tab.press('Continue');
  await tab.see('Ready', tab.row('wished'));
});

test('a member is added, invited, changed and removed, and each holds at once', async () => {
  await owner.go('Members');
  await owner.press('Add a member');
  await owner.fill({ Name: HOSTILE, Role: 'viewer', 'All, now and later': false, other: true });
  await owner.picture('member');
  await owner.press('Add');
  await owner.press('Sign-in link', owner.row(HOSTILE));
  const tab = await Tab.open(browser, await owner.page.locator('dialog pre').textContent());
  await owner.press('Close');
  assert.deepEqual(await tab.page.locator('tbody a').allTextContents(), ['other']);
  await owner.press('Change', owner.row(HOSTILE));
  await owner.fill({ Role: 'admin', 'All, now and later': true });
  await owner.press('Save');
  await owner.see('Admin', owner.row(HOSTILE));
  assert.equal((await tab.ask('run', { command: 'audit' })).status, 200);
  await owner.press('Remove', owner.row(HOSTILE));
  await owner.press('Remove');
  await owner.row(HOSTILE).waitFor({ state: 'detached' });
  await tab.page.getByRole('link', { name: 'Tables' }).click();
  await tab.page.getByRole('heading', { name: 'Sign in' }).waitFor();
});

test('a token is made with the keyboard alone, works, and is revoked', async () => {
  const { keyboard } = owner.page;
  await owner.go('Tokens');
  for (const key of ['Tab', 'Enter']) await keyboard.press(key);
  await keyboard.type('reporting');
  await keyboard.press('Enter');
  const agent = server.peer('', await owner.page.locator('dialog pre').textContent());
  await keyboard.press('Escape');
  assert.equal((await agent.call('whoami')).organization.role, 'viewer');
  await owner.picture('tokens');
  await owner.press('Revoke', owner.row('reporting'));
  await owner.press('Revoke');
  await owner.see('Revoked', owner.row('reporting'));
  await assert.rejects(agent.call('whoami'));
});

test('an installation that a member allowed is listed, and revoked', async () => {
  const redirect = `${origin}/healthz`;
  const registration = { client_name: 'Some client', redirect_uris: [redirect], token_endpoint_auth_method: 'none' };
  const { client_id: id } = await (await fetch(`${origin}/oauth/register`, { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(registration) })).json();
  const query = { response_type: 'code', client_id: id, redirect_uri: redirect, code_challenge: 'a'.repeat(43), code_challenge_method: 'S256', resource: server.url };
  await owner.page.goto(`${origin}/account/authorize?${new URLSearchParams(query)}`);
  await owner.press('Allow');
  await owner.page.waitForURL(`${redirect}?*`);
  await owner.page.goto(`${owner.base}#/tokens`);
  await owner.press('Revoke', owner.row('Some client'));
  await owner.press('Revoke');
  await owner.see('Revoked', owner.row('Some client'));
  assert.equal(home.json('installation', 'list').installations[0].status, 'revoked');
});

test('credit is granted and allowed, and the audit trail names who did it', async () => {
  await owner.go('Credits');
  await owner.press('Grant credit');
  await owner.fill({ Credits: '1600.25', Note: HOSTILE });
  await owner.press('Grant');
  await owner.see('1600.25 credits');
  await owner.press('Change', owner.row('other'));
  await owner.fill({ 'Credits a month': '300' });
  await owner.press('Save');
  await owner.see('300', owner.row('other'));
  await owner.picture('credits');
  assertHas(home.json('credits', 'show').projects[0], { project_id: other, limit: '300' });
  await owner.go('Audit trail');
  await owner.see('owner', owner.row('credits grant 1600.25'));
  await owner.picture('audit');
  await owner.fill({ Outcome: 'denied', Caller: 'vi' });
  await owner.press('Filter');
  await owner.row('credits grant').waitFor({ state: 'detached' });
  await owner.see('Denied', owner.row('get_project_url'));
});

test('only the loaded features have pages, and a server that has gone is said to have', async () => {
  const small = await home.serve(['--no-auth', '--features', 'projects,database,console']);
  const tab = await Tab.open(browser, new URL(small.url).origin);
  assert.deepEqual(await listPages(tab), ['Tables', 'Connect', 'Projects', 'Operations', 'Approvals', 'Credits', 'Members', 'Tokens', 'Audit trail']);
  assert.equal((await tab.ask('run', { command: 'audit' }, {})).status, 403);
  await small.stop();
  await tab.go('Tables');
  await tab.see('The server does not answer');
  await tab.picture('gone');
});
