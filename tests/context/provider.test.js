// Providers that misbehave, and what a project is charged.
import assert from 'node:assert/strict';
import { after, afterEach, beforeEach, test } from 'node:test';
import { closeGate } from '../operations/support.js';
import { assertHas, freePort, range, until } from '../support/basics.js';
import { countWords, createNotes, hangUp, KEY, Provider, withStatus } from './provider.js';
import { Agent, idsOf, keyed } from './support.js';

const provider = await Provider.start();
const home = provider.home(`${provider.group('free')}${provider.group('hasty', 'dimensions=4\ntimeout=1')}
${provider.group('priced', 'dimensions=4\nmicrocredits_per_token=100000')}
[model keyless]\nurl=${provider.url}\ndimensions=4\nkey_env=NO_SUCH_KEY
[model away]\nurl=http://127.0.0.1:${await freePort()}\ndimensions=4
[context]\ngeneration_allowance=1\nquery_allowance=2`);
let server = await home.serve();
let agent, project, database;
after(() => server.stop());

// Each has a project of its own, and so a whole allowance.
beforeEach(() => {
  project = home.say('project', 'create', `p${Math.random()}`);
  database = Object.create(home, { url: { value: home.say('project', 'url', project) } });
  agent = new Agent(server.inProject(project));
  provider.take();
  provider.rule = () => false;
});

// A project whose work failed tries again a minute later, while another test counts requests.
afterEach(() => home.say('project', 'delete', project, '--yes'));

const usage = () => agent.peer.call('get_embedding_usage');
const reconcile = (...args) => home.json('embeddings', 'reconcile', '--project', project, ...args).charges;

test('batches shrink until the provider takes them', async () => {
  provider.rule = (response, { input }) => countWords(input) > 1000 && withStatus(400)(response);
  await createNotes(database, 'note', range(30).map((n) => `${'boat '.repeat(199)}${n}`));
  assertHas((await agent.reach(await agent.embed('note', 'free'))).progress, { embedded_rows: 30, failed: 0 });
  assert.deepEqual(provider.take().map((texts) => texts.length), [30, 15, 7, ...Array(10).fill(3)]);
});

test('Retry-After is obeyed, and no row fails for it', async () => {
  const times = [];
  const limited = (response) => times.push(performance.now()) && withStatus(429, { 'retry-after': '1' })(response);
  provider.faults.push(limited, limited, withStatus(503));
  await createNotes(database, 'note', range(40).map(String));
  assertHas(await agent.reach(await agent.embed('note', 'free')), { issues: [], progress: { embedded_rows: 40, failed: 0 } });
  assert.deepEqual(provider.take().map((texts) => texts.length), [40, 40, 40, 40]);
  assert.ok(times[1] - times[0] >= 1000);
});

test('a long Retry-After is kept as the time of the next try', async () => {
  provider.faults.push(withStatus(429, { 'retry-after': '600' }));
  await createNotes(database, 'note', ['apple']);
  const id = await agent.embed('note', 'free');
  const waiting = await until('it waits', async () => (await agent.reach(id, 'processing')).progress.next_retry_at);
  assert.ok(Date.parse(waiting) > Date.now() + 500_000);
  await agent.steer(id, 'retry');
  await agent.reach(id);
});

test('one text that is refused fails alone, and can be retried', async () => {
  provider.rule = (response, { input }) => input.includes('poison') && withStatus(400)(response);
  await createNotes(database, 'note', range(20).map((n) => (n === 11 ? 'poison' : `apple ${n}`)));
  const id = await agent.embed('note', 'free');
  const stuck = await agent.reach(id, 'needs_attention');
  assertHas(stuck, { last_error_code: 'EMBEDDING_PROVIDER_REQUEST_REJECTED', progress: { embedded_rows: 19, failed: 1 } });
  assert.ok(!JSON.stringify(stuck).includes(KEY) && !server.log.includes(KEY));
  provider.rule = () => false;
  await agent.steer(id, 'retry');
  assertHas((await agent.reach(id)).progress, { embedded_rows: 20, generated: 20 });
});

test('a missing or wrong key, and a provider that is away, are named and cost nothing', async () => {
  await createNotes(database, 'note', ['apple']);
  const { message } = await agent.peer.refused('create_embedding_configuration', keyed(await agent.settings('note', 'keyless')), 'EMBEDDING_PROVIDER_CREDENTIALS_MISSING');
  assert.match(message, /NO_SUCH_KEY/);

  provider.faults.push(withStatus(401));
  assert.equal((await agent.reach(await agent.embed('note', 'priced'), 'needs_attention')).last_error_code, 'EMBEDDING_PROVIDER_CREDENTIALS_MISSING');
  assertHas((await usage()).generation, { used_microcredits: '0', reserved_microcredits: '0' });

  await database.sql('CREATE TABLE empty (id int PRIMARY KEY, body text)');
  await agent.index('empty', 'away');
  assert.equal((await agent.peer.refused('context_search', { collection: 'empty', text: 'apple' }, 'EMBEDDING_PROVIDER_UNAVAILABLE')).retryable, true);
});

test('an answer that is wrong is never stored', async () => {
  await createNotes(database, 'note', ['apple']);
  await agent.index('note', 'hasty');
  const answer = (embedding) => (response) => response.end(`{"data": [{"index": 0, "embedding": ${embedding}}]}`);
  const faults = [answer('[1, 2]'), answer('[0, 0, 0, 0]'), answer('[1, NaN, 0, 0]'), answer('[1, 1e99, 0, 0]'), (response) => response.end('<html>'), () => {}];
  for (const fault of faults) {
    provider.faults.push(fault);
    await agent.peer.refused('context_search', { collection: 'note', text: 'apple' }, 'EMBEDDING_PROVIDER_OUTCOME_UNKNOWN');
  }
  assert.equal(reconcile('--not-charged').length, faults.length);
});

test('generation stops at its allowance, and goes on with credit', async () => {
  await createNotes(database, 'note', ['a b c d e f g h']);
  const id = await agent.index('note', 'priced');
  assertHas(await usage(), { period_kind: 'free', generation: { included_microcredits: '1000000', used_microcredits: '800000', remaining_microcredits: '200000' } });

  await database.sql("INSERT INTO note VALUES (2, 'a b c d e')");
  assert.equal((await agent.reach(id, 'quota_exhausted')).last_error_code, 'EMBEDDING_QUOTA_EXHAUSTED');
  assert.deepEqual(idsOf(await agent.search('note', 'a')), [1]);
  await agent.peer.confirmed('update_embedding_configuration', { configuration_id: id, expected_version: 1, use_credits: true });
  const stopsWith = (code) => until(code, async () => (await agent.reach(id, 'quota_exhausted')).last_error_code === code);
  await stopsWith('CREDIT_INSUFFICIENT_BALANCE');
  home.say('credits', 'grant', '5');
  await agent.steer(id, 'retry');
  await stopsWith('EMBEDDING_CREDIT_SPENDING_DISABLED');
  home.say('credits', 'allow', '1', '--project', project);
  await agent.steer(id, 'retry');
  await agent.reach(id);
  await until('it is settled', async () => (await usage()).reserved_microcredits === '0');
  assertHas(await usage(), { charged_microcredits: '300000', available_credit_microcredits: '700000', generation: { remaining_microcredits: '0' }, query: { used_microcredits: '100000' } });

  await database.sql("INSERT INTO note VALUES (3, 'a b c d e f g h')");
  await stopsWith('EMBEDDING_CREDIT_LIMIT_EXCEEDED');
});

test('queries at once cannot overdraw their allowance, and a key is charged once', async () => {
  await createNotes(database, 'note', ['apple']);
  await agent.index('note', 'priced');
  provider.take();
  for (const text of ['a b c d e', 'a b c d e']) await agent.search('note', text, { idempotency_key: 'once' });
  await agent.peer.refused('context_search', { collection: 'note', text: 'other', idempotency_key: 'once' }, 'EMBEDDING_USAGE_CONFLICT');
  assert.equal(provider.take().length, 1);

  const outcomes = await Promise.all(range(8).map(() => agent.peer.attempt('context_search', { collection: 'note', text: 'a b c d e' })));
  assert.equal(outcomes.filter(({ isError }) => !isError).length, 3);
  await agent.peer.refused('context_search', { collection: 'note', text: 'a' }, 'EMBEDDING_QUOTA_EXHAUSTED');
  assertHas((await usage()).query, { used_microcredits: '2000000', reserved_microcredits: '0' });
  assert.deepEqual(idsOf(await agent.search('note', [1, 0, 0, 0])), [1]);
});

for (const outcome of ['--charged', '--not-charged']) {
  test(`an unknown outcome is held, and costs once after ${outcome}`, async () => {
    provider.faults.push(hangUp);
    await createNotes(database, 'note', ['a b c']);
    const id = await agent.embed('note', 'priced');
    assertHas(await agent.reach(id, 'needs_attention'), { last_error_code: 'EMBEDDING_PROVIDER_OUTCOME_UNKNOWN', progress: { uncertain: 1 } });
    await agent.steer(id, 'retry');
    await agent.reach(id, 'needs_attention');
    assert.equal(provider.take().length, 1);
    assertHas((await usage()).generation, { used_microcredits: '0', reserved_microcredits: '300000' });

    const [held] = reconcile();
    reconcile(held.id, outcome);
    assert.match(home.complaint(['embeddings', 'reconcile', held.id, outcome, '--project', project]), /no such request is held/);
    await agent.reach(id);
    await until('it is settled', async () => (await usage()).generation.reserved_microcredits === '0');
    assert.equal((await usage()).generation.used_microcredits, '300000');
  });

  test(`so is a query's, after ${outcome}`, async () => {
    await createNotes(database, 'note', ['apple']);
    await agent.index('note', 'priced');
    provider.take();
    provider.faults.push(hangUp);
    const query = { collection: 'note', text: 'a b', idempotency_key: 'asked' };
    await agent.peer.refused('context_search', query, 'EMBEDDING_PROVIDER_OUTCOME_UNKNOWN');
    assert.match((await agent.peer.refused('context_search', query, 'EMBEDDING_PROVIDER_OUTCOME_UNKNOWN')).hint, /embeddings reconcile/);
    assert.equal(provider.take().length, 1);

    assertHas(reconcile(outcome)[0], { kind: 'query', microcredits: '200000' });
    assert.deepEqual(idsOf(await agent.peer.call('context_search', query)), [1]);
    assertHas((await usage()).query, { used_microcredits: '200000', reserved_microcredits: '0' });
  });
}

/** A configuration whose first run is over, with one text that waits for the next. */
async function prepareRun(body, trigger) {
  await createNotes(database, 'note', [null]);
  const id = await agent.embed('note', 'priced', { mode: 'manual' });
  await agent.reach(id);
  await database.sql(`
    CREATE FUNCTION meddle() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN ${body}; RETURN NEW; END$$;
    CREATE ${trigger} FOR EACH ROW EXECUTE FUNCTION meddle();
    INSERT INTO note VALUES (2, 'a b c')`);
  return id;
}

test('a kill just before a request leaves nothing reserved, and its text is paid for once', async () => {
  const id = await prepareRun("PERFORM pg_advisory_xact_lock_shared(hashtext('taking'))", 'TRIGGER gate BEFORE UPDATE ON howdah.embedding_queue_1');
  const gate = await closeGate(database.url, 'taking');
  await agent.steer(id, 'run');
  await gate.holds(1);
  await server.kill();
  await database.sql('SELECT pg_terminate_backend($1, 10000)', await gate.waiting());
  await gate.open();
  server = await home.serve();
  agent = new Agent(server.inProject(project));
  await until('it is paid for', async () => (await usage()).generation.used_microcredits === '300000');
  assert.equal((await usage()).generation.reserved_microcredits, '0');
  assert.deepEqual(provider.take(), [['a b c']]);
});

test('an answer whose commit is cut off is held, since it may have been stored', async () => {
  const trigger = 'CONSTRAINT TRIGGER cut AFTER DELETE ON howdah.embedding_queue_1 INITIALLY DEFERRED';
  const id = await prepareRun('PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(10)', trigger);
  await agent.steer(id, 'run');
  await until('it is held or sent again', () => provider.requests.length > 1 || reconcile().length > 0);
  assert.deepEqual(provider.take(), [['a b c']]);
  assert.equal((await agent.reach(id, 'needs_attention')).progress.uncertain, 1);
});

test('a request that was under way at a kill is held, not sent again', async () => {
  provider.faults.push(() => {});
  await createNotes(database, 'note', ['a b c']);
  const id = await agent.embed('note', 'priced');
  await until('the provider has it', () => provider.requests.length > 0);
  await server.kill();
  server = await home.serve();
  agent = new Agent(server.inProject(project));
  assert.equal((await agent.reach(id, 'needs_attention')).progress.uncertain, 1);
  assert.deepEqual(provider.take(), [['a b c']]);
  assert.equal(reconcile().length, 1);
});
