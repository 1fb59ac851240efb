// A process that is fixed to a project, or read-only, leaves all else to other hosts.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sleep, until } from '../support/basics.js';
import { Postgres, sql } from '../support/postgres.js';
import { closeGate, JobsHome, named } from './support.js';

const postgres = await Postgres.create();
const home = await JobsHome.create(`[postgres]\nprofile=main\n[profile main]\nurl=${postgres.url()}\n[operations]\nlease=2\n`);
const other = await home.addProject('other');
const store = (text) => postgres.sql(text, 'howdah_store');

/** What a host does unasked, it does within a second or two. No event says that it has done nothing. */
async function idle(...peers) {
  for (const peer of peers) await peer.tools();
  await sleep(2500);
  for (const peer of peers) await peer.close();
}

test('a host takes up only the operations of its own project, and a read-only one none', async () => {
  const first = await home.serve();
  const gates = [await closeGate(home.url, 'step_0'), await closeGate(other.url, 'step_0')];
  const { operation: own } = await first.inProject().call('jobs_start', { kind: 'steps' });
  const { operation: foreign } = await first.inProject(other.id).call('jobs_start', { kind: 'steps' });
  for (const gate of gates) await gate.holds(1);
  await first.stop();
  for (const gate of gates) await gate.open();
  const statuses = async () => (await store('SELECT status FROM howdah.operations ORDER BY position')).map(({ status }) => status);

  await idle(home.stdio(['--read-only']), home.stdio(['--read-only', '--project', 'default']), home.stdioOn(await postgres.database('apart')));
  assert.deepEqual(await statuses(), ['queued', 'queued']);
  const fixed = home.stdio(['--project', 'default']);
  assert.equal((await fixed.call('wait_for_operation', named(own))).operation.status, 'succeeded');
  await idle(fixed);
  assert.deepEqual(await statuses(), ['succeeded', 'queued']);
  const free = home.stdio();
  assert.equal((await free.call('wait_for_operation', { project_id: other.id, ...named(foreign) })).operation.status, 'succeeded');
  await free.close();
});

test('a read-only host runs what its own call has started', async () => {
  await home.sql('TRUNCATE done; INSERT INTO done (step) VALUES (7)');
  const peer = home.stdio(['--read-only', '--project', 'default']);
  const { operation } = await peer.call('jobs_look');
  assert.equal((await peer.call('wait_for_operation', named(operation))).operation.result.row.step, 7);
  await peer.close();
});

test('metrics and storage are sampled only within the reach', async () => {
  home.configure(`[server]\nfeatures=projects,debugging\n[postgres]\nprofile=main\n[profile main]\nurl=${postgres.url()}
    [debugging]\nsample_interval=1\n[capacity]\nsample_interval=1\n[plan free]\nstorage_mib=16\n`);
  for (const url of [home.url, other.url]) await sql(url, "CREATE TABLE ballast AS SELECT repeat('x', 1000) FROM generate_series(1, 16000)");
  home.say('project', 'list');
  const sampled = async () => (await store('SELECT DISTINCT project_id FROM howdah.metric_samples')).map((row) => row.project_id);
  const full = async () => (await store("SELECT id FROM howdah.projects WHERE status = 'read_only'")).map(({ id }) => id);

  await idle(home.stdio(['--read-only']));
  assert.deepEqual([await sampled(), await full()], [[], []]);
  const fixed = home.stdio(['--project', 'other']);
  await until('its own project is sampled', async () => (await sampled()).length > 0 && (await full()).length > 0);
  await fixed.close();
  assert.deepEqual([await sampled(), await full()], [[other.id], [other.id]]);
});
