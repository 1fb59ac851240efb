// A restore changes nothing outside the restored server.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { Importer } from '../imports/support.js';
import { assertHas, makeFolder, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { Postgres, sql } from '../support/postgres.js';
import { closeGate, env, makeGatedTable, named, Operator } from './support.js';

const RESTORED = { status: 'failed', error_code: 'OPERATION_INTERRUPTED', error_variant: 'restored' };
const postgres = await Postgres.create();

const listImports = (home, project) => home.json('call', 'list_imports', '--project', project).imports;
const allEnd = (home, project) => until('every import ends', () => [listImports(home, project)].find((all) => all.every((each) => each.finished_at)));

test('what was unfinished in a backup comes back failed, and nothing outside it changes', async () => {
  const config = `[server]\nfeatures=projects,imports,console,jobs\n[operations]\nlease=2\nworkers=8\n[profile far]\nurl=${postgres.url()}\n`;
  const home = new Home({ config, env });
  home.setUp();
  const outside = await postgres.database('outside');
  const attached = home.attach('attached', outside);
  const far = home.say('project', 'create', 'far', '--profile', 'far');
  const farUrl = home.say('project', 'url', far);
  const [added, replaced, committing] = [await makeGatedTable(outside, 'added'), await makeGatedTable(outside, 'replaced'), await makeGatedTable(outside, 'committing')];
  const [remote, inside] = [await makeGatedTable(farUrl, 'remote'), await makeGatedTable(home.url, 'inside')];
  await home.sql('CREATE TABLE done (operation uuid, step int)');
  const server = await home.serve();
  const operator = await Operator.signIn(home, server);
  const log = path.join(makeFolder(), 'cleaned.log');

  const gates = await Promise.all([[outside, 'row 2'], [outside, 'commit'], [farUrl, 'row 2'], [home.url, 'row 2'], [home.url, 'step_1']].map(([url, name]) => closeGate(url, name)));
  const replacing = home.spawn(new Importer({ project: attached }).args('id\n1\n2\n', 'replaced', ['--mode', 'replace_existing']));
  await operator.import(attached, 'added', 'append_existing');
  await operator.import(attached, 'committing', 'append_existing', 'id\n1\n');
  await operator.import(far, 'remote', 'append_existing');
  await operator.import(home.project, 'inside', 'append_existing');
  const { operation: job } = await server.inProject().call('jobs_start', { kind: 'steps', log });
  for (const [index, gate] of gates.entries()) await gate.holds(index === 0 ? 2 : 1);
  const proposed = { name: 'later' };
  const { confirmation } = await server.peer().call('create_standard_project', proposed);
  const backup = path.join(makeFolder(), 'backup');
  assert.equal((await home.spawn(['backup', backup]).ended).status, 0);

  // The original is still at work, and a host of the copy must not end its sessions.
  const copy = new Home({ env });
  copy.say('restore', backup);
  const atOnce = listImports(copy, attached);
  const second = await copy.serve();
  for (const gate of gates) await gate.open();
  const outcomes = [];
  for (const project of [attached, far, home.project]) {
    outcomes.push(...(await allEnd(copy, project)));
    for (const each of await allEnd(home, project)) assert.equal(each.status, 'succeeded');
  }
  await replacing.ended;
  await sql(outside, 'INSERT INTO replaced VALUES (9)');
  const later = new Home({ env });
  later.say('restore', backup);
  const last = await later.serve();
  await allEnd(later, attached);
  await last.stop();
  assert.deepEqual([await added(), await replaced(), await committing(), await remote()], ['0,1,2', '1,2,9', '0,1', '0,1,2']);
  assert.equal(await inside(copy.say('project', 'url', 'default')), '0');
  assert.equal(outcomes.length, 5);
  for (const each of [...atOnce, ...outcomes]) assertHas(each, RESTORED);

  // Nothing is known of a stranger's kind, so neither it nor its clean-up runs.
  const peer = second.peer('', home.token);
  assertHas((await peer.call('get_operation', { project_id: home.project, ...named(job) })).operation, { status: 'failed', error: { variant: 'restored' } });
  await until('the original has cleaned up', () => fs.existsSync(log));
  assert.equal(fs.readFileSync(log, 'utf8'), `${job.id} succeeded\n`);

  await server.peer().call('create_standard_project', { ...proposed, confirmation });
  const again = await peer.call('create_standard_project', { ...proposed, confirmation });
  assert.equal(again.status, 'action_required');

  // What the copy has begun itself is left alone when its store is next opened.
  await Promise.all([server.stop(), second.stop()]);
  const third = await copy.serve();
  assert.equal((await third.peer('', home.token).call('create_standard_project', { ...proposed, confirmation: again.confirmation })).project.status, 'ready');
  await third.stop();
});

/** The home of release 1.1, with the operations that its store would have after a crash. */
function openOldHome(operations, { restored }) {
  const formats = path.join(import.meta.dirname, '../host/formats/1');
  const facts = JSON.parse(fs.readFileSync(path.join(formats, 'facts.json')));
  const [home, scratch] = [new Home(), makeFolder()];
  execFileSync('tar', ['--extract', '--file', path.join(formats, 'home.tar.xz'), '-C', scratch]);
  home.say('restore', path.join(scratch, 'backup'));
  if (!restored) fs.rmSync(path.join(home.folder, 'restore.id'), { force: true });
  const file = path.join(makeFolder(), 'rows.csv');
  fs.writeFileSync(file, 'id\n1\n2\n');
  const { size, mtimeNs } = fs.statSync(file, { bigint: true });
  const stamp = `${size} ${mtimeNs / 1000000000n}.${mtimeNs % 1000000000n}`;
  const rows = operations.map(([plugin, family, kind, parameters]) =>
    `('${facts.project}', '${plugin}', '${family}', '${kind}', '${JSON.stringify({ path: file, stamp, target_schema: 'public', ...parameters })}')`);
  const { bindir, data_directory: data } = home.json('postgres', 'status');
  const { uid, gid } = fs.statSync(data);
  const input = `INSERT INTO howdah.operations (project_id, plugin, family, kind, parameters, first_details, details, attempts, attempt_limit, retries, retry_until, lease_until) \
    SELECT *, '{}', '{}', 0, 5, 0, now(), now() FROM (VALUES ${rows}) AS left_behind\n`;
  execFileSync(path.join(bindir, 'postgres'), ['--single', '-D', data, '-c', 'exit_on_error=on', 'howdah_store'], { input, uid, gid, cwd: data, stdio: 'pipe' });
  return Object.assign(home, { project: facts.project, token: facts.token });
}

for (const [restored, variant] of [[true, 'restored'], [false, 'not_repeated']]) {
  test(`an import that release 1.1 left ${restored ? 'in a backup' : 'behind'} fails, and a graph's build goes on`, async () => {
    const home = openOldHome([['imports', 'import', 'file_import', { target_table: 'unasked', mode: 'create_table' }], ['graph', 'graph', 'build', {}]], { restored });
    const server = await home.serve();
    const [latest] = await allEnd(home, home.project);
    assert.deepEqual(await sql(home.say('project', 'url', home.project), "SELECT to_regclass('unasked') AS found"), [{ found: null }]);
    assertHas(latest, { ...RESTORED, error_variant: variant });
    assert.equal((await server.inProject().call('wait_for_operation', { operation_kind: 'graph' })).operation.status, 'succeeded');
    await server.stop();
  });
}

test('a store on another server loses only the operations that no host attends to', async () => {
  const config = `[server]\nfeatures=projects,jobs\n[operations]\nlease=2\n[postgres]\nprofile=far\n[profile far]\nurl=${postgres.url()}\n`;
  const home = new Home({ config, env });
  home.setUp();
  await home.sql('CREATE TABLE done (operation uuid, step int)');
  const backup = path.join(makeFolder(), 'backup');
  home.say('backup', backup);
  const gate = await closeGate(home.url, 'step_1');
  const server = await home.serve();
  const { operation } = await server.inProject().call('jobs_start', { kind: 'steps' });
  await gate.holds(1);
  const describe = (through) => through.json('call', 'get_operation', JSON.stringify(named(operation)), '--project', 'default').operation;
  const restore = () => {
    const copy = new Home({ env });
    copy.say('restore', backup);
    return describe(copy);
  };
  assert.equal(restore().status, 'running');
  await server.kill();
  await until('it is unattended', () => describe(home).unattended);
  assertHas(restore(), { status: 'failed', error: { variant: 'restored' } });
  await gate.open();
});
