// MCP on standard input and output.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { range, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { initialize, legacy, modern } from '../support/peers.js';
import { countWaiting } from '../support/postgres.js';

const home = Home.ready();
await home.sql('CREATE TABLE k AS SELECT 1 AS id');
const sleepers = (count) => until(`${count} sleep`, async () => (await countWaiting(home.url)) === count);
const longSleep = () => legacy('tools/call', { name: 'fixture_sleep', arguments: { seconds: 600 } });

test('a fresh home lists tools and answers questions without making anything', async () => {
  const fresh = new Home();
  const peer = fresh.stdio();
  assert.ok((await peer.names()).includes('read_table_rows'));
  assert.equal((await peer.call('whoami')).organization.role, 'owner');
  assert.deepEqual((await peer.call('list_projects')).projects, []);
  await peer.close();
  assert.deepEqual(fs.readdirSync(fresh.folder), []);
});

test('2024-11-05 is spoken here, and a modern request does not depend on it', async () => {
  const peer = home.stdio();
  assert.equal((await peer.exchange(initialize('2024-11-05'))).result.protocolVersion, '2024-11-05');
  const [tool] = (await peer.exchange(legacy('tools/list'))).result.tools;
  assert.deepEqual(Object.keys(tool), ['name', 'description', 'inputSchema']);
  assert.ok((await peer.tools())[0].outputSchema);
  await peer.close();
});

test('it exits when its input ends, ten times over', async () => {
  for (const round of range(10)) {
    const peer = home.stdio(['--project', 'default']);
    await peer.exchange(initialize('2025-11-25'));
    assert.deepEqual(await peer.rows('k'), [{ id: 1 }], `round ${round}`);
    await peer.close();
  }
});

test('a script that sends everything and closes still gets every answer', () => {
  const messages = range(1000).map(() => modern('tools/call', { name: 'fixture_echo' }));
  const { status, stdout } = home.run(['stdio'], { input: messages.map((m) => JSON.stringify(m)).join('\r\n') });
  const replies = stdout.trim().split('\n').map((line) => JSON.parse(line));
  assert.equal(status, 0);
  assert.equal(new Set(replies.filter((reply) => reply.result.structuredContent).map((reply) => reply.id)).size, 1000);
});

test('a line that cannot be read is answered under its id, and the next one is served', async () => {
  const peer = home.stdio();
  const lines = {
    huge: `{"params":{"id":1,"text":"${'x'.repeat(9_000_000)}"},"id":"huge"}`,
    deep: `{"params":${'['.repeat(60000)}${']'.repeat(60000)},"id":"deep"}`,
    half: '{"id":"half","params":"\\ud83d"}',
  };
  for (const [id, line] of Object.entries(lines)) {
    peer.send(line);
    assert.equal((await peer.reply(id)).error.code, id === 'huge' ? -32600 : -32700);
  }
  await peer.call('whoami');
  await peer.close();
});

test("a plugin's stray output does not reach the protocol", async () => {
  const peer = home.stdio();
  await peer.call('fixture_misbehave', { how: 'print' });
  await peer.close();
  assert.match(peer.running.log, /stray output/);
});

test('a cancellation stops the query, and nothing is sent for it', async () => {
  const peer = home.stdio(['--project', 'default']);
  const message = longSleep();
  peer.send(message);
  await sleepers(1);
  peer.send({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: message.id } });
  await sleepers(0);
  assert.deepEqual(await peer.rows('k'), [{ id: 1 }]);
  await peer.close();
  assert.ok(peer.replies.every((reply) => reply.id !== message.id));
});

test('no query outlives a client that has gone', async () => {
  const peer = home.stdio(['--project', 'default']);
  peer.send(longSleep());
  await sleepers(1);
  peer.running.child.stdout.destroy();
  await Promise.all([peer.close(), sleepers(0)]);
});

test('--read-only and --features narrow the list', async () => {
  const peer = home.stdio(['--project', 'default', '--read-only', '--features', 'database']);
  assert.deepEqual(await peer.names(), ['list_tables', 'read_table_rows', 'validate_row_write']);
  await peer.close();
});

test('a wrong option is an error on stderr alone, which repeats no secret', () => {
  const url = 'postgresql://me:hunter@two@127.0.0.1:1/x';
  const cases = [
    [['--database-url-env', 'UNSET_VARIABLE'], /UNSET_VARIABLE is not set/],
    [['--database-url-env', url], /name of an environment variable/],
    [['--database-url-env', 'URL'], /percent-encode/],
    [['--project', 'nope'], /no such project/],
  ];
  for (const [args, expected] of cases) {
    const { status, stdout, stderr } = home.run(['stdio', ...args], { env: { URL: url } });
    assert.deepEqual([status, stdout], [1, '']);
    assert.match(stderr, expected);
    assert.doesNotMatch(stderr, /hunter/);
  }
});
