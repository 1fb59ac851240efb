import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as LegacyClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as LegacyTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { assertHas, howdah } from '../support/basics.js';
import { MODERN } from '../support/peers.js';
import { Postgres } from '../support/postgres.js';
import { ADMIN, Agent, makeHome, SPEC } from './kubernetes.js';

const identity = { name: 'test', version: '1' };
const capabilities = { elicitation: { form: {} } };
const DELETION = { name: 'delete_cluster', arguments: { name: 'db', confirm: 'db' } };

export function testConsent(cluster, start) {
  for (const era of ['modern', 'legacy']) {
    test(`an official ${era} client's user is asked, and only a yes counts`, async (context) => {
      const space = await cluster.namespace();
      const launch = { command: howdah, args: ['stdio'], stderr: 'ignore', env: { ...start.home.env, ...ADMIN, KUBECONFIG: start.KUBECONFIG, PERCONA_NAMESPACE: space.name } };
      const client = era === 'modern' ? new Client(identity, { capabilities, versionNegotiation: { mode: { pin: MODERN } } }) : new LegacyClient(identity, { capabilities });
      let answer;
      client.setRequestHandler(era === 'modern' ? 'elicitation/create' : ElicitRequestSchema, ({ params }) => answer(params));
      await client.connect(era === 'modern' ? new StdioClientTransport(launch) : new LegacyTransport(launch));
      context.after(() => client.close());
      await client.listTools();

      const refusals = [() => ({ action: 'decline' }), () => ({ action: 'cancel' }), () => ({ action: 'accept', content: { confirm: false } })];
      for (answer of era === 'legacy' ? [...refusals, () => assert.fail('no terminal')] : refusals) {
        const { isError, content } = await client.callTool(DELETION);
        assert.match(`${isError} ${content[0].text}`, /^undefined Deletion cancelled/);
      }
      answer = () => ({ action: 'decline' });
      assert.match((await client.callTool({ ...DELETION, name: 'restore_cluster' })).content[0].text, /^Restore cancelled/);
      assert.deepEqual(await space.list('Restore'), []);

      answer = async () => {
        await space.remove('Cluster', 'db');
        await space.add('Cluster', { name: 'db' }, SPEC);
        return { action: 'accept', content: { confirm: true } };
      };
      assert.match((await client.callTool(DELETION)).content[0].text, /was replaced/);
      answer = ({ message }) => ({ action: 'accept', content: { confirm: message.includes(`${space.name}/db in context test`) } });
      assertHas((await client.callTool(DELETION)).structuredContent, { deleted: true });
      assert.deepEqual(await space.list('Cluster'), []);
    });
  }

  test('over HTTP, scopes, roles and human approval hold as well', async () => {
    const [space, postgres] = [await cluster.namespace(), await Postgres.create()];
    const home = makeHome(`[postgres]\nprofile=main\n[profile main]\nurl=${postgres.url()}\n[approval]\ndestructive=human
[clusters]\nmode=admin\nallow_delete=true\nnamespace=${space.name}\nkubeconfig_path=${start.KUBECONFIG}`);
    const peerFor = (server, ...rights) => server.peer('', home.say('token', 'create', '--role', ...rights));
    const server = await home.serve();
    for (const [rights, count] of [[['viewer'], 9], [['developer'], 15], [['owner', '--scopes', 'clusters:read'], 9], [['owner', '--scopes', 'clusters:admin'], 5]]) {
      assert.equal((await peerFor(server, ...rights).names()).length, count);
    }
    await new Agent(peerFor(server, 'developer')).refused('delete_cluster', { confirm: 'db' }, /role admin/);

    const peer = peerFor(server, 'admin');
    await new Agent(peer).call('pause_cluster', { paused: true });
    await new Agent(peer).refused('delete_cluster', {}, /^Policy denied/);
    const { approval, confirmation, preview } = await peer.call(DELETION.name, DELETION.arguments);
    assert.deepEqual(preview, { context: 'test', namespace: space.name });
    assert.equal((await peer.call(DELETION.name, { ...DELETION.arguments, confirmation })).status, 'action_required');
    assert.equal((await space.list('Cluster')).length, 1);
    home.say('approve', approval.id, '--yes');
    assert.equal((await new Agent(peer).call(DELETION.name, { ...DELETION.arguments, confirmation })).deleted, true);
    assert.deepEqual(await space.list('Cluster'), []);
    await server.stop();
  });
}
