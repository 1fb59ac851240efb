// A key writes its row once, wherever the keys are kept and whenever the server dies.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { range, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { upsertOf } from '../support/peers.js';
import { connect, countWaiting, Postgres } from '../support/postgres.js';

const postgres = await Postgres.create();
await postgres.sql("CREATE ROLE limited LOGIN PASSWORD 'x'");
const home = Home.ready();
const server = await home.serve();
after(() => server.stop());

// Every write is logged. While a test holds lock 1 a write waits; while it holds 2, a commit does.
async function prepare(name, login) {
  const admin = await postgres.database(name);
  await postgres.sql(`
    CREATE TABLE log (id int);
    CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      PERFORM pg_advisory_xact_lock_shared(TG_ARGV[0]::int);
      IF TG_ARGV[0] = '1' THEN INSERT INTO log VALUES (NEW.id); END IF; RETURN NULL; END $$;
    CREATE TRIGGER at_write AFTER INSERT OR UPDATE ON k FOR EACH ROW EXECUTE FUNCTION note(1);
    CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT OR UPDATE ON k INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note(2);
    GRANT ALL ON k, log TO limited`, name);
  const project = home.attach(name, postgres.url(name, login));
  const writes = async (id) => (await postgres.sql(`SELECT FROM log WHERE id = ${id}`, name)).length;
  const hasSchema = async () => (await postgres.sql("SELECT FROM pg_namespace WHERE nspname = 'howdah'", name)).length > 0;

  /** Starts a write on a server of its own, and does `harm` while the write waits for `lock`. */
  async function interrupt(write, lock, harm) {
    const [holder, doomed] = [await connect(admin), await home.serve()];
    await holder.query('SELECT pg_advisory_lock($1)', [lock]);
    const call = doomed.inProject(project).attempt('upsert_row', write).catch(() => {});
    await until('the write waits', () => countWaiting(admin));
    await harm(doomed, holder);
    await holder.end();
    const outcome = await call;
    await doomed.kill();
    await until('its transaction has ended', async () => (await postgres.sql('SELECT FROM pg_stat_activity WHERE backend_xid IS NOT NULL')).length === 0);
    return outcome;
  }
  return { peer: server.inProject(project), writes, hasSchema, interrupt };
}

for (const [place, login] of [['project', 'postgres'], ['store', 'limited:x']]) {
  const { peer, writes, hasSchema, interrupt } = await prepare(place, login);
  const writeOf = (id) => upsertOf('k', { id, v: 'x' }, { returning: ['id'] });

  test(`keys in the ${place}: repeats replay, even at the same moment`, async () => {
    const write = writeOf(10);
    const results = await Promise.all(range(8).map(() => peer.call('upsert_row', write)));
    await postgres.sql("UPDATE k SET v = 'later' WHERE id = 10; DELETE FROM log WHERE ctid = (SELECT max(ctid) FROM log)", place);
    results.push(await peer.call('upsert_row', { arguments: { schema: 'public', ...write } }));
    for (const result of results) assert.deepEqual(result, results[0]);
    await peer.refused('upsert_row', { ...write, row: { id: 10, v: 'y' } }, 'ROW_CONTEXT_IDEMPOTENCY_CONFLICT');
    assert.deepEqual([await writes(10), await hasSchema()], [1, place === 'project']);

    await postgres.sql('ALTER TABLE k RENAME TO away', place);
    assert.deepEqual(await peer.call('upsert_row', write), results[0]);
    await postgres.sql('ALTER TABLE away RENAME TO k', place);
  });

  test(`keys in the ${place}: killed between commit and reply`, async () => {
    const write = writeOf(11);
    await interrupt(write, 2, (doomed) => doomed.kill());
    assert.equal(await writes(11), 1);
    assert.deepEqual((await peer.call('upsert_row', write)).returned, { id: 11 });
    assert.equal(await writes(11), 1);
  });

  test(`keys in the ${place}: killed before the commit`, async () => {
    const write = writeOf(12);
    await interrupt(write, 1, (doomed) => doomed.kill());
    assert.equal(await writes(12), 0);
    await peer.call('upsert_row', write);
    assert.equal(await writes(12), 1);
  });

  test(`keys in the ${place}: a link that breaks in the commit is reported, and not replayed blindly`, async () => {
    const write = writeOf(13);
    const outcome = await interrupt(write, 2, (_, holder) =>
      holder.query("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event = 'advisory'"));
    assert.match(outcome.content[0].text, /ROW_WRITE_OUTCOME_AMBIGUOUS/);
    assert.equal(await writes(13), 0);
    await peer.call('upsert_row', write);
    assert.equal(await writes(13), 1);
  });
}

test('when the database can no longer say, the answer is that nobody knows', async () => {
  const { peer, writes, interrupt } = await prepare('forgetful', 'limited:x');
  const write = upsertOf('k', { id: 2 });
  await interrupt(write, 2, (doomed) => doomed.kill());
  postgres.restart();
  await peer.refused('upsert_row', write, 'ROW_WRITE_OUTCOME_AMBIGUOUS');
  assert.equal(await writes(2), 1);
});

test('a key from the store still counts once the role may have its schema', async () => {
  const { peer, writes } = await prepare('promoted', 'limited:x');
  const write = upsertOf('k', { id: 2 });
  await peer.call('upsert_row', write);
  await postgres.sql('GRANT CREATE ON DATABASE promoted TO limited');
  await peer.call('upsert_row', write);
  assert.equal(await writes(2), 1);
});

test('no table is added to a database that publishes all its tables', async () => {
  const { peer, hasSchema } = await prepare('published', 'postgres');
  await postgres.sql('CREATE PUBLICATION everything FOR ALL TABLES', 'published');
  await peer.upsert('k', { id: 2 });
  assert.equal(await hasSchema(), false);
});

test('nor is one added where Howdah\'s schema is there already', async () => {
  const { peer, writes } = await prepare('begun', 'postgres');
  await postgres.sql(`
    CREATE SCHEMA howdah; CREATE PUBLICATION everything FOR ALL TABLES;
    CREATE TABLE howdah.migrations (component text, version integer, applied_at timestamptz NOT NULL DEFAULT now(), PRIMARY KEY (component, version))`, 'begun');
  const write = upsertOf('k', { id: 2 });
  assert.deepEqual(await peer.call('upsert_row', write), await peer.call('upsert_row', write));
  assert.equal(await writes(2), 1);
  assert.deepEqual(await postgres.sql("SELECT tablename FROM pg_publication_tables WHERE schemaname = 'howdah'", 'begun'), [{ tablename: 'migrations' }]);
  assert.deepEqual(await postgres.sql('TABLE howdah.migrations', 'begun'), []);
});
