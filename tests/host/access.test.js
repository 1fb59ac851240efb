// Tokens, and what the URL narrows them to.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { sleep } from '../support/basics.js';
import { Home } from '../support/home.js';
import { modern, upsertOf } from '../support/peers.js';

const home = Home.ready();
const other = home.say('project', 'create', 'other');
await home.sql('CREATE TABLE k (id int PRIMARY KEY)');
const server = await home.serve();
after(() => server.stop());
const fixed = `?project_id=${home.project}`;
const makeToken = (...args) => home.say('token', 'create', ...args);

async function assertRejected(peer, status, code) {
  const response = await peer.post(modern('tools/list'));
  assert.deepEqual([response.status, response.body.error.code], [status, code]);
  assert.ok(response.body.error.hint && response.body.request_id);
  return response;
}

test('a token is required, and is never taken from the URL', async () => {
  const missing = await assertRejected(server.peer(`?access_token=${home.token}`, null), 401, 'AUTH_REQUIRED');
  const wrong = await assertRejected(server.peer('', `${home.token}x`), 401, 'INVALID_TOKEN');
  assert.doesNotMatch(missing.headers.get('www-authenticate'), /invalid_token/);
  assert.match(wrong.headers.get('www-authenticate'), /^Bearer .*invalid_token/);
});

test('wrong parameters are refused, not ignored', async () => {
  for (const query of ['readonly=true', 'read_only=1', 'read_only', 'read_only=true&read_only=false', 'features=', 'features=docs,docs', 'features=Docs', 'features=%00']) {
    const { body } = await assertRejected(server.peer(`?${query}`), 400, 'MCP_VALIDATION_ERROR');
    assert.equal(body.error.variant, 'invalid_connection_parameters');
  }
  const { body } = await assertRejected(server.peer('?features=docs,garden'), 400, 'MCP_VALIDATION_ERROR');
  assert.match(body.error.message, /"garden".*"projects","database","imports","sync","context","graph","debugging","docs"/);
  await assertRejected(server.peer('?project_id=default'), 400, 'PROJECT_ID_INVALID');
  await assertRejected(server.peer(`?project_id=p${'0'.repeat(23)}`), 403, 'PROJECT_NOT_FOUND');
});

test('what is not listed cannot be called, and the error says why', async () => {
  const write = upsertOf('k', { id: 1 });
  const cases = {
    feature_denied: server.peer(`${fixed}&features=docs`),
    read_only_denied: server.peer(`${fixed}&read_only=false`, makeToken('--role', 'owner', '--read-only')),
    scope_denied: server.peer(fixed, makeToken('--role', 'owner', '--scopes', 'rows:read,mcp:graph:read')),
    role_permission_denied: server.peer(fixed, makeToken('--role', 'viewer', '--scopes', 'rows:write')),
  };
  // That one words its errors in its own way.
  const everything = (await server.peer().names()).filter((name) => name !== 'fixture_lenient');
  for (const [reason, peer] of Object.entries(cases)) {
    const listed = await peer.names();
    for (const name of everything.filter((candidate) => !listed.includes(candidate))) {
      assert.equal((await peer.refused(name, {}, 'MCP_VALIDATION_ERROR')).variant, 'tool_not_available');
    }
    assert.equal((await peer.refused('upsert_row', write, 'MCP_VALIDATION_ERROR')).details.reason, reason);
  }
  const hidden = await server.inProject().refused('list_projects', {}, 'MCP_VALIDATION_ERROR');
  assert.equal(hidden.details.reason, 'targeting_mode_denied');
  assert.deepEqual(await home.sql('TABLE k'), []);
  assert.equal(home.json('audit').records.at(-1).outcome, 'denied');
});

test('operator actions do not exist over MCP', async () => {
  for (const name of ['get_project_url', 'delete_project', 'insert_row']) {
    const reply = await server.inProject().exchange(modern('tools/call', { name }));
    assert.equal(reply.error.code, -32602);
  }
});

test('fixed and multi-project modes', async () => {
  const missing = await server.peer().refused('get_project', {}, 'MCP_REQUEST_DENIED');
  assert.equal(missing.variant, 'project_id_is_required_in_multi_project_mode');
  await server.peer().refused('get_project', { project_id: "x'" }, 'PROJECT_ID_INVALID');
  await server.peer().refused('get_project', { project_id: `p${'0'.repeat(23)}` }, 'PROJECT_NOT_FOUND');
  assert.equal((await server.peer().call('get_project', { project_id: other })).project.name, 'other');

  const peer = server.inProject();
  assert.ok((await peer.tools()).every((tool) => !('project_id' in tool.inputSchema.properties)));
  assert.equal((await peer.call('get_project', { project_id: home.project })).project.name, 'default');
  for (const args of [{ project_id: other }, { arguments: { project_id: other } }]) {
    assert.equal((await peer.refused('get_project', args, 'MCP_REQUEST_DENIED')).details.fixed_project_id, home.project);
  }
});

test('a token for one project sees no other', async () => {
  const token = makeToken('--role', 'owner', '--project', 'other');
  const identity = await server.peer('', token).call('whoami');
  assert.deepEqual([identity.connection.project_id, identity.project_count], [other, 1]);
  await server.peer('', token).refused('list_tables', { project_id: home.project }, 'MCP_REQUEST_DENIED');
  await assertRejected(server.peer(fixed, token), 403, 'PROJECT_NOT_FOUND');
});

test('a revoked token cannot write at once, nor read a second later', async () => {
  const { id, token } = home.json('token', 'create', '--role', 'developer');
  const peer = server.peer(fixed, token);
  await peer.rows('k');
  home.say('token', 'revoke', id);
  const { body } = await peer.post(modern('tools/call', { name: 'upsert_row', arguments: upsertOf('k', { id: 2 }) }));
  assert.match(JSON.stringify(body), /INVALID_TOKEN/);
  await sleep(1050);
  await assertRejected(peer, 401, 'INVALID_TOKEN');
  assert.deepEqual(await home.sql('TABLE k'), []);
  assert.equal(home.json('token', 'list').tokens.find((entry) => entry.id === id).status, 'revoked');
  assert.ok(!home.say('token', 'list').includes(token));
});

test('token create refuses what it does not know', () => {
  assert.match(home.complaint(['token', 'create']), /--role must be/);
  assert.match(home.complaint(['token', 'create', '--role', 'viewer', '--scopes', 'rows:raed']), /no scope "mcp:rows:raed"/);
  assert.match(home.complaint(['token', 'create', '--role', 'viewer', '--project', 'nope']), /no such project/);
  assert.match(home.complaint(['token', 'revoke', 'nope']), /no token has that id/);
});

test('--no-auth is for loopback, and takes no credentials', async () => {
  assert.match(home.complaint(['serve', '--listen', '0.0.0.0:0', '--no-auth']), /only on a loopback address/);
  assert.match(home.complaint(['serve', '--listen', '0.0.0.0:0']), /allow_plain_http/);
  const open = await home.serve(['--no-auth']);
  assert.equal((await open.peer('', null).call('whoami')).organization.role, 'owner');
  const { body } = await assertRejected(open.peer(), 400, 'MCP_REQUEST_DENIED');
  assert.equal(body.error.variant, 'insecure_local_mode_does_not_accept_credentials');
  await open.stop();
});

test('without its store the server fails closed, and recovers', async () => {
  const ready = async () => (await fetch(new URL('/readyz', server.url))).status;
  await server.peer().call('whoami');
  const local = home.stdio(['--project', 'default']);
  await local.rows('k');
  home.say('postgres', 'stop');
  await sleep(1050);
  const { body } = await assertRejected(server.peer(), 503, 'DEPENDENCY_UNAVAILABLE');
  assert.match(JSON.stringify(body), /howdah postgres start/);
  assert.match(JSON.stringify(await local.attempt('read_table_rows', { table_name: 'k' }).catch(String)), /howdah postgres start/);
  await local.close();
  assert.equal(await ready(), 503);
  home.say('postgres', 'start');
  assert.deepEqual(await server.inProject().rows('k'), []);
  assert.equal(await ready(), 200);
});
