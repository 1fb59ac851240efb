// Arguments, bounds, confirmation and idempotency. The store is on a server that the test can edit.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { after, test } from 'node:test';
import { range, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { countWaiting, Postgres } from '../support/postgres.js';

const postgres = await Postgres.create();
const home = Home.ready({
  server: 'workers=6',
  config: `[postgres]\nprofile=main\npool_size=3\n[profile main]\nurl=${postgres.url()}`,
});
const other = home.say('project', 'create', 'other');
const server = await home.serve();
after(() => server.stop());
const peer = server.inProject();
const INVALID = 'MCP_VALIDATION_ERROR';

const inStore = (text) => postgres.sql(text, 'howdah_store');
const counter = async (name) => (await inStore(`SELECT value FROM howdah.fixture_counters WHERE name = '${name}'`))[0]?.value ?? 0;
const nest = (levels) => (levels === 0 ? 1 : { a: nest(levels - 1) });

test('defaults are filled in, strings are coerced, and the nested form is accepted', async () => {
  const seen = { count: 3, flag: true, list: [1, 2], text: '5' };
  const given = { flag: 'true', list: '[1,"2"]', text: '5', map: null };
  for (const args of [given, { arguments: given }, { arguments: JSON.stringify(given) }]) {
    assert.deepEqual((await peer.call('fixture_echo', args)).seen, seen);
  }
});

test('an error names the field, in the form that was used, and the rule', async () => {
  const flat = await peer.refused('search_docs', { query: 'rows', limit: 11 }, INVALID);
  assert.deepEqual([flat.variant, flat.details], ['argument_at_most', { field: 'limit', constraint: 'le', limit: 10 }]);
  const nested = await peer.refused('list_tables', { arguments: { limit: 0 } }, INVALID);
  assert.equal(nested.details.field, 'arguments.limit');
  const unknown = await peer.refused('fixture_echo', { txet: 'x' }, INVALID);
  assert.deepEqual([unknown.variant, unknown.details.field], ['argument_unexpected', 'txet']);
  assert.match(unknown.hint, /text, count/);
  await peer.refused('fixture_echo', { count: 1, arguments: { count: 2 } }, INVALID);
  assert.match((await peer.refused('fixture_echo', { text: 'a\0b' }, INVALID)).message, /"text".*U\+0000/);
});

test('the bounds hold on the way in', async () => {
  const fields = (count) => Object.fromEntries(range(count).map((i) => [`k${i}`, 0]));
  const cases = [
    ['payload_string_exceeds_100_000_characters', { text: 'x'.repeat(100001) }, { text: 'x'.repeat(100000) }],
    ['payload_array_exceeds_10_000_items', { list: range(10001) }, { list: range(10000) }],
    ['payload_array_exceeds_10_000_items', { list: JSON.stringify(range(10001)) }, {}],
    ['payload_object_exceeds_512_fields', { map: fields(513) }, { map: fields(512) }],
    ['payload_exceeds_the_maximum_nesting_depth_of_12', { map: nest(12) }, { map: nest(10) }],
    ['payload_exceeds_the_1_mib_mcp_limit', { map: { a: range(11).map(() => 'x'.repeat(100000)) } }, {}],
  ];
  for (const [variant, over, within] of cases) {
    const error = await peer.refused('fixture_echo', over, INVALID);
    assert.deepEqual([error.variant, error.details.direction], [variant, 'input']);
    await peer.call('fixture_echo', within);
  }
});

test('the bounds and the output schema hold on the way out', async () => {
  const cases = {
    size: 'payload_exceeds_the_1_mib_mcp_limit_read',
    depth: 'payload_exceeds_the_maximum_nesting_depth_of_12_read',
    fields: 'payload_object_exceeds_512_fields_read',
    items: 'payload_array_exceeds_10_000_items_read',
    characters: 'payload_string_exceeds_100_000_characters_read',
    schema: 'output_invalid',
  };
  for (const [how, variant] of Object.entries(cases)) {
    assert.equal((await peer.refused('fixture_misbehave', { how }, INVALID)).variant, variant);
  }
  await peer.refused('fixture_misbehave', { how: 'silent' }, 'MCP_INTERNAL_ERROR');
});

test('a digest runs its action once, however often and wherever it is replayed', async () => {
  const args = { name: randomUUID(), seconds: 0.2 };
  const proposal = await peer.call('fixture_confirmed', args);
  assert.deepEqual([proposal.status, proposal.confirmation_class], ['action_required', 'destructive']);
  assert.match(proposal.summary, /^Run the tool fixture_confirmed in the project "default", with /);
  assert.deepEqual(proposal.proposed_action, { tool: 'fixture_confirmed', project_id: home.project, arguments: { ...args, fail: false } });
  assert.equal(await counter(args.name), 0);

  const second = await home.serve();
  const replay = { confirmation: proposal.confirmation, arguments: { seconds: '0.2', name: args.name } };
  const results = await Promise.all(range(6).map((i) => (i % 2 ? peer : second.inProject()).call('fixture_confirmed', replay)));
  await second.stop();
  assert.deepEqual(results, range(6).map(() => ({ value: 1 })));
  await inStore("UPDATE howdah.proposals SET expires_at = now() - interval '1 s'");
  assert.deepEqual(await peer.call('fixture_confirmed', replay), { value: 1 });
  assert.deepEqual(await peer.confirmed('fixture_confirmed', args), { value: 2 });
  assert.deepEqual(home.json('audit', '--limit', '3').records.map((record) => record.outcome), ['replayed', 'proposed', 'succeeded']);
});

test('a digest for anything else, or an expired one, only gets a new proposal', async () => {
  const args = { name: randomUUID() };
  const { confirmation } = await peer.call('fixture_confirmed', args);
  const stranger = server.peer(`?project_id=${home.project}`, home.say('token', 'create', '--role', 'owner'));
  const attempts = [
    [peer, { ...args, seconds: 0.01, confirmation }],
    [peer, { ...args, confirmation: { ...confirmation, confirmed: false } }],
    [peer, { ...args, confirmation: { confirmed: true, action_digest: '0'.repeat(64) } }],
    [stranger, { ...args, confirmation }],
    [server.inProject(other), { ...args, confirmation }],
  ];
  for (const [caller, attempt] of attempts) {
    const result = await caller.call('fixture_confirmed', attempt);
    assert.equal(result.status, 'action_required');
    assert.notEqual(result.action_digest, confirmation.action_digest);
  }
  const [{ minutes }] = await inStore('SELECT round(extract(epoch FROM max(expires_at) - now()) / 60)::int AS minutes FROM howdah.proposals');
  assert.equal(minutes, 15);
  await inStore("UPDATE howdah.proposals SET expires_at = now() - interval '1 s'");
  assert.equal((await peer.call('fixture_confirmed', { ...args, confirmation })).status, 'action_required');
  assert.equal(await counter(args.name), 0);
});

test('a key replays its result, conflicts with another request, and expires', async () => {
  const args = { name: randomUUID(), idempotency_key: randomUUID() };
  await peer.refused('fixture_keyed', { ...args, fail: true }, 'FIXTURE_FAILED');
  assert.deepEqual(await Promise.all(range(4).map(() => peer.call('fixture_keyed', args))), range(4).map(() => ({ value: 1 })));
  await peer.refused('fixture_keyed', { ...args, seconds: 0.01 }, 'FIXTURE_CONFLICT');
  await inStore("UPDATE howdah.executions SET expires_at = now() - interval '1 s'");
  assert.deepEqual(await peer.call('fixture_keyed', args), { value: 2 });

  const confirmed = { name: randomUUID(), idempotency_key: randomUUID() };
  assert.deepEqual(await peer.confirmed('fixture_confirmed', confirmed), { value: 1 });
  assert.deepEqual(await peer.call('fixture_confirmed', confirmed), { value: 1 });
});

test('a call whose process died is not run again', async () => {
  const args = { name: randomUUID(), seconds: 600, idempotency_key: randomUUID() };
  const doomed = await home.serve();
  const call = doomed.peer().attempt('fixture_keyed', args).catch(() => {});
  await until('it has counted', () => counter(args.name));
  const lease = async () => (await inStore('SELECT lease_until::text FROM howdah.executions WHERE result IS NULL'))[0].lease_until;
  const first = await lease();
  await until('its lease is renewed', async () => (await lease()) !== first);
  await Promise.all([doomed.kill(), call]);
  await inStore('UPDATE howdah.executions SET lease_until = now()');
  await peer.refused('fixture_keyed', args, 'OUTCOME_AMBIGUOUS');
  assert.equal(await counter(args.name), 1);
});

test('a slow project cannot take every worker', async () => {
  const abort = new AbortController();
  const slow = server.inProject();
  slow.exchange = (message) => slow.post(message, {}, { signal: abort.signal });
  const calls = range(20).map(() => slow.attempt('fixture_sleep', { seconds: 600 }).catch(() => {}));
  await until('its lane is full', async () => (await countWaiting(home.url)) === 3);
  assert.deepEqual((await server.inProject(other).call('list_tables')).tables, []);
  abort.abort();
  await Promise.all(calls);
  await until('they have stopped', async () => (await countWaiting(home.url)) === 0);
});

test("the catalog follows a project's mode and state", async () => {
  const listedWhen = async (change) => {
    await inStore(`UPDATE howdah.projects SET ${change} WHERE id = '${other}'`);
    const local = home.stdio(['--project', other, '--features', 'database']);
    const names = await local.names();
    const { content } = await local.attempt('upsert_row');
    await local.close();
    return [names.length, JSON.parse(content[0].text).error.code];
  };
  assert.deepEqual(await listedWhen("status = 'read_only'"), [3, 'STORAGE_READ_ONLY']);
  assert.deepEqual(await listedWhen("status = 'provisioning'"), [0, 'PROJECT_NOT_READY']);
  assert.deepEqual(await listedWhen("updated_at = now() - interval '3 min'"), [0, 'PROJECT_PROVISIONING_FAILED']);
  assert.deepEqual(await listedWhen("status = 'ready', mode = 'synced'"), [0, 'SYNCED_PROJECT_SURFACE_UNAVAILABLE']);
});

test('the store holds no token, password or argument', async () => {
  const tables = await inStore("SELECT tablename FROM pg_tables WHERE schemaname = 'howdah'");
  const dump = JSON.stringify(await Promise.all(tables.map(({ tablename }) => inStore(`TABLE howdah.${tablename}`))));
  assert.ok(dump.includes(home.project));
  for (const secret of [home.token, new URL(home.url).password, '"seconds']) assert.ok(!dump.includes(secret));
});

test('a store from a newer release, or made with another key, is refused', async () => {
  const stranger = new Home({ config: `[postgres]\nprofile=main\n[profile main]\nurl=${postgres.url()}` });
  assert.match(stranger.complaint(['project', 'list']), /another key file/);
  await inStore("INSERT INTO howdah.migrations VALUES ('howdah', 99)");
  assert.match(home.complaint(['project', 'list']), /version 99 of "howdah".*nothing was changed/);
  await inStore('DELETE FROM howdah.migrations WHERE version = 99');
});

test("a plugin's store is migrated from an older version, whole", async () => {
  await inStore(`DELETE FROM howdah.migrations WHERE component = 'plugin fixture' AND version = 2;
                 ALTER TABLE howdah.fixture_counters DROP value; INSERT INTO howdah.fixture_counters VALUES ('old')`);
  assert.equal(JSON.parse(home.say('call', 'fixture_action', '{"name":"old"}')).value, 2);
});
