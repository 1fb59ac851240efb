// The official clients, in both eras and over both transports, on Pagila.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { after, test } from 'node:test';
import * as current from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as OldClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as OldStdio } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as OldHttp } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { howdah, needsData, range } from '../support/basics.js';
import { Home } from '../support/home.js';
import { loadPagila } from '../support/postgres.js';

const pagila = needsData('pagila');
const home = new Home();
const { mcpServers, project_id: project } = home.json('setup');
home.url = home.say('project', 'url', 'default');
if (!pagila.skip) loadPagila(home.url);
const server = await home.serve();
after(() => server.stop());

const identity = { name: 'test', version: '1' };
const clients = {
  'client 2, modern': {
    make: () => new current.Client(identity, { versionNegotiation: { mode: 'auto' } }),
    Http: current.StreamableHTTPClientTransport,
    Stdio: StdioClientTransport,
    revision: '2026-07-28',
  },
  'client 2, legacy': {
    make: () => new current.Client(identity),
    Http: current.StreamableHTTPClientTransport,
    Stdio: StdioClientTransport,
    revision: '2025-11-25',
  },
  'SDK 1': { make: () => new OldClient(identity), Http: OldHttp, Stdio: OldStdio },
};

async function exercise(client, target) {
  const attempt = (name, args) => client.callTool({ name, arguments: { ...target, ...args } });
  const call = async (name, args) => {
    const result = await attempt(name, args);
    assert.ok(!result.isError, result.content[0].text);
    return result.structuredContent;
  };
  // From here on the client holds every result against its output schema.
  await client.listTools();

  const { tables } = await call('list_tables');
  const stored = tables.filter((table) => table.kind.endsWith('table'));
  assert.equal(stored.length, 15);
  assert.equal(stored.find((table) => table.table_name === 'payment').partition_count, 7);

  const ids = [];
  for (let page = { has_more: true }; page.has_more; ) {
    page = await call('read_table_rows', { table_name: 'rental', limit: 100, cursor: page.next_cursor });
    ids.push(...page.rows.map((row) => row.rental_id));
  }
  const expected = await home.sql('SELECT rental_id FROM rental ORDER BY 1');
  assert.deepEqual(ids, expected.map((row) => row.rental_id));

  const name = randomUUID();
  const row = { actor_id: 1000, first_name: name, last_name: "O'Hara" };
  const write = { table: 'actor', row, conflict_columns: ['actor_id'] };
  assert.equal((await call('validate_row_write', write)).valid, true);
  assert.equal((await call('upsert_row', { ...write, idempotency_key: name })).row_committed, true);
  assert.deepEqual(await home.sql('SELECT first_name FROM actor WHERE actor_id = 1000'), [{ first_name: name }]);

  assert.equal((await call('get_project_status')).status.database, 'ready');
  assert.equal((await attempt('read_table_rows', { table_name: 'nope' })).isError, true);
}

for (const [label, { make, Http, Stdio, revision }] of Object.entries(clients)) {
  const overHttp = () => new Http(new URL(server.url), { requestInit: { headers: mcpServers.howdah.headers } });
  const overStdio = (args, env) => new Stdio({ command: howdah, args: ['stdio', ...args], env, stderr: 'ignore' });
  const connect = async (context, transport) => {
    const client = make();
    await client.connect(transport);
    context.after(() => client.close());
    if (revision) assert.equal(client.getNegotiatedProtocolVersion(), revision);
    return client;
  };

  test(`${label}: HTTP, with the token that setup printed`, pagila, async (context) => {
    await exercise(await connect(context, overHttp()), { project_id: project });
  });

  test(`${label}: stdio`, pagila, async (context) => {
    await exercise(await connect(context, overStdio(['--project', 'default'], home.env)), {});
  });

  test(`${label}: stdio on the user's own database, with no set-up`, pagila, async (context) => {
    const fresh = new Home({ env: { DATABASE_URL: home.url } });
    await exercise(await connect(context, overStdio(['--database-url-env', 'DATABASE_URL', '--also', 'database,projects'], fresh.env)), {});
    assert.deepEqual(fs.readdirSync(fresh.folder), []);
  });

  test(`${label}: a proposal and its result both fit the output schema`, async (context) => {
    const client = await connect(context, overHttp());
    const create = async (args) =>
      (await client.callTool({ name: 'create_standard_project', arguments: { name: label, ...args } })).structuredContent;
    await client.listTools();
    const { status, confirmation } = await create();
    assert.equal(status, 'action_required');
    const results = await Promise.all(range(3).map(() => create({ confirmation })));
    assert.deepEqual(results.map((result) => result.project.status), ['ready', 'ready', 'ready']);
  });
}
