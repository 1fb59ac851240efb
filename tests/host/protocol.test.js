// MCP over HTTP in both eras.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { sleep, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { initialize, legacy, META, modern, MODERN } from '../support/peers.js';
import { countWaiting } from '../support/postgres.js';

const home = Home.ready();
const server = await home.serve();
after(() => server.stop());
const peer = server.inProject();
const sleepers = (count) => until(`${count} sleep`, async () => (await countWaiting(home.url)) === count);
const whoami = (make = modern) => make('tools/call', { name: 'whoami' });
const longSleep = (make) => make('tools/call', { name: 'fixture_sleep', arguments: { seconds: 600 } });

async function assertError(message, headers, status, code) {
  const response = await peer.post(message, headers);
  assert.deepEqual([response.status, response.body.error.code], [status, code], response.body.error.message);
  return response.body;
}

test('discovery, and the fields of modern results', async () => {
  const { result } = await peer.exchange(modern('server/discover'));
  assert.deepEqual(result.supportedVersions, [MODERN, '2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05']);
  const changing = { listChanged: true };
  assert.deepEqual(result.capabilities, { tools: changing, prompts: changing, resources: { ...changing, subscribe: true }, completions: {}, logging: {} });
  assert.equal(result._meta['io.modelcontextprotocol/serverInfo'].name, 'howdah');
  const listing = (await peer.exchange(modern('tools/list'))).result;
  assert.deepEqual([listing.resultType, listing.cacheScope, 'nextCursor' in listing], ['complete', 'private', false]);
});

test('ids come back with their type and digits', async () => {
  for (const id of ['7', 0, '']) assert.equal((await peer.exchange({ ...whoami(), id })).id, id);
});

test('modern errors, in the order that they are checked', async () => {
  const future = modern('nope');
  future.params._meta = { ...META, 'io.modelcontextprotocol/protocolVersion': '2099-01-01' };
  await assertError(legacy('tools/list'), { 'mcp-protocol-version': MODERN }, 400, -32602);
  await assertError(future, { 'mcp-protocol-version': MODERN }, 400, -32020);
  assert.equal((await assertError(future, {}, 400, -32022)).error.data.requested, '2099-01-01');
  for (const method of ['nope', 'initialize', 'ping']) await assertError(modern(method), {}, 404, -32601);
  for (const header of ['mcp-protocol-version', 'mcp-method', 'mcp-name']) {
    await assertError(whoami(), { [header]: null }, 400, -32020);
  }
  await assertError(whoami(), { 'mcp-name': 'WHOAMI' }, 400, -32020);
  await assertError(whoami(), { 'mcp-name': '=?base64?d2hv!YW1p?=' }, 400, -32020);
  assert.equal((await peer.post(whoami(), { 'mcp-name': '=?base64?d2hvYW1p?=' })).status, 200);
  await assertError(modern('tools/call', { name: 'nope' }), {}, 200, -32602);
  await assertError(modern('tools/call', { name: 'whoami', arguments: [] }), {}, 200, -32602);
  await assertError(modern('tools/list', { cursor: 'x' }), {}, 200, -32602);
});

test('what is not a message', async () => {
  const version = { 'mcp-protocol-version': MODERN };
  for (const text of ['', '{"id":1,"method":',  '{"a":1,"a":2}', '['.repeat(100000)]) {
    assert.ok(!('id' in (await assertError(text, version, 400, -32700))));
  }
  assert.equal((await assertError('{"params":"\\ud800","id":"x"}', version, 400, -32700)).id, 'x');
  for (const message of ['1', {}, { ...whoami(), id: null }, { ...whoami(), id: 1.5 }, { ...whoami(), jsonrpc: '1.0' }, [whoami()]]) {
    await assertError(message, version, 400, -32600);
  }
  assert.equal((await peer.post(whoami(), { 'content-type': 'text/plain' })).status, 415);
  for (const method of ['GET', 'DELETE', 'PUT']) {
    assert.equal((await peer.post(whoami(), {}, { method, body: undefined })).status, 405);
  }
});

test('each legacy revision gets only what it knows', async () => {
  const cases = { '2025-11-25': true, '2025-06-18': true, '2025-03-26': false };
  for (const [revision, structured] of Object.entries(cases)) {
    assert.equal((await peer.exchange(initialize(revision))).result.protocolVersion, revision);
    const session = await peer.openSession(revision);
    const [tool] = (await peer.post(legacy('tools/list'), session)).body.result.tools;
    const { result } = (await peer.post(whoami(legacy), session)).body;
    assert.deepEqual(['outputSchema' in tool, 'title' in tool, 'structuredContent' in result], [structured, structured, structured]);
    assert.ok(tool.annotations && !('resultType' in result));
  }
  for (const revision of ['1999-01-01', '2024-11-05', MODERN]) {
    assert.equal((await peer.exchange(initialize(revision))).result.protocolVersion, '2025-11-25');
  }
});

test('a legacy session belongs to its caller, works on any host, and can be ended', async () => {
  const session = await peer.openSession('2025-11-25');
  const notice = await peer.post({ jsonrpc: '2.0', method: 'notifications/initialized' }, session);
  assert.deepEqual([notice.status, notice.body], [202, undefined]);
  await assertError(legacy('nope'), session, 200, -32601);
  await assertError(legacy('ping'), {}, 400, -32600);
  await assertError(legacy('ping'), { 'mcp-session-id': 'made-up' }, 404, -32600);
  const stranger = server.peer('', home.say('token', 'create', '--role', 'owner'));
  assert.equal((await stranger.post(legacy('ping'), session)).status, 404);
  assert.equal((await peer.post(legacy('ping'), { ...session, 'mcp-protocol-version': '1999-01-01' })).status, 400);

  const second = await home.serve();
  assert.deepEqual((await second.peer().post(legacy('ping'), session)).body.result, {});
  await second.stop();

  assert.equal((await peer.post({}, session, { method: 'DELETE', body: undefined })).status, 200);
  await assertError(legacy('ping'), session, 404, -32600);
});

test('batches work in 2025-03-26 alone', async () => {
  const batch = [legacy('ping'), { jsonrpc: '2.0', method: 'notifications/initialized' }, whoami(legacy)];
  const { body } = await peer.post(batch, await peer.openSession('2025-03-26'));
  assert.deepEqual(body.map((reply) => reply.id), [batch[0].id, batch[2].id]);
  await assertError(batch, await peer.openSession('2025-06-18'), 400, -32600);
});

test("a modern client's disconnect cancels its query", async () => {
  const abort = new AbortController();
  const call = peer.post(longSleep(modern), {}, { signal: abort.signal }).catch(() => {});
  await sleepers(1);
  abort.abort();
  await Promise.all([call, sleepers(0)]);
  await peer.call('fixture_sleep', { seconds: 0 });
});

test('a legacy call is cancelled by a notice in its own session, not by a disconnect', async () => {
  const [own, other] = [await peer.openSession('2025-11-25'), await peer.openSession('2025-11-25')];
  const message = longSleep(legacy);
  const notice = { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: message.id } };
  const abort = new AbortController();
  const call = peer.post(message, own, { signal: abort.signal }).catch(() => {});
  await sleepers(1);
  abort.abort();
  await Promise.all([call, peer.post(notice, other), sleep(300)]);
  assert.equal(await countWaiting(home.url), 1);
  await peer.post(notice, own);
  await sleepers(0);
});

test('the status endpoints need no token', async () => {
  const get = async (path) => (await fetch(new URL(path, server.url))).json();
  assert.deepEqual([await get('/healthz'), await get('/readyz')], [{ status: 'ok' }, { status: 'ready' }]);
  const compatibility = await get('/compatibility');
  assert.equal(compatibility.tool_count, (await server.peer().tools()).length);
  assert.deepEqual([compatibility.catalog_version, compatibility.features], ['1.0', ['projects', 'database', 'imports', 'sync', 'context', 'graph', 'debugging', 'docs', 'fixture']]);
});

test('SIGTERM lets a call finish, and takes no new one', async () => {
  const draining = await home.serve();
  const call = draining.inProject().call('fixture_sleep', { seconds: 1.5 });
  await sleepers(1);
  const stopped = draining.stop();
  await until('the port closes', () => fetch(draining.url).then(() => false, () => true));
  await Promise.all([call, stopped]);
});

test('SIGTERM cancels what outlasts the drain, and says so', async () => {
  home.configure('[server]\nfeatures=fixture\ndrain_timeout=0');
  const draining = await home.serve();
  const call = draining.inProject().refused('fixture_sleep', { seconds: 600 }, 'REQUEST_CANCELLED');
  await sleepers(1);
  await Promise.all([call, draining.stop(), sleepers(0)]);
});
