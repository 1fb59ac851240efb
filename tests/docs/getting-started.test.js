// Follows getting-started.md as a new user would, with the commands and the output taken from the page.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import path from 'node:path';
import { after, test } from 'node:test';
import { promisify } from 'node:util';
import { freePort, howdah, makeFolder, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { HttpPeer } from '../support/peers.js';
import { assertShown, readExamples } from './examples.js';

const examples = readExamples('getting-started');
// The page has the default port, which another program may hold.
const address = `127.0.0.1:${await freePort()}`;
const home = new Home({
  config: `[server]\nlisten=${address}\n`,
  env: { PATH: [path.dirname(howdah), process.env.HOWDAH_TEST_BINDIR, process.env.PATH].join(':') },
});
const folder = makeFolder();
const printed = new Map();
let host;

after(async () => {
  host?.child.kill('SIGTERM');
  assert.equal((await host?.ended)?.status, 0, host?.output.stderr);
});

async function run(script) {
  const { stdout, stderr } = await promisify(execFile)('bash', ['-euo', 'pipefail', '-c', script], { cwd: folder, env: home.env });
  // psql exits with 0 even if a statement of its input fails.
  assert.doesNotMatch(stderr, /ERROR|CRITICAL|Sanitizer|runtime error/);
  return stdout;
}

test('every command succeeds, and prints what the page shows', async () => {
  const commands = examples.filter(({ language }) => language === 'sh');
  assert.ok(commands.filter(({ output }) => output).length >= 7);
  for (const { text, output } of commands) {
    const script = text.trim();
    if (script === 'howdah serve') {
      host = home.spawn(['serve']);
      await until('the host serves', () => assert.equal(host.child.exitCode, null, host.output.stderr) ?? host.output.stderr.includes('serving'));
      continue;
    }
    printed.set(script, await run(script));
    if (output) assertShown(printed.get(script).replaceAll(address, '127.0.0.1:8080'), output);
  }
});

test('a client with the printed configuration finds what the commands made', async () => {
  const { url, headers } = JSON.parse(printed.get('howdah setup')).mcpServers.howdah;
  const agent = new HttpPeer(url, headers.Authorization.replace('Bearer ', ''));
  assert.equal((await agent.call('whoami')).organization.role, 'developer');
  const { projects } = await agent.call('list_projects');
  assert.deepEqual(projects.map(({ name }) => name), ['default']);

  const project = { project_id: projects[0].id };
  assert.deepEqual((await agent.rows('customers', project)).map(({ name }) => name), ['Ada', 'Benjamin']);
  assert.deepEqual((await agent.rows('orders', project)).map(({ total }) => total), ['240.00', '12.50', '80.00']);
  assert.deepEqual((await agent.call('list_context_collections', project)).collections.map(({ name }) => name), ['customers']);
  assert.equal((await agent.call('get_graph_status', project)).graph.build_status, 'ready');
});

test('set-up can be repeated, and prints the same token', async () => {
  assert.equal(await run('howdah setup'), printed.get('howdah setup'));
});

test('the printed link leads to the page that signs in', async () => {
  const response = await fetch(printed.get('howdah login').trim());
  assert.equal(response.status, 200);
  assert.match(await response.text(), /Sign in/);
});

test('the configuration for an existing database reads it, and offers no write', async () => {
  const { command, args, env } = JSON.parse(examples.find(({ language }) => language === 'json').text).mcpServers.howdah;
  assert.deepEqual([command, args[0]], ['howdah', 'stdio']);
  const [variable] = Object.keys(env);
  const agent = new Home().stdio(args.slice(1), { env: { [variable]: home.say('project', 'url', 'default') } });
  assert.equal((await agent.rows('customers')).length, 2);
  assert.ok(!(await agent.names()).includes('upsert_row'));
  await agent.close();
});
