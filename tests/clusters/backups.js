import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { test } from 'node:test';
import { assertHas, sleep, until } from '../support/basics.js';
import { account, findOlderBindir, Postgres } from '../support/postgres.js';
import { SPEC } from './kubernetes.js';

/** A server that archives its WAL, and a way to run pgBackRest as the operator does: through a shell. */
async function startArchiving() {
  const postgres = await Postgres.create({ bindir: findOlderBindir() });
  const { folder, port } = postgres;
  const command = `pgbackrest --stanza=db --no-config --log-level-file=off --repo1-path=${folder}/repo --pg1-path=${folder}/data`;
  const pgbackrest = (action, options = []) => {
    const own = action === 'restore' ? `--delta --spool-path=${folder}/spool --recovery-option=recovery_target_action=promote --recovery-option="restore_command=${command} archive-get %f %p"`
      : `--pg1-port=${port} --pg1-socket-path=${folder} --pg1-user=postgres ${action === 'backup' ? '--start-fast --compress-type=none' : ''}`;
    const { status, stdout, stderr } = spawnSync('bash', ['-c', `${command} --lock-path=${folder}/lock ${own} ${action} ${options.join(' ')}`], { cwd: folder, encoding: 'utf8', ...account });
    assert.equal(status, 0, stdout + stderr);
  };
  postgres.configure(`unix_socket_directories='${folder}'\narchive_mode=on\narchive_command='${command} --lock-path=${path.join(folder, 'lock')} archive-push %p'`);
  postgres.write('pg_hba.conf', 'local all all trust\nhost all postgres 127.0.0.1/32 trust\n');
  postgres.restart();
  pgbackrest('stanza-create');
  return { postgres, pgbackrest };
}

export function testBackups(cluster, start) {
  test('pgBackRest takes every option, and a restore ends where it was meant to', async (context) => {
    const space = await cluster.namespace();
    const agent = start(context, space);
    const { postgres, pgbackrest } = await startArchiving();
    await postgres.sql('CREATE TABLE t AS SELECT 1 AS n');
    for (const type of [undefined, 'differential', 'incremental']) {
      const made = await agent.call('create_backup', { type });
      assert.deepEqual(made, { created: true, backup: made.backup, cluster: 'db', repoName: 'repo1', type: type ?? 'full', namespace: space.name });
      pgbackrest('backup', (await space.get('Backup', made.backup)).spec.options);
    }
    await sleep(1100);
    await postgres.sql('INSERT INTO t VALUES (2)');
    const [{ between }] = await postgres.sql(`SELECT to_char(now() AT TIME ZONE INTERVAL '05:30', 'YYYY-MM-DD"T"HH24:MI:SS.US+05:30') AS between`);
    const [{ file }] = await postgres.sql('INSERT INTO t VALUES (3); COMMIT; SELECT pg_walfile_name(pg_switch_wal()) AS file');
    await until('it is archived', async () => (await postgres.sql('SELECT last_archived_wal FROM pg_stat_archiver'))[0].last_archived_wal >= file);

    for (const [args, last] of [[{}, 3], [{ type: 'time', target: between }, 2], [{ type: 'immediate' }, 1]]) {
      const { restore, options, warnings } = await agent.call('restore_cluster', { ...args, confirm: 'db' });
      assert.deepEqual((await space.get('Restore', restore)).spec, { pgCluster: 'db', repoName: 'repo1', options });
      assert.equal(warnings?.length, args.type === 'immediate' ? 1 : undefined);
      postgres.stop('immediate');
      pgbackrest('restore', [...options, '--archive-mode=off']);
      postgres.start();
      await until('recovery has ended', async () => !(await postgres.sql('SELECT pg_is_in_recovery() AS busy').catch(() => [{ busy: true }]))[0].busy);
      assert.deepEqual(await postgres.sql('SELECT max(n) FROM t'), [{ max: last }]);
      await space.patch('Restore', restore, { status: { state: 'Succeeded' } });
    }
    postgres.stop('immediate');
  });

  test('a target is a past moment with its offset, and nothing else', async (context) => {
    const space = await cluster.namespace();
    const agent = start(context, space, { PERCONA_DRY_RUN: 'on' });
    for (const target of ['2026-05-01T12:30:00Z', '2026-05-01 14:30:00+02', '2026-05-01 07:00:00 -0530', '2026-05-01T12:30:00.000Z']) {
      assert.ok((await agent.call('restore_cluster', { type: 'time', target, confirm: 'db' })).includes(JSON.stringify('--target="2026-05-01 12:30:00+00"')), target);
    }
    for (const target of [undefined, 'yesterday', '2026-05-01 12:30:00', '2026-02-30 00:00:00Z', '2026-05-01 12:30:00+00"; id "', '2026-05-01 12:30:00Z\n$(id)', '9999-01-01 00:00:00Z']) {
      await agent.refused('restore_cluster', { type: 'time', target, confirm: 'db' }, /target/i);
    }
    await agent.refused('restore_cluster', { target: '2026-05-01T12:30:00Z', confirm: 'db' }, /only for type time/);
  });

  test('what would wait without end is refused', async (context) => {
    const space = await cluster.namespace({ db: {}, paused: { pause: true }, without: { backups: { ...SPEC.backups, enabled: false } }, busy: {} });
    await space.add('Restore', { name: 'earlier' }, { pgCluster: 'busy', repoName: 'repo1' });
    const [agent, before] = [start(context, space), await space.fingerprint()];
    for (const tool of ['create_backup', 'restore_cluster']) {
      for (const [name, expected, repoName] of [['gone', /\(404\)/], ['db', /it has repo1/, 'repo2'], ['paused', /is paused/], ['without', /disabled/], ['busy', /earlier.*unfinished/]]) {
        await agent.refused(tool, { name, confirm: name, repoName }, expected);
      }
    }
    assert.deepEqual(await space.fingerprint(), before);
    await space.patch('Restore', 'earlier', { status: { state: 'Failed' } });
    await agent.call('create_backup', { name: 'busy' });
    assert.deepEqual(await agent.call('list_restores'), [{ name: 'earlier', cluster: 'busy', repo: 'repo1', state: 'Failed' }]);
  });

  test("a backup shows why it failed, and falls under its cluster's policy", async (context) => {
    const space = await cluster.namespace({});
    for (const name of ['db', 'kept', 'hidden']) {
      await space.add('Backup', { name: `of-${name}` }, { pgCluster: name, repoName: 'repo1', options: ['--type=full'] });
      await space.add('Restore', { name: `of-${name}` }, { pgCluster: name, repoName: 'repo1' });
    }
    const status = { state: 'Failed', error: 'no room', backupType: 'full', backupName: '20260101F', latestRestorableTime: '2026-01-01T00:00:00Z' };
    await space.patch('Backup', 'of-db', { status });
    const agent = start(context, space, { PERCONA_CLUSTER_ALLOWLIST: 'db,kept', PERCONA_PROTECTED_CLUSTERS: 'kept' });
    assert.deepEqual((await agent.call('list_backups'))[0], { name: 'of-db', cluster: 'db', repo: 'repo1', type: ['--type=full'], ...status });
    for (const tool of ['list_backups', 'list_restores']) assert.deepEqual((await agent.call(tool)).map(({ name }) => name), ['of-db', 'of-kept']);
    await agent.refused('delete_backup', { name: 'of-kept' }, /^Policy denied:.*PERCONA_PROTECTED_CLUSTERS/);
    await agent.refused('delete_backup', { name: 'of-hidden' }, /^Policy denied:.*PERCONA_CLUSTER_ALLOWLIST/);
    const deleted = await agent.call('delete_backup', { name: 'of-db' });
    assertHas(deleted, { deleted: true, backup: 'of-db' });
    assert.match(deleted.remains[0], /files/);
    assert.equal((await space.list('Backup')).length, 2);
  });
}
