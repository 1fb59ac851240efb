// A call that comes while an operation is recording its end is covered by the operation that it returns.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { KEY, Provider } from '../context/provider.js';
import { Agent } from '../context/support.js';
import { assertHas, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { createSource, Sync, WATCHFUL } from '../sync/support.js';
import { closeGate } from './support.js';

const provider = await Provider.start();
const postgres = await createSource();
const config = `${WATCHFUL}[postgres]\nstore_profile=store\n[profile store]\nurl=${postgres.url()}\n${provider.group('mock')}`;
const home = Home.ready({ config, env: { PROVIDER_KEY: KEY } });
const server = await home.serve();
after(() => server.stop());

const store = (text) => postgres.sql(text, 'howdah_store');
// For the statement, since a gate for the row would hold its lock, and so hold up the calls too.
await store(`
  CREATE FUNCTION pass_end() RETURNS trigger LANGUAGE plpgsql AS
    $$BEGIN PERFORM pg_advisory_xact_lock_shared(hashtext('end')); RETURN NULL; END$$;
  CREATE TRIGGER gate BEFORE UPDATE OF finished_at ON howdah.operations EXECUTE FUNCTION pass_end()`);

/** Makes the call `late` while the operation that `early` has led to is ending. */
async function callAtTheEnd(early, late) {
  await until('no operation is at work', async () => (await store('SELECT FROM howdah.operations WHERE NOT cleaned')).length === 0);
  const gate = await closeGate(postgres.url('howdah_store'), 'end');
  try {
    await early();
    await until('an operation is ending', async () => (await gate.waiting()).length > 0);
    return await late();
  } finally {
    await gate.open();
  }
}

test('a sync that is resumed while its pause ends has caught up when its operation succeeds', async () => {
  const sync = await Sync.start({ home, server, postgres }, 'CREATE TABLE a (id int PRIMARY KEY)', ['a']);
  const resumed = await callAtTheEnd(() => sync.steer('pause'), async () => {
    await sync.source('INSERT INTO a VALUES (1)');
    return sync.steer('resume');
  });
  assert.deepEqual((await sync.ended(resumed.operation_id)).result, { state: 'streaming' });
  assert.deepEqual(await sync.target('TABLE a'), [{ id: 1 }]);
});

test('a failed sync that is copied again while its failure is recorded does not report that failure', async () => {
  const sync = await Sync.start({ home, server, postgres }, 'CREATE TABLE a (id int PRIMARY KEY)', ['a']);
  const begun = await callAtTheEnd(
    () => sync.source(`DROP PUBLICATION ${sync.name}; INSERT INTO a VALUES (1); CREATE PUBLICATION ${sync.name} FOR TABLE a`),
    () => sync.steer('resnapshot'),
  );
  assertHas(await sync.ended(begun.operation_id), { status: 'succeeded', result: { state: 'streaming' } });
  assert.deepEqual(await sync.target('TABLE a'), [{ id: 1 }]);
});

test('embeddings that are asked for while a run ends are there when the run that is named has ended', async () => {
  const agent = new Agent(server.inProject());
  await home.sql("CREATE TABLE note (id int PRIMARY KEY, body text); INSERT INTO note VALUES (1, 'apple')");
  const id = await agent.embed('note', 'mock', { mode: 'manual' });
  const { run_id } = await callAtTheEnd(() => agent.steer(id, 'run'), async () => {
    await home.sql("INSERT INTO note VALUES (2, 'boat')");
    return agent.steer(id, 'run');
  });
  await until('it has ended', async () => (await store(`SELECT FROM howdah.operations WHERE id = '${run_id}' AND status = 'succeeded'`)).length);
  assert.deepEqual(provider.take().flat(), ['apple', 'boat']);
});
