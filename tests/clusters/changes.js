import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertHas, until } from '../support/basics.js';
import { SPEC } from './kubernetes.js';

export const UPGRADE = { fromPostgresVersion: 17, toPostgresVersion: 18, toPostgresImage: 'pg:18', toPgBouncerImage: 'bouncer:1', toPgBackRestImage: 'backrest:2' };

export function testChanges(cluster, start) {
  test('scaling changes one set, and calls at once lose nothing', async (context) => {
    const space = await cluster.namespace();
    const agent = start(context, space);
    const [scaled] = await Promise.all([{ pgReplicas: 5, pgbouncerReplicas: 0 }, { pgReplicas: 4, instanceName: 'second' }].map((args) => agent.call('scale_cluster', args)));
    assert.deepEqual(scaled, { scaled: true, name: 'db', namespace: space.name, pgReplicas: 5, pgbouncerReplicas: 0 });
    assertHas((await space.get()).spec, { instances: [{ ...SPEC.instances[0], replicas: 5 }, { ...SPEC.instances[1], replicas: 4 }], proxy: { pgBouncer: { replicas: 0 } } });
    assert.match(await agent.call('scale_cluster'), /^Nothing to do:/);
    await agent.refused('scale_cluster', { pgReplicas: 1, instanceName: 'third' }, /'first', 'second'/);
    await agent.refused('scale_cluster', { pgReplicas: 10 }, /^MCP error -32602:/);
    for (const paused of [true, false]) {
      assert.deepEqual(await agent.call('pause_cluster', { paused }), { name: 'db', namespace: space.name, paused });
      assert.equal((await space.get()).spec.pause, paused);
    }
  });

  test('pool settings are stored as strings, checked, and removed by null', async (context) => {
    const space = await cluster.namespace({ db: {}, bare: { proxy: undefined } });
    const agent = start(context, space);
    const { global } = await agent.call('set_pgbouncer_config', { poolMode: 'transaction', settings: { pool_mode: 'session', default_pool_size: 25, query_timeout: 0.5 } });
    assert.deepEqual(global, { default_pool_size: '25', query_timeout: '0.5', pool_mode: 'transaction' });
    await agent.call('set_pgbouncer_config', { settings: { query_timeout: null } });
    const before = await space.fingerprint();
    for (const settings of [{ pool_mode: 'bogus' }, { POOL_MODE: 1 }, { max_client_conn: 'many' }, { a: 'x\nauth_type = any' }, { 'a=b': 1 }, { a: [] }]) {
      await agent.refused('set_pgbouncer_config', { settings }, /PgBouncer would not start|-32602/);
    }
    await agent.refused('set_pgbouncer_config', { name: 'bare', poolMode: 'session' }, /no PgBouncer/);
    assert.match(await agent.call('set_pgbouncer_config', { settings: {} }), /^Nothing to do:/);
    assert.deepEqual([(await space.get()).spec.proxy.pgBouncer.config.global, await space.fingerprint()], [{ default_pool_size: '25', pool_mode: 'transaction' }, before]);
  });

  test("parameters go through Patroni, but for the operator's own", async (context) => {
    const space = await cluster.namespace({ db: { patroni: { dynamicConfiguration: { postgresql: { parameters: { ssl: 'off', work_mem: '8MB' } } } } } });
    const agent = start(context, space);
    const parameters = { max_connections: 200, jit: false, wal_level: 'logical', 'pgaudit.log': 'ddl' };
    assertHas(await agent.call('set_pg_parameters', { parameters: { ...parameters, ssl: null } }), { updated: true, parameters: { ssl: null } });
    for (const bad of [{ wal_level: 'minimal' }, { WAL_LEVEL: 1 }, { Archive_Command: 'true' }, { ssl_ca_file: 'x' }, { unix_socket_directories: '/' }]) {
      await agent.refused('set_pg_parameters', { parameters: { work_mem: '1MB', ...bad } }, /operator/);
    }
    assert.deepEqual((await space.get()).spec.patroni.dynamicConfiguration.postgresql.parameters, { ...parameters, work_mem: '8MB' });
  });

  test('an upgrade has its image, starts from the right version and shows its conditions', async (context) => {
    const space = await cluster.namespace();
    const agent = start(context, space, { PERCONA_UPGRADE_IMAGE: 'upgrade:configured' });
    const args = { ...UPGRADE, confirm: 'db' };
    await agent.refused('upgrade_cluster', { ...args, fromPostgresVersion: 16 }, /has PostgreSQL 17/);
    await agent.refused('upgrade_cluster', { ...args, toPostgresVersion: 17 }, /later than 17/);
    const made = [await agent.call('upgrade_cluster', args), await agent.call('upgrade_cluster', { ...args, image: 'upgrade:given' }), await start(context, space).call('upgrade_cluster', args)];
    const specs = await Promise.all(made.map(async ({ upgrade }) => (await space.get('Upgrade', upgrade)).spec));
    assert.deepEqual(specs[0], { ...UPGRADE, postgresClusterName: 'db', image: 'upgrade:configured' });
    assert.match(`${specs[1].image} ${specs[2].image} ${made[0].upgrade}`, /^upgrade:given percona\/\S+upgrade:\S+ db-upgrade-/);

    const conditions = [{ type: 'Succeeded', status: 'False', reason: 'PGUpgradeFailed', message: 'no room', lastTransitionTime: '2026-01-01T00:00:00Z' }];
    await space.patch('Upgrade', made[0].upgrade, { status: { conditions } });
    assert.deepEqual((await agent.call('get_cluster_status')).upgrades.find(({ name }) => name === made[0].upgrade).conditions, conditions);
  });

  test('only a standby is promoted', async (context) => {
    const space = await cluster.namespace({ db: { standby: { enabled: true, repoName: 'repo1' } } });
    const agent = start(context, space);
    assert.deepEqual(await agent.call('promote_standby', { confirm: 'db' }), { promoted: true, name: 'db', namespace: space.name });
    assert.deepEqual((await space.get()).spec.standby, { enabled: false, repoName: 'repo1' });
    await agent.refused('promote_standby', { confirm: 'db' }, /not a standby/);
  });

  test('a deletion says what holds it, and what remains', async (context) => {
    const space = await cluster.namespace({ db: {}, held: {} });
    await space.patch('Cluster', 'held', { metadata: { finalizers: ['percona.com/delete-pvc'] } });
    const agent = start(context, space);
    assert.deepEqual(await agent.call('delete_cluster', { confirm: 'db' }), { deleted: true, cluster: 'db', namespace: space.name, remains: ['its data volumes', 'its backups', 'its TLS Secrets'] });
    const held = await agent.call('delete_cluster', { name: 'held', confirm: 'held' });
    const [{ metadata }, ...others] = await space.list('Cluster');
    assertHas(held, { deleted: false, deletionTimestamp: metadata.deletionTimestamp, finalizers: ['percona.com/delete-pvc'], remains: ['its TLS Secrets'] });
    assert.deepEqual(others, []);
    await agent.refused('create_backup', { name: 'held' }, /being deleted/);
  });

  test('a deletion tells what the finalizers really delete', async (context) => {
    const [volume] = SPEC.backups.pgbackrest.repos;
    const bucket = { name: 'repo2', s3: { bucket: 'b', endpoint: 'e', region: 'r' } };
    const stored = (...repos) => ({ backups: { pgbackrest: { repos } } });
    const [data, users, tls] = ['its data volumes', "its users' Secrets with their passwords", 'its TLS Secrets'];
    const [onVolume, inBucket] = ['its backups in repo1 (on a volume)', 'its backups in repo2 (in object storage)'];
    const snapshots = { backups: { ...SPEC.backups, volumeSnapshots: { className: 'fast' } } };
    const cases = [
      [['delete-pvc'], {}, [data, users, onVolume], [tls], /No copy of its data will be left/],
      [['delete-pvc'], stored(volume, bucket), [data, users, onVolume], [inBucket, tls], /^(?!.*No copy)/],
      [['delete-pvc'], stored(bucket), [data, users], ['its backups', tls], /^(?!.*No copy)/],
      [['delete-pvc'], snapshots, [data, users, onVolume], ['its volume snapshots', tls], /^(?!.*No copy)/],
      [['delete-backups'], { ...snapshots, pause: true }, [onVolume, 'its volume snapshots'], [data, tls], /will not finish/],
      [['delete-backups'], { ...stored(bucket), standby: { enabled: true, repoName: 'repo2' } }, [inBucket], [data, tls], /the cluster that this one follows/],
      [['delete-ssl'], { secrets: { customTLSSecret: { name: 'own' } } }, [tls], [data, 'its backups', 'the TLS Secrets that spec.secrets names'], /delete-ssl/],
    ];
    const space = await cluster.namespace({});
    const agent = start(context, space);
    for (const [i, [finalizers, spec, removes, remains, warning]] of cases.entries()) {
      const name = `db${i}`;
      await space.add('Cluster', { name, finalizers: finalizers.map((word) => `percona.com/${word}`) }, { ...SPEC, ...spec });
      const result = await agent.call('delete_cluster', { name, confirm: name });
      assert.deepEqual([result.remains, result.removes], [remains, removes]);
      assert.match(result.warnings.join(' '), warning);
    }
  });

  test('the two collectors of statistics exclude each other, by their defaults too', async (context) => {
    const pmm = (querySource) => ({ pmm: { enabled: true, image: 'pmm:3', secret: 's', serverHost: 'pmm', querySource } });
    const space = await cluster.namespace({ db: { extensions: { builtin: { pgvector: false, pg_stat_monitor: true }, pg_stat_monitor: { enabled: false } } },
      old: { crVersion: '2.8.2' }, recent: { crVersion: '2.10.0' }, monitored: pmm('pgstatmonitor'), stated: pmm() });
    const agent = start(context, space);
    const turn = (name, extension, enabled = true) => ['toggle_builtin_extension', { name, extension, enabled }];
    for (const name of ['db', 'old', 'monitored']) await agent.refused(...turn(name, 'pg_stat_statements'), /Pg_stat_monitor is on/i);
    await agent.refused(...turn('stated', 'pg_stat_monitor'), /pg_stat_statements is on/i);
    await agent.call(...turn('recent', 'pg_stat_statements'));

    assert.match((await agent.call(...turn('db', 'pg_stat_monitor', false))).warnings[0], /DROP EXTENSION/);
    for (const extension of ['pg_stat_statements', 'pgvector', 'pg_cron']) await agent.call(...turn('db', extension));
    assert.deepEqual((await space.get()).spec.extensions, { builtin: {}, pg_stat_monitor: { enabled: false }, pg_stat_statements: { enabled: true }, pgvector: { enabled: true }, pg_cron: { enabled: true } });
    await agent.call(...turn('old', 'pgvector'));
    assert.equal((await space.get('Cluster', 'old')).spec.extensions.builtin.pgvector, true);
  });

  // Last of all, since it changes the definition.
  test('under older definitions the old form is written, and no field vanishes unseen', async (context) => {
    const space = await cluster.namespace();
    const properties = '/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties';
    await cluster.send('PATCH', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions/perconapgclusters.pgv2.percona.com',
      ['extensions/properties/pgvector', 'extensions/properties/pg_cron', 'pause'].map((field) => ({ op: 'remove', path: `${properties}/${field}` })), 'application/json-patch+json');
    await until('the definition is in force', async () => !(await space.patch('Cluster', 'db', { spec: { pause: true } })).spec.pause);
    const agent = start(context, space);
    await agent.call('toggle_builtin_extension', { extension: 'pgvector', enabled: true });
    assert.deepEqual((await space.get()).spec.extensions, { builtin: { pgvector: true } });
    await agent.refused('toggle_builtin_extension', { extension: 'pg_cron', enabled: true }, /Upgrade the operator/);
    await agent.refused('pause_cluster', { paused: true }, /^Kubernetes API error \(4\d\d\).*unknown field "spec.pause"/s);
  });
}
