// A synced project beside a hand-made subscription, from the same source to the same server.
// Usage: ./dev bench sync [SCALE]
import { Provider } from '../context/provider.js';
import { Agent } from '../context/support.js';
import { Graph } from '../graph/support.js';
import { range, sleep, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { connect, Postgres } from '../support/postgres.js';
import { createSource, Sync } from '../sync/support.js';
import { time } from './client.js';
import { machine, median, noteCost, report, spread } from './report.js';

const ROWS = 1_000_000 * Number(process.argv[2] ?? 1);
const WRITES_A_SECOND = 500;
const ROUNDS = 5;
const ITEM = 'CREATE TABLE item (id int PRIMARY KEY, name text, email text, price numeric(10, 2), created_at timestamptz, note text)';
const NOTES = 'CREATE TABLE author (id int PRIMARY KEY); CREATE TABLE note (id int PRIMARY KEY, author int, body text)';

process.env.HOWDAH_TEST_BINDIR ??= (() => {
  const scout = new Home();
  scout.say('postgres', 'start');
  const { bindir } = scout.json('postgres', 'status');
  scout.say('postgres', 'stop');
  return bindir;
})();
const provider = await Provider.start();
const target = await Postgres.create({ settings: 'fsync=on\nmax_wal_size=4GB' });
const home = provider.home(`[postgres]\nprofile=main\n[profile main]\nurl=${target.url()}\n${provider.group('mock')}`);
const setting = { home, server: await home.serve(), postgres: await createSource() };

async function subscribeByHand(sync, schema, tables) {
  await target.sql('CREATE DATABASE hand');
  const client = await connect(target.url('hand'));
  const spent = await time(async () => {
    await sync.source(`CREATE PUBLICATION hand FOR TABLE ${tables}`);
    await client.query(schema);
    await client.query(`CREATE SUBSCRIPTION hand CONNECTION '${sync.sourceUrl}' PUBLICATION hand`);
    await until('it is copied', async () => (await client.query("SELECT FROM pg_subscription_rel WHERE srsubstate <> 'r'")).rowCount === 0, 600);
  });
  const remove = async () => {
    await client.query('DROP SUBSCRIPTION hand');
    await client.end();
    await target.sql('DROP DATABASE hand');
    await sync.source('DROP PUBLICATION hand');
  };
  return { spent, client, remove };
}

/** PostgreSQL starts a worker at most once in wal_retrieve_retry_interval, so each side gets a rested server. */
async function settle() {
  await target.sql('CHECKPOINT');
  await sleep(5000);
}

/** Howdah's time is from the confirmed call to the operation's end, so it includes making the database. */
async function measureCopies() {
  const [ours, theirs] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    const sync = await Sync.prepare(setting, `${ITEM};
      INSERT INTO item SELECT i, 'Customer ' || i, 'user' || i || '@example.org', i % 100000 / 100.0, now(), md5(i::text) FROM generate_series(1, ${ROWS}) AS i`);
    await sync.source('VACUUM ANALYZE item');
    await sync.select(['item']);
    await settle();
    const hand = await subscribeByHand(sync, ITEM, 'item');
    theirs.push(hand.spent);
    await hand.remove();

    await settle();
    const peer = setting.server.peer();
    const { confirmation } = await peer.call('create_synchronized_project', sync.creation);
    ours.push(await time(async () => {
      const { project, operation_id } = await peer.call('create_synchronized_project', { ...sync.creation, confirmation });
      sync.project = project.id;
      if ((await sync.ended(operation_id)).status !== 'succeeded') throw new Error('the copy failed');
    }));
    sync.remove();
    await setting.postgres.sql(`DROP DATABASE ${sync.database} WITH (FORCE)`);
  }
  const ratios = ours.map((each, i) => each / theirs[i]);
  noteCost('ms for the first copy', median(ours), 'linear');
  noteCost('MB', setting.server.memory('VmHWM'), 'constant');
  report(`the first copy of ${ROWS} rows: ${median(ours).toFixed(0)} ms, ${median(ratios).toFixed(2)} times ${median(theirs).toFixed(0)} by hand (${spread(ratios)}; at most 1.2)`, median(ratios) <= 1.2);
}

/** Lag is from the source's answer to a write until a copy shows the row. Both copies follow at once. */
async function measureLag() {
  const sync = await Sync.start(setting, `${NOTES}; ALTER TABLE note ADD FOREIGN KEY (author) REFERENCES author; INSERT INTO author SELECT generate_series(1, 100);
    INSERT INTO note VALUES (0, 1, 'apple')`, ['author', 'note']);
  const agent = new Agent(sync.peer);
  await Object.assign(new Graph(), { peer: sync.peer }).build();
  await agent.index('note', 'mock');
  await agent.words('note', 'apple');
  const hand = await subscribeByHand(sync, NOTES, 'author, note');
  const [writer, copy] = [await connect(sync.sourceUrl), await connect(sync.url)];
  const arrive = async (client, id) => {
    while ((await client.query({ name: 'seen', text: 'SELECT FROM note WHERE id = $1', values: [id] })).rowCount === 0);
  };

  const samples = [[], []];
  const probes = [];
  const start = performance.now();
  for (const id of range(WRITES_A_SECOND * 30, 1)) {
    const early = start + (id * 1000) / WRITES_A_SECOND - performance.now();
    if (early > 0) await sleep(early);
    await writer.query({ name: 'write', text: "INSERT INTO note VALUES ($1, $1 % 100 + 1, 'apple boat ' || md5($1::int::text))", values: [id] });
    const side = (id / 25) % 2;
    if (id % 25 === 0) probes.push(time(() => arrive([copy, hand.client][side], id)).then((spent) => samples[side].push(spent)));
  }
  const rate = (WRITES_A_SECOND * 30_000) / (performance.now() - start);
  await Promise.all(probes);
  const [ours, theirs] = samples.map(median);
  report(`lag at ${rate.toFixed(0)} writes a second: ${ours.toFixed(2)} ms, ${(ours / theirs).toFixed(2)} times ${theirs.toFixed(2)} by hand (at most 2)`, ours <= theirs * 2 && rate > WRITES_A_SECOND * 0.95);
  await Promise.all([writer.end(), copy.end(), hand.remove()]);
}

console.log(machine);
await measureCopies();
await measureLag();
await setting.server.stop();
