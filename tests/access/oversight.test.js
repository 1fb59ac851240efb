// Human approval, the audit trail and rate limits.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { after, test } from 'node:test';
import { assertHas, howdah, range, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { upsertOf } from '../support/peers.js';

const home = Home.ready({ config: '[approval]\ndestructive=human\n' });
await home.sql('CREATE TABLE k (id int PRIMARY KEY, v text)');
const server = await home.serve();
after(() => server.stop());
const peer = server.inProject();
const trail = (...args) => home.json('audit', ...args).records;

test('a replay stays action_required until a person approves, and then runs once', async () => {
  const args = { name: 'approved' };
  const { confirmation, approval, hint } = await peer.call('fixture_confirmed', args);
  assert.ok(hint.includes(`howdah approve ${approval.id}`));
  const replay = { ...args, confirmation };
  const stdio = home.stdio(['--project', home.project]);
  for (const attempt of [peer.call('fixture_confirmed', replay), stdio.confirmed('fixture_confirmed', args)]) assert.equal((await attempt).status, 'action_required');
  await stdio.close();
  assertHas(home.json('approvals', approval.id).approvals[0], { tool: 'fixture_confirmed', arguments: args });

  home.say('approve', approval.id);
  assert.equal((await peer.call('fixture_confirmed', { name: 'another', confirmation })).status, 'action_required');
  const stranger = server.peer(`?project_id=${home.project}`, home.say('token', 'create', '--role', 'owner'));
  assert.equal((await stranger.call('fixture_confirmed', replay)).status, 'action_required');
  for (const result of await Promise.all(range(4).map(() => peer.call('fixture_confirmed', replay)))) assert.deepEqual(result, { value: 1 });
  assert.equal((await peer.confirmed('fixture_confirmed', args)).status, 'action_required');
  const outcomes = trail().filter((record) => record.approval_id === approval.id).map(({ outcome }) => outcome);
  for (const outcome of ['proposed', 'approved', 'succeeded']) assert.ok(outcomes.includes(outcome), outcomes.join());
});

test('a denial is final, and other classes need no person', async () => {
  const { confirmation, approval } = await peer.call('fixture_confirmed', { name: 'denied' });
  home.say('deny', approval.id);
  await peer.refused('fixture_confirmed', { name: 'denied', confirmation }, 'APPROVAL_DENIED');
  for (const id of [approval.id, 'nonsense']) home.complaint(['approve', id]);
  assert.equal((await server.peer().confirmed('create_standard_project', { name: 'plain' })).project.status, 'ready');
});

test('what a person is shown cannot be hidden or reordered by its text', async () => {
  const { approval } = await peer.call('fixture_confirmed', { name: 'a\u202eb\u001b[2K' });
  assert.match(home.say('approvals', approval.id), /"a\\u\{202e\}b\\u001b\[2K"/);
});

test('the summary comes first wherever the command line or compact mode shows a proposal', async () => {
  const { summary, approval } = await server.peer(`?project_id=${home.project}&compact=true`).call('call_write_tool', { name: 'fixture_confirmed', arguments: { name: 'sum\nmed' } });
  assert.match(summary, /^Run the tool fixture_confirmed .*sum/);
  for (const words of [['approvals', approval.id], ['deny', approval.id]]) assert.equal(home.say(...words).split('\n')[0], summary);

  home.say('project', 'create', 'doomed');
  const { stdout, stderr } = home.run(['call', 'delete_project', '--project', 'doomed']);
  const deletion = JSON.parse(stdout).summary;
  assert.match(deletion, /doomed/);
  assert.equal(stderr.split('\n')[0], deletion);
  assert.ok(home.complaint(['project', 'delete', 'doomed']).includes(deletion));
  const atTerminal = spawnSync('script', ['-qec', `'${howdah}' project delete doomed`, '/dev/null'], { env: home.env, input: 'n\n', encoding: 'utf8' });
  assert.ok(atTerminal.stdout.split('Go ahead?')[0].includes(deletion), atTerminal.stdout);
  assert.ok(home.json('project', 'list').projects.some(({ name }) => name === 'doomed'));
});

test('a policy that is misspelt stops the start', () => {
  for (const line of ['destructive=humans', 'destructiv=human']) {
    assert.match(new Home({ config: `[approval]\n${line}\n` }).complaint(['serve']), /\[approval\]/);
  }
});

test('the trail has changes and denials, with who and how, and no values', async () => {
  const { id, token } = home.json('token', 'create', '--role', 'developer', '--name', 'writer');
  const writer = server.peer(`?project_id=${home.project}`, token);
  const written = await writer.attempt('upsert_row', upsertOf('k', { id: 1, v: 'SECRET' }));
  await writer.attempt('upsert_row', upsertOf('k', { id: 'SECRET' }));
  await writer.rows('k');
  await writer.attempt('upgrade_project_capacity');
  const records = trail('--caller', 'writer');
  assert.deepEqual(records.map(({ tool, outcome }) => `${tool} ${outcome}`), ['upsert_row succeeded', 'upsert_row failed', 'upgrade_project_capacity denied']);
  assertHas(records[0], { caller: id, project_id: home.project, request_id: written.structuredContent.request_id });
  await server.peer('', `${token}x`).exchange({ jsonrpc: '2.0', id: 1, method: 'ping' });
  await until('the bad token is on record', () => trail('--outcome', 'denied').some(({ code }) => code === 'INVALID_TOKEN'));
  const everything = JSON.stringify(trail('--limit', '1000'));
  assert.ok(!everything.includes('SECRET') && !everything.includes(token));
  assert.deepEqual(trail('--since', '2999-01-01'), []);
});

test('a token beyond its rate gets a retryable error, and no other token does', async () => {
  const limited = Home.ready({ server: 'rate_limit=1\nrate_burst=3' });
  const running = await limited.serve();
  for (const token of [limited.token, limited.say('token', 'create', '--role', 'viewer')]) {
    const [direct, compact] = [running.peer('', token), running.peer('?compact=true', token)];
    for (const each of [direct, direct, direct]) await each.call('whoami');
    for (const error of [await direct.refused('whoami', {}, 'RATE_LIMITED'), await compact.refused('call_read_tool', { name: 'whoami' }, 'RATE_LIMITED')]) {
      assert.ok(error.retryable && error.details.retry_after_seconds > 0 && error.details.retry_after_seconds <= 60);
    }
  }
  await running.stop();
});
