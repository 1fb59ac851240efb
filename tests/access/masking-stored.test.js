// What was stored before a mask, or before a right was lost, is judged again when it is shown.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { closeGate, env, named } from '../operations/support.js';
import { assertHas, build, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { upsertOf } from '../support/peers.js';
import { Postgres } from '../support/postgres.js';

const postgres = await Postgres.create();
const BASE = `[server]\nfeatures=projects,database,imports,jobs,masked\n[approval]\ndestructive=human\n[postgres]\nprofile=main\n[profile main]\nurl=${postgres.url()}\n`;
const home = new Home({ config: BASE, env: { HOWDAH_PLUGIN_PATH: `${env.HOWDAH_PLUGIN_PATH}:${build}/tests/plugins/masked` } });
home.setUp();
await home.sql(`CREATE TABLE done (operation uuid, step int); INSERT INTO done VALUES (NULL, 424242);
  CREATE TABLE cust (id int PRIMARY KEY, email varchar(9))`);
const server = await home.serve();
after(() => server.stop());
const peer = server.inProject();
const store = (text) => postgres.sql(text, 'howdah_store');
const end = async (operation) => (await peer.call('wait_for_operation', named(operation))).operation;
const start = async (args) => (await peer.call('jobs_start', args)).operation;
const assertClean = (value) => assert.doesNotMatch(JSON.stringify(value), /424242|secret/);

async function setMasks(columns) {
  home.configure(BASE + (columns ? `[masking default]\ncolumns=${columns}\n` : ''));
  await until('the masks have changed', async () => ((await peer.rows('done'))[0].step.$masked === true) === Boolean(columns), 10);
}

test("an operation's result, details and error are withheld from when a mask is added until it is removed", async () => {
  const peeked = await end(await start({ kind: 'peek' }));
  assert.equal(peeked.result.row.step, 424242);
  const file = path.join(home.folder, 'cust.csv');
  const load = (text) => {
    fs.writeFileSync(file, text);
    return home.run(['import', file, '--table', 'cust', '--mode', 'append_existing']);
  };
  assert.equal(load('id,email\n1,secret\n').status, 0);
  await home.sql(`CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE '%', (SELECT min(email) FROM cust); END$$;
    CREATE TRIGGER tell BEFORE INSERT ON cust FOR EACH ROW WHEN (NEW.id = 9) EXECUTE FUNCTION tell()`);
  load('id,email\n9,other\n');
  assert.match(JSON.stringify(await peer.call('list_imports')), /secret/);

  await setMasks('public.done.step;public.cust.email');
  const withheld = await end(peeked);
  assertHas(withheld, { status: 'succeeded', id: peeked.id });
  assert.match(withheld.withheld, /older than one of the project's masks/);
  assertClean([withheld, await peer.call('list_operations', { operation_kind: 'context' })]);
  const { imports } = await peer.call('list_imports');
  assertClean([imports, await peer.call('list_operations', { operation_kind: 'import' })]);
  assertHas(imports.at(-1), { status: 'succeeded', target_table: 'cust', progress: { rows_imported: 1 } });
  assert.match(imports[0].error_message, /withheld/);

  const later = await end(await start({ kind: 'peek' }));
  assert.deepEqual([later.result.row.step, later.withheld], [{ $masked: true }, undefined]);
  await store(`UPDATE howdah.operations SET masks = NULL WHERE id = '${later.id}'`);
  assert.ok((await end(later)).withheld, 'as release 1.1 stored it');
  await setMasks();
  assert.deepEqual(await end(peeked), peeked);
});

test('an operation that runs while a mask is added, or lifted for a time, is withheld', async () => {
  for (const [before, during] of [[undefined, '*.done.step'], ['*.done.step', undefined]]) {
    await setMasks(before);
    const gate = await closeGate(home.url, 'step_1');
    const operation = await start({ kind: 'steps' });
    await gate.holds(1);
    await setMasks(during).finally(gate.open);
    await end(operation);
    await setMasks('*.done.step');
    assert.deepEqual((await end(operation)).result, {});
  }
  await home.sql('DELETE FROM done WHERE operation IS NOT NULL');
});

test('a replay from before a mask is masked or withheld, and the call does not run again', async () => {
  await setMasks();
  const write = upsertOf('cust', { id: 2, email: 'secret' }, { returning: ['id', 'email'] });
  assert.equal((await peer.call('upsert_row', write)).returned.email, 'secret');
  const gate = await closeGate(home.url, 'step_1');
  const cancel = named(await start({ kind: 'steps' }));
  await gate.holds(1);
  cancel.confirmation = (await peer.call('cancel_operation', cancel)).confirmation;
  await peer.call('cancel_operation', cancel).finally(gate.open);

  await setMasks('*.done.step;*.cust.email');
  assert.deepEqual((await peer.call('upsert_row', write)).returned, { id: 2, email: { $masked: true } });
  assertHas(await peer.refused('cancel_operation', cancel, 'COLUMN_MASKED'), {
    variant: 'stored', retryable: false, details: { operation_id: cancel.operation_id },
  });
});

test("an approval's preview and a confirmed call's result are withheld only if they are older than a mask", async () => {
  await setMasks();
  const propose = (args) => peer.call('masking_show', args);
  const approved = await propose({});
  home.say('approve', approved.approval.id);
  const confirmed = { confirmation: approved.confirmation };
  assert.equal((await peer.call('masking_show', confirmed)).row.step, 424242);
  assert.equal((await peer.call('masking_show', confirmed)).row.step, 424242);
  await propose({ note: 'waits' });
  assert.equal(home.json('approvals').approvals[0].preview.row.step, 424242);

  await setMasks('*.done.step');
  for (let i = 0; i < 2; i++) {
    assertHas(await peer.refused('masking_show', confirmed, 'COLUMN_MASKED'), { variant: 'stored', retryable: false });
  }
  const { approvals } = home.json('approvals');
  assertClean(approvals);
  assert.match(approvals[0].preview.withheld, /older than one of the project's masks/);

  const fresh = await propose({ note: 'fresh' });
  assertHas(home.json('approvals').approvals[1].preview.row, { step: { $masked: true } });
  home.say('approve', fresh.approval.id);
  const again = { note: 'fresh', confirmation: fresh.confirmation };
  const first = await peer.call('masking_show', again);
  home.configure(`${BASE}[masking]\ncolumns=public.done.step\n[masking other]\ncolumns=*.*.*\n`);
  await until('the narrower mask holds', () => server.log.includes('[masking] public.done.step holds'));
  assert.deepEqual(await peer.call('masking_show', again), first, 'neither a narrower mask nor one of another project counts');
});

test('a replay needs the scopes and the projects that the call needed', async () => {
  await setMasks();
  const token = home.say('token', 'create', '--role', 'admin', '--name', 'limited');
  const limited = server.peer('', token);
  const replayable = async (tool, args) => {
    const confirmed = { ...args, confirmation: (await limited.call(tool, args)).confirmation };
    assert.deepEqual(await limited.call(tool, confirmed), await limited.call(tool, confirmed));
    return confirmed;
  };
  const gate = await closeGate(home.url, 'step_1');
  const operation = await start({ kind: 'steps' });
  await gate.holds(1);
  const cancel = await replayable('cancel_operation', { project_id: home.project, ...named(operation) }).finally(gate.open);
  await store("UPDATE howdah.tokens SET scopes = '{mcp:imports:manage,mcp:imports:read}' WHERE name = 'limited'");
  const { error } = JSON.parse((await limited.attempt('cancel_operation', cancel)).content[0].text);
  assert.equal(error?.details.required_scope, 'mcp:context:manage');

  home.say('member', 'add', 'ada', '--role', 'admin', '--projects', 'default');
  const member = server.peer('', home.say('token', 'create', '--member', 'ada'));
  const create = { name: 'hers', confirmation: (await member.call('create_standard_project', { name: 'hers' })).confirmation };
  const { project } = await member.call('create_standard_project', create);
  assert.equal((await member.call('create_standard_project', create)).project.id, project.id);
  await store(`UPDATE howdah.members SET projects = '{${home.project}}'`);
  await member.refused('create_standard_project', create, 'PROJECT_NOT_FOUND');
});
