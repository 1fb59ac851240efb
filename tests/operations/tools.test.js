import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { after, test } from 'node:test';
import { assertHas, range, until } from '../support/basics.js';
import { closeGate, JobsHome, named } from './support.js';

const home = await JobsHome.create();
const server = await home.serve();
const peer = server.inProject();
after(() => server.stop());

const start = async (args) => (await peer.call('jobs_start', { log: home.log, ...args })).operation;
const end = async (operation) => (await peer.call('wait_for_operation', named(operation))).operation;

test('an operation runs to its end, and is described as the contract has it', async () => {
  const queued = await start({ kind: 'steps', subject: 'books' });
  const { operation, terminal, timed_out: timedOut } = await peer.call('wait_for_operation', named(queued));
  assert.deepEqual([queued.status, queued.stage, terminal, timedOut], ['queued', 'queued', true, false]);
  assertHas(operation, {
    id: queued.id, collection_id: 'books', kind: 'steps', status: 'succeeded', stage: 'ready',
    processed_units: 3, total_units: 3, attempts: 1, result: { steps: 3 },
  });
  assert.ok(operation.created_at <= operation.started_at && operation.started_at <= operation.finished_at);
  assert.deepEqual((await peer.call('get_operation', named(queued))).operation, operation);
  assert.deepEqual(await home.steps(queued.id), [0, 1, 2]);
  await until('it is cleaned up', () => home.cleanups(queued.id).join() === 'succeeded');
});

test('each tool takes exactly the kinds that the contract gives it', async () => {
  const id = randomUUID();
  for (const kind of ['graph', 'sync']) {
    for (const [action, more] of [['list'], ['cancel', { operation_id: id }], ['retry', { operation_id: id, idempotency_key: id }]]) {
      const tool = action === 'list' ? 'list_operations' : `${action}_operation`;
      const error = await peer.refused(tool, { operation_kind: kind, ...more }, 'MCP_VALIDATION_ERROR');
      assert.equal(error.variant, 'selected_operations_only_support_observation');
      assertHas(error.details, { action, operation_kind: kind });
    }
    await peer.refused('get_operation', { operation_kind: kind }, 'OPERATION_NOT_FOUND');
    const started = await start({ kind: kind === 'graph' ? 'build' : 'copy' });
    assert.equal((await peer.call('wait_for_operation', { operation_kind: kind })).operation.id, started.id);
  }
  const retry = { operation_kind: 'import', operation_id: id, idempotency_key: id };
  assert.equal((await peer.refused('retry_operation', retry, 'MCP_VALIDATION_ERROR')).variant, 'import_operations_do_not_support_retry');
  assert.equal((await peer.refused('get_operation', { operation_kind: 'context' }, 'MCP_VALIDATION_ERROR')).variant, 'argument_required');
});

test('an operation is found only under its own kind and project', async () => {
  const operation = await end(await start({ kind: 'steps' }));
  const other = await home.addProject('other');
  await peer.refused('get_operation', { ...named(operation), operation_kind: 'import' }, 'IMPORT_JOB_NOT_FOUND');
  await peer.refused('get_operation', { ...named(operation), operation_id: "1'; --" }, 'CONTEXT_OPERATION_NOT_FOUND');
  await server.inProject(other.id).refused('get_operation', named(operation), 'CONTEXT_OPERATION_NOT_FOUND');
});

test('the scope is that of the kind', async () => {
  const token = home.say('token', 'create', '--role', 'developer', '--scopes', 'mcp:imports:read');
  const limited = server.peer(`?project_id=${home.project}`, token);
  assert.deepEqual((await limited.names()).filter((name) => name.includes('operation')), ['get_operation', 'list_operations', 'wait_for_operation']);
  await limited.call('list_operations', { operation_kind: 'import' });
  for (const kind of ['context', 'graph', 'sync']) {
    const error = await limited.refused('get_operation', { operation_kind: kind, operation_id: randomUUID() }, 'MCP_VALIDATION_ERROR');
    assert.equal(error.details.reason, 'scope_denied');
  }
});

test('a listing pages from the newest, and filters', async () => {
  const ids = [];
  for (const i of range(5)) ids.unshift((await end(await start({ kind: 'steps', subject: 'paged', fail: i === 1 ? 'BROKEN' : undefined }))).id);
  const filter = { operation_kind: 'context', collection_id: 'paged' };
  const pages = await peer.pages('list_operations', { ...filter, limit: 2 });
  assert.deepEqual(pages.map((page) => page.operations.map(({ id }) => id)), [ids.slice(0, 2), ids.slice(2, 4), ids.slice(4)]);
  const { operations } = await peer.call('list_operations', { ...filter, status: 'failed' });
  assert.deepEqual(operations.map(({ id }) => id), [ids[3]]);
  await peer.refused('list_operations', { operation_kind: 'context', cursor: pages[0].next_cursor }, 'CURSOR_INVALID');
});

test('a wait that runs out gives the latest state', async () => {
  const gate = await closeGate(home.url, 'slowstep_1');
  const operation = await start({ kind: 'steps', gate: 'slow' });
  await gate.holds(1);
  const waited = await peer.call('wait_for_operation', { ...named(operation), timeout_seconds: 1 });
  assertHas(waited, { terminal: false, timed_out: true, operation: { status: 'running', stage: 'step_1', processed_units: 1 } });
  await gate.open();
  assert.equal((await end(operation)).status, 'succeeded');
});

test('500 waiters hold no worker, and wake when another process ends the operation', async () => {
  const gate = await closeGate(home.url, 'crowdstep_0');
  const operation = await start({ kind: 'steps', gate: 'crowd' });
  await gate.holds(1);
  const second = await home.serve();
  const before = second.descriptors;
  let answered = 0;
  const waits = range(500).map(() => second.inProject().call('wait_for_operation', named(operation)).finally(() => answered++));
  await until('all wait', () => second.descriptors >= before + 500);
  assert.ok((await second.inProject().call('list_tables')).tables.length > 0);
  assert.equal(answered, 0);
  await gate.open();
  assert.ok((await Promise.all(waits)).every(({ terminal }) => terminal));
  await second.stop();
});

test('a cancellation stops the statement and rolls back, and an ended operation refuses it', async () => {
  const gate = await closeGate(home.url, 'stoploading');
  const operation = await start({ kind: 'load', gate: 'stop' });
  await gate.holds(1);
  await peer.confirmed('cancel_operation', named(operation));
  assertHas(await end(operation), { status: 'cancelled', stage: 'cancelled', error: { http_status: 409 } });
  await gate.holds(0);
  await gate.open();
  assert.deepEqual(await home.steps(operation.id), []);
  const done = await end(await start({ kind: 'load' }));
  await peer.refused('cancel_operation', named(done), 'IMPORT_NOT_CANCELLABLE');
});

test('a failed operation is retried once, under a new id', async () => {
  const failed = await end(await start({ kind: 'steps', fail: 'BROKEN' }));
  assertHas(failed, { status: 'failed', stage: 'failed', error: { code: 'BROKEN', details: { line: 7 }, http_status: 422 } });
  const args = { ...named(failed), idempotency_key: 'again' };
  const { operation } = await peer.confirmed('retry_operation', args);
  assert.notEqual(operation.id, failed.id);
  assert.equal(operation.retry_of, failed.id);
  assert.equal((await peer.call('retry_operation', args)).operation.id, operation.id);
  const error = await peer.refused('retry_operation', { ...args, idempotency_key: 'once more' }, 'CONTEXT_OPERATION_NOT_RETRYABLE');
  assert.equal(error.details.operation_id, operation.id);
  const done = await end(await start({ kind: 'steps' }));
  await peer.refused('retry_operation', { ...named(done), idempotency_key: 'done' }, 'CONTEXT_OPERATION_NOT_RETRYABLE');
});

test('a kind can be exclusive, or limited in number', async () => {
  const gates = [await closeGate(home.url, 'fullloading'), await closeGate(home.url, 'fullstep_0')];
  const started = [await start({ kind: 'sweep', subject: 'one', gate: 'full' })];
  const error = await peer.refused('jobs_start', { kind: 'sweep', subject: 'one' }, 'OPERATION_CONFLICT');
  assert.equal(error.details.operation_id, started[0].id);
  while (started.length < 4) started.push(await start({ kind: 'load', gate: 'full' }));
  await peer.refused('jobs_start', { kind: 'load' }, 'OPERATION_CONCURRENCY_LIMIT');
  for (const gate of gates) await gate.open();
  for (const operation of started) assert.equal((await end(operation)).status, 'succeeded');
});

test('an operation that is joined ends only after another whole run, however the first has gone', async () => {
  for (const [fail, status] of [[undefined, 'succeeded'], ['NO_SUCH_BOOK', 'failed']]) {
    const gate = await closeGate(home.url, 'joinstep_1');
    const request = { kind: 'sweep', subject: 'joined', gate: 'join', steps: 2, fail, join: true };
    const first = await start(request);
    await gate.holds(1);
    assert.deepEqual([(await start(request)).id, (await start(request)).id], [first.id, first.id]);
    await gate.open();
    assertHas(await end(first), { status, attempts: 1 });
    assert.deepEqual(await home.steps(first.id), [0, 0, 1, 1]);
  }
});

test('an operation that is joined can still be cancelled', async () => {
  const gate = await closeGate(home.url, 'joinstep_0');
  const request = { kind: 'sweep', subject: 'joined', gate: 'join', join: true };
  const first = await start(request);
  await gate.holds(1);
  await start(request);
  await peer.confirmed('cancel_operation', named(first));
  assert.equal((await end(first)).status, 'cancelled');
  await gate.open();
  assert.deepEqual(await home.steps(first.id), []);
});

test('a paused project hands its operation back, and a deleted one cancels it', async () => {
  const project = await home.addProject('lives');
  const there = server.inProject(project.id);
  const gate = await closeGate(project.url, 'step_1');
  const { operation } = await there.call('jobs_start', { kind: 'steps', log: home.log });
  await gate.holds(1);
  home.say('project', 'pause', project.id);
  await until('it is queued', async () => (await there.call('get_operation', named(operation))).operation.status === 'queued');
  await gate.holds(0);
  home.say('project', 'restore', project.id);
  await gate.holds(1);
  gate.expectEnd();
  home.say('project', 'delete', project.id, '--yes');
  await until('it is cleaned up', () => home.cleanups(operation.id).join() === 'cancelled');
});

test('masks hold on the connection of an operation', async () => {
  const masked = await JobsHome.create('[masking]\ncolumns=public.done.step\n');
  await masked.sql('INSERT INTO done VALUES (NULL, 4242)');
  assert.deepEqual(masked.json('job', 'default', '{"kind":"peek"}').result.row, { step: { $masked: true } });
});
