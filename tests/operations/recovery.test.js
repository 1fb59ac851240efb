import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertHas, range, until } from '../support/basics.js';
import { closeGate, JobsHome, named } from './support.js';

const home = await JobsHome.create('[operations]\nlease=2\nattempts=3\n');
const start = async (server, args) => (await server.inProject().call('jobs_start', { log: home.log, ...args })).operation;
const end = async (server, operation) => (await server.inProject().call('wait_for_operation', named(operation))).operation;

test('after kill -9 at any stage, the next process finishes the work exactly once', async () => {
  const stages = [['steps', 'step_0'], ['steps', 'step_2'], ['load', 'loading'], ['load', 'committed']];
  for (const [kind, stage] of stages) {
    const first = await home.serve();
    const gate = await closeGate(home.url, stage);
    const operation = await start(first, { kind });
    await gate.holds(1);
    await first.kill();
    await gate.open();
    const next = await home.serve();
    const ended = await end(next, operation);
    assert.equal(ended.status, 'succeeded', stage);
    assert.deepEqual(ended.result, kind === 'load' ? { rows: 1 } : { steps: 3 });
    assert.deepEqual(await home.steps(operation.id), kind === 'load' ? [0] : [0, 1, 2], stage);
    await until('it is cleaned up', () => home.cleanups(operation.id).length > 0);
    await next.stop();
  }
});

test('an operation that kills every process fails cleanly in the end', async () => {
  let server = await home.serve();
  const gate = await closeGate(home.url, 'loading');
  const operation = await start(server, { kind: 'load', crash: true });
  await gate.open();
  await server.closed;
  for (let attempt = 2; attempt <= 3; attempt++) await home.spawn(['serve', '--listen', '127.0.0.1:0']).ended;
  server = await home.serve();
  assertHas(await end(server, operation), { status: 'failed', attempts: 3, error: { code: 'OPERATION_INTERRUPTED' } });
  assert.deepEqual(await home.steps(operation.id), []);
  await server.stop();
});

test('three processes never run the same operation', async () => {
  const servers = [await home.serve(), await home.serve(), await home.serve()];
  const operations = await Promise.all(range(45).map((i) => start(servers[i % 3], { kind: 'steps' })));
  for (const operation of operations) {
    assert.equal((await end(servers[0], operation)).status, 'succeeded');
    assert.deepEqual(await home.steps(operation.id), [0, 1, 2]);
  }
  for (const server of servers) await server.stop();
});

test('a process that was frozen past its lease commits nothing when it thaws', async () => {
  const frozen = await home.serve();
  const gate = await closeGate(home.url, 'loading');
  const operation = await start(frozen, { kind: 'load' });
  await gate.holds(1);
  frozen.child.kill('SIGSTOP');
  await gate.open();
  const next = await home.serve();
  assert.equal((await end(next, operation)).status, 'succeeded');
  frozen.child.kill('SIGCONT');
  await frozen.stop();
  assert.deepEqual(await home.steps(operation.id), [0]);
  assert.equal((await end(next, operation)).status, 'succeeded');
  await next.stop();
});

test('a host that stops hands its operation back without spending an attempt', async () => {
  const first = await home.serve();
  const gate = await closeGate(home.url, 'step_1');
  const operation = await start(first, { kind: 'steps' });
  await gate.holds(1);
  await first.stop();
  await gate.open();
  const next = await home.serve();
  assertHas(await end(next, operation), { status: 'succeeded', attempts: 1 });
  assert.deepEqual(await home.steps(operation.id), [0, 1, 2]);
  await next.stop();
});

test('a command runs its own operation, and Ctrl-C cancels it', async () => {
  assert.deepEqual(await home.steps(home.say('job', 'default', '{"kind":"steps"}')), [0, 1, 2]);
  const gate = await closeGate(home.url, 'loading');
  const { child, ended } = home.spawn(['job', 'default', '{"kind":"load"}']);
  await gate.holds(1);
  child.kill('SIGINT');
  const { status, stderr } = await ended;
  await gate.open();
  assert.equal(status, 1);
  assert.match(stderr, /cancelled/);
});
