// Resources, prompts, completion, notices and progress of the product, through the official client.
import assert from 'node:assert/strict';
import { after, describe, test } from 'node:test';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { closeGate, JobsHome, named } from '../operations/support.js';
import { assertHas, until } from '../support/basics.js';
import { Home } from '../support/home.js';

const home = Home.ready({ config: '[masking]\ncolumns=public.people.email\n' });
await home.sql(`CREATE TABLE people (id int PRIMARY KEY, email text DEFAULT 'a@example.com');
  CREATE SCHEMA "Ops"; CREATE TABLE "Ops"."Bin/Log é" (id int)`);
const jobs = await JobsHome.create();
const [server, jobsServer] = [await home.serve(), await jobs.serve()];
after(() => Promise.all([server.stop(), jobsServer.stop()]));
const tables = `howdah://projects/${home.project}/tables`;

for (const era of ['modern', 'legacy']) {
  async function connect(context, peer = server.inProject()) {
    const client = new Client({ name: 'test', version: '1' }, era === 'modern' ? { versionNegotiation: { mode: 'auto' } } : {});
    await client.connect(new StreamableHTTPClientTransport(new URL(peer.url), { requestInit: { headers: { authorization: `Bearer ${peer.token}` } } }));
    context.after(() => client.close());
    return client;
  }

  describe(era, () => {
    test('every listed resource can be read: the manual, and the schemas', async (context) => {
      const client = await connect(context);
      const texts = {};
      for (const { uri } of (await client.listResources()).resources) texts[uri] = (await client.readResource({ uri })).contents[0].text;
      assert.match(texts['howdah://docs/rows'], /^# /);
      assert.equal(JSON.parse(texts[`${tables}/Ops/Bin%2FLog%20%C3%A9`]).table_name, 'Bin/Log é');
      assertHas(JSON.parse(texts[`${tables}/public/people`]).columns[1], { name: 'email', masked: true, default: undefined });
      for (const uri of [`${tables}/public/peop`, `${tables}/pg_catalog/pg_authid`, 'howdah://docs/..%2Fx']) await assert.rejects(client.readResource({ uri }), /no such/);
    });

    test('a resource needs the rights that its tool needs', async (context) => {
      const token = home.say('token', 'create', '--role', 'owner', '--scopes', 'projects:read');
      const client = await connect(context, server.peer(`?project_id=${home.project}`, token));
      assert.ok((await client.listResources()).resources.every(({ uri }) => uri.startsWith('howdah://docs/')));
      await assert.rejects(client.readResource({ uri: `${tables}/public/people` }), /mcp:rows:read/);
    });

    test('arguments are completed', async (context) => {
      const client = await connect(context, server.peer());
      const ref = { type: 'ref/resource', uri: 'howdah://projects/{project_id}/tables/{schema}/{table}' };
      const complete = async (name, value, settled = {}) => (await client.complete({ ref, argument: { name, value }, context: { arguments: settled } })).completion.values;
      assert.deepEqual(await complete('project_id', ''), [home.project]);
      assert.deepEqual(await complete('schema', 'o', { project_id: home.project }), ['Ops']);
      assert.deepEqual(await complete('table', '', { project_id: home.project, schema: 'public' }), ['people']);
    });

    test('there is a prompt for each workflow, which owns up to the tools that are missing', async (context) => {
      const client = await connect(context, server.peer());
      const { prompts } = await client.listPrompts();
      assert.deepEqual(prompts.map(({ name }) => name).sort(), ['build_graph', 'recover_operation', 'set_up_search', 'start_sync']);
      const text = async (name, args) => (await client.getPrompt({ name, arguments: args })).messages[0].content.text;
      assert.match(await text('recover_operation', { project_id: home.project }), /get_operation/);
      assert.doesNotMatch(await text('build_graph', { project_id: home.project }), /does not offer/);
      const reader = await connect(context, server.peer('?read_only=true'));
      assert.match((await reader.getPrompt({ name: 'start_sync' })).messages[0].content.text, /does not offer: select_synchronized_tables/);
    });

    test('a subscriber hears of a changed schema, and of tools that come and go', async (context) => {
      const client = await connect(context);
      const uri = `${tables}/public/people`;
      const heard = [];
      for (const method of ['notifications/resources/updated', 'notifications/tools/list_changed']) {
        client.setNotificationHandler(method, ({ params }) => void heard.push(params?.uri ?? 'tools'));
      }
      await (era === 'modern' ? client.listen({ toolsListChanged: true, resourceSubscriptions: [uri] }) : client.subscribeResource({ uri }));
      await home.sql(`ALTER TABLE people ADD ${era} int`);
      await until('the schema has changed', () => heard.includes(uri));
      home.say('project', 'pause', 'default');
      await until('the tools have changed', () => heard.includes('tools'));
      home.say('project', 'restore', 'default');
      await until('the project is ready', async () => (await server.inProject().names()).includes('list_tables'));
    });

    test('a wait reports progress', async (context) => {
      const client = await connect(context, jobsServer.inProject());
      const gate = await closeGate(jobs.url, 'step_2');
      const { operation } = await jobsServer.inProject().call('jobs_start', { kind: 'steps' });
      const reports = [];
      const waiting = client.callTool({ name: 'wait_for_operation', arguments: { ...named(operation), poll_interval_seconds: 0.5 } }, { onprogress: (report) => reports.push(report) });
      await until('it has got that far', () => reports.at(-1)?.progress === 2);
      await gate.open();
      assertHas(reports.at(-1), { total: 3, message: 'step_2' });
      assert.equal((await waiting).structuredContent.terminal, true);
    });
  });
}
