// Streams behind nginx.
import assert from 'node:assert/strict';
import path from 'node:path';
import { after, test } from 'node:test';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { closeGate, named } from '../operations/support.js';
import { build, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { startNginx } from '../support/nginx.js';
import { HttpPeer, initialize, legacy } from '../support/peers.js';

const plugins = ['', 'operations', 'conformance'].map((name) => path.join(build, 'tests/plugins', name));
const home = new Home({ config: '[server]\nfeatures=projects,database,fixture,jobs,conformance\n', env: { HOWDAH_PLUGIN_PATH: plugins.join(':') } });
home.setUp();
await home.sql('CREATE TABLE done (operation uuid, step int)');
const server = await home.serve();
after(() => server.stop());

const base = await startNginx(server.port);
const url = `${base}/mcp?project_id=${home.project}`;

/** It asks only a client that can answer, and otherwise goes ahead, as the deletion of a cluster does. */
const ASKS_IF_IT_CAN = { name: 'test_input_required_result_capabilities', arguments: {} };

for (const era of ['modern', 'legacy']) {
  async function connect(context) {
    const client = new Client({ name: 'test', version: '1' }, { capabilities: { elicitation: {} }, ...(era === 'modern' && { versionNegotiation: { mode: 'auto' } }) });
    await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { authorization: `Bearer ${home.token}` } } }));
    context.after(() => client.close());
    return client;
  }

  test(`a ${era} client is asked`, async (context) => {
    const client = await connect(context);
    let questions = 0;
    client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: { name: `answer ${++questions}` } }));
    assert.ok(!(await client.callTool(ASKS_IF_IT_CAN)).isError);
    assert.equal(questions, 1);
  });

  test(`a ${era} client hears of progress while the call runs`, async (context) => {
    const client = await connect(context);
    const gate = await closeGate(home.url, 'step_2');
    context.after(() => gate.open());
    const { operation } = await server.inProject().call('jobs_start', { kind: 'steps' });
    const reports = [];
    const waiting = client.callTool({ name: 'wait_for_operation', arguments: { ...named(operation), poll_interval_seconds: 0.5 } }, { onprogress: (report) => reports.push(report) });
    await until('it has got that far', () => reports.at(-1)?.progress === 2, 15);
    await gate.open();
    assert.equal((await waiting).structuredContent.terminal, true);
  });

  test(`a ${era} subscriber hears of a change`, async (context) => {
    const client = await connect(context);
    const uri = `howdah://projects/${home.project}/tables/public/done`;
    const heard = [];
    client.setNotificationHandler('notifications/resources/updated', ({ params }) => void heard.push(params.uri));
    await (era === 'modern' ? client.listen({ resourceSubscriptions: [uri] }) : client.subscribeResource({ uri }));
    await home.sql(`ALTER TABLE done ADD ${era} int`);
    await until('the schema has changed', () => heard.includes(uri));
  });
}

test("a plugin's stream arrives a piece at a time", async () => {
  let received = 0;
  // The plugin writes each piece only once the one before it has been read.
  for await (const piece of (await fetch(`${base}/fixture/stream?chunks=3&bytes=10&window=1`)).body) {
    received += piece.length;
    await fetch(`${base}/fixture/read?chunks=${received / 10}`);
  }
  assert.equal(received, 30);
});

test('a client that offers to ask its user, but takes no stream, is refused', async () => {
  const peer = new HttpPeer(url, home.token);
  async function attempt(capabilities, wrap = (message) => message) {
    const opening = initialize('2025-03-26');
    opening.params.capabilities = capabilities;
    const session = (await peer.post(opening)).headers.get('mcp-session-id');
    const { body } = await peer.post(wrap(legacy('tools/call', ASKS_IF_IT_CAN)), { 'mcp-session-id': session, accept: 'application/json' });
    return [body].flat()[0].result;
  }
  for (const { isError, content } of [await attempt({ elicitation: {} }), await attempt({ elicitation: {} }, (message) => [message])]) {
    assert.equal(isError, true);
    assert.match(content[0].text, /CLIENT_CAPABILITY_MISSING.*text\/event-stream/);
  }
  assert.ok(!(await attempt({})).isError);
});
