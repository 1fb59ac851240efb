// The whole flow, with the official client and Chromium.
import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { after, test } from 'node:test';
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from '@modelcontextprotocol/client';
import { Client as FormerClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as FormerTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { chromium } from 'playwright-core';
import { assertHas, range, until } from '../support/basics.js';
import { makeCertificate } from '../support/certificate.js';
import { Home } from '../support/home.js';
import { modern, upsertOf } from '../support/peers.js';
import { Postgres } from '../support/postgres.js';

const certificate = makeCertificate();
const postgres = await Postgres.create();
const home = Home.ready({ config: `[oauth]\nprivate_hosts=localhost\nca_file=${certificate.certificateFile}\n[postgres]\nprofile=main\n[profile main]\nurl=${postgres.url()}\n` });
const other = home.say('project', 'create', '<b>other</b>');
await home.sql('CREATE TABLE k (id int PRIMARY KEY)');
home.say('member', 'add', 'ada', '--role', 'developer', '--email', 'ada@example.com');
const server = await home.serve();
const base = new URL(server.url).origin;

async function listen(listener) {
  await once(listener.listen(0, '127.0.0.1').unref(), 'listening');
  return listener.address().port;
}

const redirect = `http://127.0.0.1:${await listen(http.createServer((request, response) => response.end('back')))}/callback`;
const browser = await chromium.launch({ executablePath: '/usr/bin/chromium', args: ['--disable-background-networking'] });
after(() => Promise.all([browser.close(), server.stop()]));

async function signIn(member) {
  const page = await browser.newPage();
  await page.goto(home.say('login', member));
  await page.getByRole('heading', { name: `Signed in as ${member}` }).waitFor();
  return page;
}

const page = await signIn('ada');

/** Answers the consent page, and returns the query with which the client is called back. */
async function consent(url, choose = () => {}, { tab = page, button = 'Allow' } = {}) {
  await tab.goto(String(url));
  await choose(tab);
  await tab.getByRole('button', { name: button }).click();
  await tab.waitForURL(`${redirect}?*`);
  return new URL(tab.url()).searchParams;
}

/** What the official client asks of an application: somewhere to keep things, and a browser. */
function makeProvider(more) {
  const kept = {};
  return {
    kept,
    redirectUrl: redirect,
    clientMetadata: { client_name: 'Test <i>client</i>', redirect_uris: [redirect], token_endpoint_auth_method: 'none' },
    clientInformation: () => kept.client,
    saveClientInformation: (client) => void (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => void (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
    redirectToAuthorization: (url) => void (kept.url = url),
    ...more,
  };
}

async function connect(url, provider, choose, options) {
  const open = () => new StreamableHTTPClientTransport(new URL(url), { authProvider: provider });
  const make = () => new Client({ name: 'test', version: '1' });
  const first = open();
  await assert.rejects(make().connect(first), UnauthorizedError);
  await first.finishAuth(await consent(provider.kept.url, choose, options));
  const client = make();
  await client.connect(open());
  after(() => client.close());
  return client;
}

const whoami = async (client) => (await client.callTool({ name: 'whoami' })).structuredContent;
const statusOf = async (token, query = '') => (await server.peer(query, token).post(modern('tools/list'))).status;

async function post(endpoint, fields) {
  const response = await fetch(`${base}/oauth/${endpoint}`, { method: 'POST', body: new URLSearchParams(fields) });
  return response.json().catch(() => ({}));
}

async function register(metadata) {
  const body = JSON.stringify({ redirect_uris: [redirect], token_endpoint_auth_method: 'none', ...metadata });
  return (await fetch(`${base}/oauth/register`, { method: 'POST', headers: { 'content-type': 'application/json' }, body })).json();
}

/** A request by hand, for what the official client would never send. */
async function begin(more) {
  const verifier = randomBytes(32).toString('base64url');
  const fields = {
    client_id: (await register()).client_id, redirect_uri: redirect, response_type: 'code', state: 'a b&c', resource: server.url,
    code_challenge: createHash('sha256').update(verifier).digest('base64url'), code_challenge_method: 'S256', ...more,
  };
  const exchange = (code, changes) => post('token', { grant_type: 'authorization_code', client_id: fields.client_id, code, code_verifier: verifier, ...changes });
  return { url: `${base}/account/authorize?${new URLSearchParams(fields)}`, clientId: fields.client_id, exchange };
}

async function install(more, choose, options) {
  const { url, clientId, exchange } = await begin(more);
  const tokens = await exchange((await consent(url, choose, options)).get('code'));
  return { ...tokens, clientId, refresh: (token) => post('token', { grant_type: 'refresh_token', client_id: clientId, refresh_token: token }) };
}

test('a client that knows only the URL gets in, through a browser that was not signed in', async () => {
  const tab = await browser.newPage();
  const client = await connect(server.url, makeProvider(), async () => {
    await tab.getByLabel('Paste the link here').fill(home.say('login', 'ada'));
    await tab.getByRole('button', { name: 'Sign in' }).click();
    await tab.getByRole('heading', { name: 'Allow Test <i>client</i> to use your databases?' }).waitFor();
  }, { tab });
  assertHas(await whoami(client), { profile: { email: 'ada@example.com' }, organization: { role: 'developer' }, project_count: 2 });
  assertHas(home.json('installation', 'list').installations.at(-1), { status: 'active' });
});

test('the installation is what the person chose', async () => {
  const client = await connect(server.url, makeProvider(), async () => {
    await page.getByLabel('Only those you choose').check();
    await page.getByLabel('<b>other</b>').check();
    await page.getByLabel('Read-only').check();
    await page.locator('[value=docs]').uncheck();
    await page.locator('[value="mcp:rows:read"]').uncheck();
  });
  const names = (await client.listTools()).tools.map(({ name }) => name);
  assert.ok(names.includes('get_project'));
  assert.deepEqual(names.filter((name) => ['upsert_row', 'search_docs', 'list_tables'].includes(name)), []);
  assert.deepEqual((await client.callTool({ name: 'list_projects' })).structuredContent.projects.map(({ id }) => id), [other]);
  assert.match((await client.callTool({ name: 'get_project', arguments: { project_id: home.project } })).content[0].text, /PROJECT_NOT_FOUND/);
});

test('a URL other than the approved one is denied', async () => {
  const query = `?project_id=${home.project}&read_only=true`;
  const provider = makeProvider();
  assertHas((await whoami(await connect(server.url + query, provider))).connection, { project_id: home.project, read_only: true });
  const token = provider.kept.tokens.access_token;
  assert.equal(await statusOf(token, `?read_only=true&project_id=${home.project}`), 200);
  for (const changed of ['', `?project_id=${home.project}`, `?project_id=${other}&read_only=true`, `${query}&features=docs`]) {
    const { status, body } = await server.peer(changed, token).post(modern('tools/list'));
    assert.deepEqual([status, body.error.variant], [403, 'connection_url_does_not_match_the_approved_installation'], changed);
  }
});

test('a client is known by its metadata document, which is not fetched from a private address unasked', async () => {
  let fetched = 0;
  const port = await listen(https.createServer(certificate, (request, response) => {
    fetched++;
    response.end(JSON.stringify({ client_id: `https://localhost:${port}/client.json`, client_name: 'Published', redirect_uris: [redirect] }));
  }));
  const provider = makeProvider({ clientMetadataUrl: `https://localhost:${port}/client.json` });
  const client = await connect(server.url, provider, () => page.getByText('Its name is published by localhost').waitFor());
  assert.equal(provider.kept.client.client_id, provider.clientMetadataUrl);
  assert.equal((await whoami(client)).organization.role, 'developer');

  const cause = async (id) => (await page.goto((await begin({ client_id: id })).url)) && page.getByRole('alert').innerText();
  const before = fetched;
  assert.match(await cause(`https://127.0.0.1:${port}/client.json`), /not a public one/);
  assert.equal(fetched, before);
  assert.match(await cause(`https://localhost:${port}/impostor.json`), /another client_id/);
});

/** Makes it a minute since each installation's last refresh. */
const passMinute = () => postgres.sql("UPDATE howdah.installations SET rotated_at = rotated_at - interval '1 minute'", 'howdah_store');

async function expireAccessTokens(token) {
  await postgres.sql('UPDATE howdah.access_tokens SET expires_at = now(); UPDATE howdah.state SET access_epoch = access_epoch + 1', 'howdah_store');
  await until('the server knows', async () => (await statusOf(token)) === 401);
}

test('refresh tokens rotate, and one that comes back later revokes the installation', async () => {
  const first = await install();
  const second = await first.refresh(first.refresh_token);
  assert.notEqual(second.refresh_token, first.refresh_token);
  assert.equal(await statusOf(second.access_token), 200);
  await passMinute();
  assert.equal((await first.refresh(first.refresh_token)).error, 'invalid_grant');
  assert.equal(await statusOf(second.access_token), 401);
  assert.equal((await first.refresh(second.refresh_token)).error, 'invalid_grant');
});

test("the official client's parallel calls all succeed after its access token has expired", async () => {
  const provider = makeProvider();
  const client = await connect(server.url, provider);
  for (const count of [2, 40]) {
    await expireAccessTokens(provider.kept.tokens.access_token);
    for (const { organization } of await Promise.all(range(count).map(() => whoami(client)))) assert.equal(organization.role, 'developer');
    await passMinute();
  }
  const former = new FormerClient({ name: 'test', version: '1' });
  // This client gives up on a 401 that comes after its refresh has ended, so both come before it.
  const waiting = [];
  async function fetchInStep(...request) {
    const response = await fetch(...request);
    if (response.status !== 401) return response;
    await new Promise((resolve) => {
      waiting.push(resolve);
      if (waiting.length > 1) for (const release of waiting) release();
    });
    return response;
  }
  await former.connect(new FormerTransport(new URL(server.url), { authProvider: provider, fetch: fetchInStep }));
  await expireAccessTokens(provider.kept.tokens.access_token);
  for (const { organization } of await Promise.all(range(2).map(() => whoami(former)))) assert.equal(organization.role, 'developer');
  await former.close();
  assert.equal(home.json('installation', 'list').installations.at(-1).status, 'active');
});

test('in whatever order parallel refreshes come, each answer stays good, and the spent token does not', async () => {
  const first = await install();
  const second = await first.refresh(first.refresh_token);
  const answers = [second, await first.refresh(second.refresh_token), ...await Promise.all(range(20).map(() => first.refresh(first.refresh_token)))];
  for (const answer of answers) assert.deepEqual([answer.refresh_token, await statusOf(answer.access_token)], [second.refresh_token, 200]);
  await passMinute();
  const third = await first.refresh(second.refresh_token);
  assert.notEqual(third.refresh_token, second.refresh_token);
  assert.equal(await statusOf(third.access_token), 200);
  assert.equal((await first.refresh(first.refresh_token)).error, 'invalid_grant');
  assert.equal(await statusOf(third.access_token), 401);
});

test('the official client refreshes a token that no longer works', async () => {
  const provider = makeProvider();
  const client = await connect(server.url, provider);
  const old = provider.kept.tokens;
  provider.kept.tokens = { ...old, access_token: 'howdah_access_expired' };
  assert.equal((await whoami(client)).organization.role, 'developer');
  assert.notEqual(provider.kept.tokens.refresh_token, old.refresh_token);
});

test('an access token expires', async () => {
  const brief = Home.ready({ config: '[oauth]\naccess_token_lifetime=2\n' });
  const running = await brief.serve();
  const tab = await browser.newPage();
  await tab.goto(brief.say('login'));
  await tab.getByRole('heading', { name: 'Signed in' }).waitFor();
  const provider = makeProvider();
  await (await connect(running.url, provider, undefined, { tab })).close();
  const peer = running.peer('', provider.kept.tokens.access_token);
  await until('it has expired', async () => (await peer.post(modern('tools/list'))).status === 401);
  await running.stop();
});

test('a revocation holds at once, by the client or by the operator', async () => {
  const own = await install();
  assert.equal(await statusOf(own.access_token), 200);
  await post('revoke', { client_id: own.clientId, token: own.refresh_token });
  assert.equal(await statusOf(own.access_token), 401);

  const revoked = await install();
  home.say('installation', 'revoke', (await server.peer('', revoked.access_token).call('whoami')).profile.id);
  assert.equal(await statusOf(revoked.access_token), 401);
  assert.equal((await revoked.refresh(revoked.refresh_token)).error, 'invalid_grant');
});

test('a code needs its verifier and its client, and works once', async () => {
  const { url, exchange } = await begin();
  const answer = await consent(url);
  assert.deepEqual([answer.get('state'), answer.get('iss')], ['a b&c', base]);
  const code = answer.get('code');
  for (const changes of [{ code_verifier: 'x'.repeat(43) }, { client_id: (await register()).client_id }, { redirect_uri: `${redirect}2` }]) {
    assert.equal((await exchange(code, changes)).error, 'invalid_grant');
  }
  const { access_token: token } = await exchange(code);
  assert.equal(await statusOf(token), 200);
  assert.equal((await exchange(code)).error, 'invalid_grant');
  assert.equal(await statusOf(token), 401);
});

test('a bad request gets no code, and the browser goes only where the client registered', async () => {
  for (const [changes, error] of [[{ code_challenge_method: 'plain' }, 'invalid_request'], [{ response_type: 'token' }, 'unsupported_response_type'], [{ resource: `${redirect}/mcp` }, 'invalid_target']]) {
    await page.goto((await begin(changes)).url);
    assert.equal(new URL(page.url()).searchParams.get('error'), error);
  }
  await page.goto((await begin({ redirect_uri: `${redirect}/elsewhere` })).url);
  assert.match(await page.getByRole('alert').innerText(), /redirect_uri is not one/i);
  assert.equal((await register({ redirect_uris: ['javascript:alert(1)', 'http://example.com/'] })).error, 'invalid_redirect_uri');
  const denied = await consent((await begin()).url, undefined, { button: 'Deny' });
  assert.deepEqual([denied.get('error'), denied.get('code')], ['access_denied', null]);
});

test('consent needs the form of this page, and a link works once', async () => {
  const form = { decision: 'allow', reach: 'all', 'features[]': 'projects' };
  const forged = await page.request.post((await begin()).url, { form, maxRedirects: 0 });
  assert.ok(forged.status() >= 400, String(forged.status()));

  const link = home.say('login', 'ada');
  const [first, second] = [await browser.newPage(), await browser.newPage()];
  // As a chat program would, for its preview.
  assert.match(await (await fetch(link)).text(), /Sign in as/);
  await first.goto(link);
  await first.getByRole('heading', { name: 'Signed in' }).waitFor();
  await second.goto(link);
  assert.match(await second.getByRole('alert').innerText(), /has been used/);
});

test('too little scope gets a 403 that names what to ask for', async () => {
  const { access_token: token } = await install({ scope: 'mcp:rows:read' });
  const message = modern('tools/call', { name: 'upsert_row', arguments: { project_id: home.project, ...upsertOf('k', { id: 1 }) } });
  const { status, headers } = await server.peer('', token).post(message);
  assert.equal(status, 403);
  assert.match(headers.get('www-authenticate'), /error="insufficient_scope".*resource_metadata=.*scope="mcp:rows:read mcp:rows:write"/);
  assert.deepEqual(await home.sql('TABLE k'), []);
});

test("an installation follows its member's role, and ends with the member", async () => {
  home.say('member', 'add', 'bob', '--role', 'admin');
  const tab = await signIn('bob');
  const { access_token: token } = await install({}, undefined, { tab });
  assert.ok((await server.peer('', token).names()).includes('upsert_row'));
  home.say('member', 'set', 'bob', '--role', 'viewer');
  assert.ok(!(await server.peer('', token).names()).includes('upsert_row'));
  home.say('member', 'remove', 'bob');
  assert.equal(await statusOf(token), 401);
  await tab.goto(`${base}/account`);
  await tab.getByLabel('Paste the link here').waitFor();
});
