// The loader, and every extension point.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { until } from '../support/basics.js';
import { Home } from '../support/home.js';

const home = Home.ready({ config: '[fixture]\ncolour = "dark red"' });
const server = await home.serve(['--features', 'fixture,consumer,example']);
after(async () => {
  await server.stop();
  assert.match(server.log, /fixture service stopped/);
});
const at = (path) => new URL(path, server.url);

const broken = {
  wrong_major: /built for ABI 2\.2, and this host has ABI 1\.2/,
  newer_minor: /built for ABI 1\.3/,
  without_entry: /no symbol howdah_plugin_describe/,
  needs_newer_host: /undefined symbol: hw_function_from_the_future[^]*newer Howdah/,
  wrong_name: /names it "other"/,
  failing_init: /the moon is wrong/,
  no_manifests: /no manifest under/,
  bad_manifest: /tools\/tool\.json: "effect" must be one of/,
  unportable: /tools\/tool\.json: inputSchema: either: some clients refuse/,
  duplicate: /duplicate name: tool "search_docs" is already registered by .*docs\.so/,
  takes_route: /route \/mcp is the host's own/,
};
for (const [name, cause] of Object.entries(broken)) {
  test(`a broken plugin stops the start, with its file and the cause: ${name}`, () => {
    const complaint = home.complaint(['stdio', '--features', `docs,${name}`]);
    assert.match(complaint, new RegExp(`howdah: /.*/${name}\\.so: `));
    assert.match(complaint, cause);
  });
}

test('a plugin that is not enabled is listed, but never opened', () => {
  const { stdout, stderr } = home.run(['plugins', '--json']);
  assert.equal(JSON.parse(stdout).plugins.find((plugin) => plugin.name === 'wrong_major').loaded, false);
  assert.doesNotMatch(stderr, /opened/);
  assert.match(home.complaint(['plugins', '--features', 'wrong_major']), /opened wrong_major/);
  assert.match(home.complaint(['plugins', '--features', '../docs']), /no plugin "..\/docs"; the available ones are: .*database/);
});

test('a tool reaches another plugin through an interface, and is hidden without it', async () => {
  assert.deepEqual(await server.peer('?features=consumer').names(), ['consumer_double']);
  assert.deepEqual(await server.peer('?features=consumer').call('consumer_double', { number: 21 }), { value: 42 });
  const error = await server.peer().refused('consumer_future', { number: 1 }, 'MCP_VALIDATION_ERROR');
  assert.equal(error.details.reason, 'component_version_denied');
  assert.match(home.say('plugins', '--features', 'consumer'), /consumer_double \(needs the interface doubler\)/);
});

test('services, tasks and settings', async () => {
  const state = await until('the task has run twice', async () => {
    const current = await (await fetch(at('/fixture/state'))).json();
    return current.rounds >= 2 && current;
  });
  assert.deepEqual([state.serving, state.colour], [true, 'dark red']);
  assert.doesNotMatch(home.run(['call', 'fixture_echo']).stderr, /service/);
});

test('routes', async () => {
  const headers = { authorization: `Bearer ${home.token}`, 'x-probe': 'here' };
  const response = await fetch(at('/fixture/mirror/a%20b?note=x%0D%0ASet-Cookie:%20y'), { method: 'POST', headers, body: 'four' });
  assert.deepEqual(await response.json(), { path: '/fixture/mirror/a b', probe: 'here', role: 'owner', bytes: 4 });
  assert.deepEqual([response.headers.get('x-note'), response.headers.get('set-cookie')], ['x  Set-Cookie: y', null]);
  const failed = await fetch(at('/fixture/mirror/'), { method: 'POST', headers });
  assert.deepEqual([failed.status, (await failed.json()).error.code], [400, 'FIXTURE_FAILED']);
  assert.equal((await fetch(at('/fixture/mirror/?note=x'), { method: 'POST' })).status, 401);
  assert.equal((await fetch(at('/fixture/mirror/'))).status, 405);
  assert.equal((await fetch(at('/fixture/nothing'))).status, 404);
});

test('a lenient manifest, with its own rendering', async () => {
  const result = await server.peer().attempt('fixture_lenient', { who: 'you', greeting: null, unknown: 1 });
  assert.deepEqual([result.content[0].text, result.structuredContent], ['Hello, you!', { text: 'Hello, you' }]);
  const failure = await server.peer().attempt('fixture_lenient', {});
  assert.deepEqual([failure.content[0].text, failure.isError], ['fixture_lenient is sorry: "who" is required', true]);
  const { inputSchema } = (await server.peer().tools()).find((tool) => tool.name === 'fixture_lenient');
  assert.ok(!('additionalProperties' in inputSchema));
});

test("a plugin's command goes through the pipeline", () => {
  const command = ['fixture', 'count', 'by-command', '--project', 'default'];
  assert.match(home.complaint(command), /not confirmed[^]*--yes/);
  assert.equal(home.say(...command, '--yes'), '1');
  assert.equal(home.json(...command, '--yes').value, 2);
  assert.match(home.say('--help'), /fixture count NAME +Add one to a counter/);
  assert.match(home.say('fixture', 'count', '--help'), /--project=ID/);
  assert.match(home.complaint(['fixture', 'count']), /NAME is missing/);
  assert.match(home.complaint(['fixture', 'count', 'a', '--nope']), /--nope[^]*fixture count --help/);
  assert.match(home.complaint(['fixtures']), /no command "fixtures"/);
});

test('howdah call runs tools and operator actions', async () => {
  const call = (...args) => JSON.parse(home.say('call', ...args));
  assert.equal(call('fixture_action', '{"name":"by-call"}').value, 1);
  assert.ok(!(await server.peer().names()).includes('fixture_action'));
  const confirmed = ['fixture_confirmed', JSON.stringify({ name: 'by-call', project_id: home.project })];
  assert.equal(call(...confirmed).status, 'action_required');
  assert.equal(call(...confirmed, '--yes').value, 2);
  assert.equal(JSON.parse(home.run(['call', 'fixture_echo', '-'], { input: '{"text":"é"}' }).stdout).seen.text, 'é');
  for (const args of [['nope'], ['fixture_echo', '{'], ['fixture_echo', '[]'], ['fixture_echo', '{"count":0}']]) {
    const { status, stdout } = home.run(['call', ...args]);
    assert.deepEqual([status, JSON.parse(stdout).error.code], [1, 'MCP_VALIDATION_ERROR']);
  }
});

test('the example plugin, with a tool that is only SQL', async () => {
  await home.sql('CREATE TABLE "a""b" (id int PRIMARY KEY); INSERT INTO "a""b" VALUES (1), (2)');
  const { rows, truncated } = await server.inProject().call('list_indexes');
  assert.deepEqual([rows.map((row) => row.name), truncated], [['a"b_pkey'], false]);
  assert.deepEqual(await server.inProject().call('count_rows', { table: 'a"b' }), { count: 2 });
});
