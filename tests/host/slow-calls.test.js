// Slow calls beside quick ones. A slow call here waits for a lock, which is held until the quick ones are done.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { Agent } from '../sandbox/support.js';
import { makeFolder, range, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { connect, countWaiting, Postgres, sql } from '../support/postgres.js';

const SCHEMA = `CREATE TABLE quick (id int PRIMARY KEY); INSERT INTO quick VALUES (1);
  ${range(60).map((n) => `CREATE TABLE slow_${n} (id int PRIMARY KEY);`).join(' ')}`;
const postgres = await Postgres.create();
const configure = (more = '') => `[server]\nfeatures=projects,database,sql,sandbox\n[postgres]\nprofile=main\nstatement_timeout=300\n${more}\n[sql]\ntimeout=300\n[profile main]\nurl=${postgres.url()}`;
const home = new Home({ config: configure(), env: { PGSANDBOX_HOME: makeFolder() } });
home.setUp();
await home.sql(SCHEMA);
const other = home.say('project', 'create', 'other');
const server = await home.serve();
after(() => server.stop());

/** Only a superuser sees what other roles' sessions wait for. */
const asSuperuser = (url) => String(Object.assign(new URL(url), { username: 'postgres' }));

/** Runs `meanwhile` while the calls that `start` makes are held, and then sees them all succeed. */
async function whileHeld(url, start, meanwhile) {
  const holder = await connect(url);
  await holder.query(`BEGIN; LOCK ${range(60).map((n) => `slow_${n}`)}`);
  const calls = Promise.all(start());
  try {
    await until('some are held', async () => (await countWaiting(asSuperuser(url))) >= 4);
    await meanwhile();
  } finally {
    await holder.end();
    await calls;
  }
}

/** The limit is for a call that would wait as long as the lock is held. */
async function answered(call) {
  let outcome;
  call.then((value) => (outcome = { value }), (error) => (outcome = { error }));
  await until('the quick call is answered', () => outcome, 20);
  assert.ifError(outcome.error);
  return outcome.value;
}

const countBackends = async (pattern) => (await postgres.sql(`SELECT count(*)::int FROM pg_stat_activity WHERE usename LIKE '${pattern}' AND application_name = 'howdah'`))[0].count;

for (const [what, tables] of [['eight', range(8).fill(0)], ['thirty different', range(30)], ['two hundred', range(200).fill(0)]]) {
  test(`a quick read passes ${what} slow ones in its project`, async () => {
    const peer = server.inProject();
    await whileHeld(home.url, () => tables.map((n) => peer.rows(`slow_${n}`)), async () => {
      assert.deepEqual(await answered(peer.rows('quick')), [{ id: 1 }]);
      await answered(server.inProject(other).call('list_tables'));
    });
  });
}

test('when different slow reads have taken all that they may, another tool still runs', async () => {
  const peer = server.inProject();
  await whileHeld(home.url, () => range(60).map((n) => peer.rows(`slow_${n}`)), async () => {
    await until('they have', async () => (await countWaiting(home.url)) >= 32);
    await answered(peer.call('list_tables', { limit: 1 }));
  });
  await until('the connections for slow calls are closed', async () => (await countBackends(`howdah_${home.project}`)) <= 16, 20);
});

test('a quick statement passes slow ones in execute_sql, and in a sandbox', async () => {
  const peer = server.inProject();
  const execute = (text) => peer.call('execute_sql', { sql: text });
  await execute('TABLE quick');
  await whileHeld(home.url, () => range(20).map((n) => execute(`TABLE slow_${n}`)), async () => {
    assert.deepEqual((await answered(execute('TABLE quick'))).rows, [{ id: 1 }]);
  });

  const agent = new Agent(server.peer());
  const { databaseId } = await agent.call('create_database', {});
  const run = (text) => agent.call('run_sql', { databaseId, sql: text });
  const { connectionString } = await agent.call('get_connection_string', { databaseId, includeCredentials: true });
  await sql(connectionString, SCHEMA);
  await whileHeld(connectionString, () => range(20).map((n) => run(`TABLE slow_${n}`)), () => answered(run('TABLE quick')));
});

test('slow calls stay within total_connections, and leave some to other projects', async () => {
  await server.stop();
  home.configure(configure('total_connections=24'));
  const bounded = await home.serve();
  const peer = bounded.inProject();
  await whileHeld(home.url, () => range(60).map((n) => peer.rows(`slow_${n}`)), async () => {
    await until('they have spread', async () => (await countWaiting(home.url)) > 6);
    await answered(bounded.inProject(other).call('list_tables'));
    assert.ok((await countBackends('howdah_p%')) <= 24);
  });
  await bounded.stop();
  home.configure(configure());
});

test("slow calls leave a small server's last connections to its application", async () => {
  const small = await Postgres.create({ settings: 'max_connections=32' });
  await small.sql(SCHEMA);
  const peer = home.stdioOn(small.url());
  await whileHeld(small.url(), () => range(40).map((n) => peer.rows(`slow_${n}`)), async () => {
    await until('they have spread', async () => (await countWaiting(small.url())) >= 16);
    const countSessions = async () => (await small.sql("SELECT sum(sessions)::int AS count FROM pg_stat_database"))[0].count;
    const before = await countSessions();
    await until('it has had time to take more', async () => (await countSessions()) > before + 40);
    assert.ok((await countWaiting(small.url())) <= 24);
  });
  await peer.close();
});
