// Sandboxes beside the bare statements and programs, on one PostgreSQL, in interleaved rounds.
// Usage: ./dev bench sandbox [ROUNDS [ROWS]]
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { Agent, makeHome } from '../sandbox/support.js';
import { Home } from '../support/home.js';
import { connect, loadPagila, Postgres, sql } from '../support/postgres.js';
import { machine, median, noteCost, report, spread } from './report.js';

const [rounds = 15, rows = 10_000_000] = process.argv.slice(2).map(Number);
const MAX_RESIDENT_MEGABYTES = 50;

const installer = new Home();
installer.json('setup');
process.env.HOWDAH_TEST_BINDIR = installer.json('postgres', 'status').bindir;
installer.say('postgres', 'stop');
const postgres = await Postgres.create({ settings: 'fsync=on' });
const home = makeHome({ config: '[server]\nfeatures=sandbox', env: { PGSANDBOX_ADMIN_DATABASE_URL: postgres.url() } });
const agent = new Agent(home.stdio());
const admin = await connect(postgres.url());

// A peer polls for its answer, so the clock stops at the first byte of that.
async function timeTool(name, args) {
  const start = performance.now();
  const made = agent.call(name, args);
  await once(agent.peer.running.child.stdout, 'data');
  const milliseconds = performance.now() - start;
  await agent.call('delete_database', await made);
  return milliseconds;
}

async function timeBare(work) {
  const start = performance.now();
  await work();
  const milliseconds = performance.now() - start;
  await admin.query('DROP DATABASE bare WITH (FORCE)');
  await admin.query('DROP ROLE IF EXISTS bare');
  return milliseconds;
}

async function compare(tool, bare) {
  const samples = [];
  while (samples.length <= rounds) samples.push({ tool: await tool(), bare: await timeBare(bare) });
  samples.shift();
  const times = ['tool', 'bare'].map((side) => median(samples.map((sample) => sample[side])).toFixed(0));
  return { samples, times: `${times.join(' against ')} ms` };
}

console.log(`${machine}; medians of ${rounds} rounds`);
const empty = await compare(() => timeTool('create_database'), async () => {
  await admin.query("CREATE ROLE bare LOGIN PASSWORD 'secret'");
  await admin.query('CREATE DATABASE bare OWNER bare');
});
const costs = empty.samples.map(({ tool, bare }) => tool / bare);
report(`create_database: ${median(costs).toFixed(2)} times CREATE ROLE and CREATE DATABASE (at most 1.5; rounds ${spread(costs)}), ${empty.times}`, median(costs) <= 1.5);

await admin.query('CREATE DATABASE pagila');
loadPagila(postgres.url('pagila'));
const model = await agent.make({ sourceDatabaseUrl: postgres.url('pagila') }, 'clone_database');
await agent.call('create_template_from_sandbox', { ...model.id, templateName: 'pagila' });
const dump = path.join(home.env.PGSANDBOX_HOME, 'templates/default/pagila.dump');
const copies = await compare(() => timeTool('create_sandbox_from_template', { templateName: 'pagila' }), async () => {
  await admin.query('CREATE DATABASE bare');
  const restore = spawnSync(path.join(process.env.HOWDAH_TEST_BINDIR, 'pg_restore'), ['-O', '-x', '-1', '-d', postgres.url('bare'), dump]);
  assert.equal(restore.status, 0, String(restore.stderr));
});
const gains = copies.samples.map(({ tool, bare }) => bare / tool);
report(`a sandbox from a Pagila template: ${median(gains).toFixed(2)} times faster than CREATE DATABASE and pg_restore (at least 1.8; rounds ${spread(gains)}), ${copies.times}`, median(gains) >= 1.8);

await sql(await model.url(), `CREATE UNLOGGED TABLE many AS SELECT n, md5(n::text) FROM generate_series(1, ${rows}) AS n`);
for (const readonly of [false, true]) {
  const { returnedRowCount, truncated, elapsedMs } = await model.run('TABLE many', { rowLimit: 1000, readonly });
  const resident = agent.peer.running.memory('VmHWM');
  assert.deepEqual([returnedRowCount, truncated], [1000, true]);
  report(`most resident with run_sql over ${rows} rows${readonly ? ', readonly' : ''}: ${resident.toFixed(1)} MB (under ${MAX_RESIDENT_MEGABYTES}), in ${elapsedMs} ms`, resident < MAX_RESIDENT_MEGABYTES);
}
noteCost('MB', agent.peer.running.memory('VmHWM'), 'constant');
process.exit();
