import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as LegacyClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as LegacyTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { assertHas, howdah } from '../support/basics.js';
import { startNginx } from '../support/nginx.js';
import { MODERN } from '../support/peers.js';
import { Postgres } from '../support/postgres.js';
import { UPGRADE } from './changes.js';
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
      const finalize = (finalizers) => space.patch('Cluster', 'db', { metadata: { finalizers } });
      answer = async () => (await finalize(['percona.com/delete-pvc'])) && { action: 'accept', content: { confirm: true } };
      assert.match((await client.callTool(DELETION)).content[0].text, /would not do what the user was told/);
      let question;
      answer = ({ message }) => (question = message) && { action: 'decline' };
      await client.callTool(DELETION);
      assert.match(question, /What remains: its TLS Secrets\..*deletes its users' Secrets.*deletes its backups in repo1/);
      assert.equal((await finalize(null)).metadata.deletionTimestamp, undefined);
      answer = ({ message }) => ({ action: 'accept', content: { confirm: message.includes(`${space.name}/db in context test`) } });
      assertHas((await client.callTool(DELETION)).structuredContent, { deleted: true });
      assert.deepEqual(await space.list('Cluster'), []);
    });
  }

  test('a client that can only send its user to a page gets no deletion', async (context) => {
    const space = await cluster.namespace();
    const client = new Client(identity, { capabilities: { elicitation: { url: {} } }, versionNegotiation: { mode: { pin: MODERN } } });
    await client.connect(new StdioClientTransport({ command: howdah, args: ['stdio'], stderr: 'ignore', env: { ...start.home.env, ...ADMIN, KUBECONFIG: start.KUBECONFIG, PERCONA_NAMESPACE: space.name } }));
    context.after(() => client.close());
    assert.match(await client.callTool(DELETION).then(JSON.stringify, String), /capabilit/i);
    assert.equal((await space.list('Cluster')).length, 1);
  });

  test('each change has a summary, and an approval holds only for what it told', async () => {
    const [space, postgres] = [await cluster.namespace({ db: {}, copy: { standby: { enabled: true, repoName: 'repo1' } } }), await Postgres.create()];
    const home = makeHome(`[postgres]\nprofile=main\n[profile main]\nurl=${postgres.url()}\n[approval]\ndestructive=human\nwrite=human\nresource_intensive=human
[clusters]\nmode=admin\nallow_delete=true\nallow_restore=true\nallow_upgrade=true\nnamespace=${space.name}\nkubeconfig_path=${start.KUBECONFIG}`);
    const server = await home.serve();
    const peer = server.peer('', home.say('token', 'create', '--role', 'admin'));
    await space.add('Backup', { name: 'files' }, { pgCluster: 'db', repoName: 'repo1' });
    await space.add('Backup', { name: 'disks' }, { pgCluster: 'db', method: 'volumeSnapshot' });
    const before = await space.fingerprint();
    const cases = [
      ['scale_cluster', { pgReplicas: 1, pgbouncerReplicas: 0 }, /PgBouncer from 2 to 0 pods\. No client.*'first' from 2 to 1 instance\. That stops 1 replica/],
      ['set_pgbouncer_config', { poolMode: 'session', settings: { query_timeout: null } }, /query_timeout to its default and pool_mode to "session"/],
      ['set_pg_parameters', { parameters: { jit: false, primary_conninfo: 'password=hush' } }, /jit to false and primary_conninfo to the value in the arguments/],
      ['pause_cluster', { paused: true }, /Stop the cluster \S+ \(PostgreSQL 17, 3 instances\)\. Every connection ends/],
      ['toggle_builtin_extension', { extension: 'pg_cron', enabled: false }, /Turn off pg_cron.*jobs are lost.*DROP EXTENSION/],
      ['create_backup', {}, /type full .* into repo1.*expires/],
      ['restore_cluster', { type: 'time', target: '2020-05-01 14:30:00+02' }, /overwrite all its databases.*after 2020-05-01T12:30:00Z is lost/],
      ['promote_standby', { name: 'copy', confirm: 'copy' }, /Promote the cluster \S+copy /],
      ['upgrade_cluster', UPGRADE, /PostgreSQL 17, .* to PostgreSQL 18 .*pg:18/],
      ['delete_backup', { name: 'files' }, /record of the backup files .* stay in repo1/],
      ['delete_backup', { name: 'disks' }, /snapshots are deleted with it/],
      ['delete_cluster', {}, /Delete the cluster .* remains: its data volumes, its backups and its TLS Secrets/],
    ];
    for (const [tool, args, expected] of cases) {
      const { summary } = await peer.call(tool, { name: 'db', confirm: 'db', ...args });
      assert.match(summary, expected);
      assert.ok(summary.includes('context test') && summary.includes(`${space.name}/`), summary);
    }
    assert.deepEqual(await space.fingerprint(), before);

    const replace = async () => (await space.remove('Cluster', 'db')) && space.add('Cluster', { name: 'db' }, SPEC);
    for (const change of [replace, () => space.patch('Cluster', 'db', { metadata: { finalizers: ['percona.com/delete-pvc'] } })]) {
      const { approval, confirmation } = await peer.call(DELETION.name, DELETION.arguments);
      home.say('approve', approval.id, '--yes');
      await change();
      assert.equal((await peer.call(DELETION.name, { ...DELETION.arguments, confirmation })).status, 'action_required');
      assert.equal((await space.get()).metadata.deletionTimestamp, undefined);
    }
    await server.stop();
  });

  test('behind nginx, the user is still asked before a deletion', async (context) => {
    const [space, postgres] = [await cluster.namespace(), await Postgres.create()];
    const home = makeHome(`[postgres]\nprofile=main\n[profile main]\nurl=${postgres.url()}
[clusters]\nmode=admin\nallow_delete=true\nnamespace=${space.name}\nkubeconfig_path=${start.KUBECONFIG}`);
    const headers = { authorization: `Bearer ${home.say('token', 'create', '--role', 'admin')}` };
    const server = await home.serve();
    const client = new Client(identity, { capabilities });
    await client.connect(new StreamableHTTPClientTransport(new URL(`${await startNginx(server.port)}/mcp`), { requestInit: { headers } }));
    context.after(() => client.close().then(() => server.stop()));
    for (const [confirm, left] of [[false, 1], [true, 0]]) {
      client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: { confirm } }));
      await client.callTool(DELETION);
      assert.equal((await space.list('Cluster')).length, left);
    }
  });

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
