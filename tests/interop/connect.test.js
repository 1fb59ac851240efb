// What `howdah connect` prints, followed as each client would follow it.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { parse as parseToml } from 'smol-toml';
import { assertHas, makeFolder } from '../support/basics.js';
import { Home } from '../support/home.js';

const home = Home.ready({ folder: makeFolder('a "home" é ') });
const server = await home.serve();
after(() => server.stop());

const dialects = {
  'claude-code': (text) => JSON.parse(text).mcpServers.howdah,
  'claude-desktop': (text) => JSON.parse(text).mcpServers.howdah,
  cursor: (text) => JSON.parse(text).mcpServers.howdah,
  'VS Code': (text) => JSON.parse(text).servers.howdah,
  codex: (text) => ((entry) => ({ ...entry, headers: entry.http_headers }))(parseToml(text).mcp_servers.howdah),
  gemini: (text) => ((entry) => ({ ...entry, url: entry.httpUrl }))(JSON.parse(text).mcpServers.howdah),
};

async function whoami({ command, args, env, url, headers }) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(command ? new StdioClientTransport({ command, args, env, cwd: '/' }) : new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
  const { structuredContent } = await client.callTool({ name: 'whoami' });
  await client.close();
  return structuredContent;
}

for (const [name, read] of Object.entries(dialects)) {
  test(name, async () => {
    for (const transport of [[], ['--stdio']]) {
      const entry = read(home.say('connect', name, '--project', 'default', '--read-only', '--features', 'projects,docs', ...transport));
      assert.equal('command' in entry, transport.length > 0 || name === 'claude-desktop');
      assertHas((await whoami(entry)).connection, { project_id: home.project, read_only: true, features: ['projects', 'docs'] });
    }
  });
}

test('the token has the limits of the URL, and --oauth makes none', async () => {
  const entry = dialects.cursor(home.say('connect', 'cursor', '--project', 'default', '--read-only', '--compact'));
  assert.match(entry.url, /&compact=true$/);
  assertHas(await whoami({ ...entry, url: server.url }), { organization: { role: 'developer' }, connection: { project_id: home.project, read_only: true } });
  assert.deepEqual(dialects['claude-code'](home.say('connect', 'claude-code', '--oauth')), { type: 'http', url: server.url });
  assert.match(home.complaint(['connect', 'notepad']), /claude-code, claude-desktop/);
  assert.match(home.complaint(['connect', 'claude-desktop', '--oauth']), /for HTTP/);
});
