import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { assertHas, range } from '../support/basics.js';

export function testReads(cluster, start) {
  test('a cluster is summarized as the original does, with no PostgreSQL started', async (context) => {
    const space = await cluster.namespace({ db: { patroni: { dynamicConfiguration: { postgresql: { parameters: { work_mem: '8MB' } } } } } });
    const agent = start(context, space);
    const named = { name: 'db', namespace: space.name };
    const summary = { ...named, state: 'unknown', postgres: { size: 3 }, pgbouncer: { replicas: 2 }, postgresVersion: 17, crVersion: '3.1.0', paused: false, standby: false };
    assert.equal(JSON.stringify(await agent.call('get_cluster', { stray: 1 })), JSON.stringify(summary));
    assert.deepEqual(await agent.call('get_cluster_status'), { ...named, status: {} });
    assert.deepEqual(await agent.call('get_pgbouncer_config'), { ...named, replicas: 2, exposeSuperusers: false, config: {} });
    assert.deepEqual(await agent.call('get_pg_parameters'), { ...named, parameters: { work_mem: '8MB' } });

    const status = { state: 'ready', host: 'db.example', postgres: { ready: 3, size: 3 }, pgbouncer: { ready: 1, size: 2 } };
    await space.patch('Cluster', 'db', { status });
    assert.deepEqual(await agent.call('list_clusters'), [{ ...summary, ...status, pgbouncer: { replicas: 2, ready: 1 }, protected: false }]);
    assert.deepEqual((await agent.call('get_cluster_status')).status, status);
    assert.deepEqual(await agent.call('list_contexts'), [{ name: 'test', cluster: 'bed', current: true }, { name: 'other', cluster: 'bed', current: false }]);
    await agent.call('pause_cluster', { paused: true });
    assert.ok(!fs.readdirSync(start.home.folder).some((name) => name.startsWith('postgres')));
  });

  test('connection details follow the ports, the pooler and the users', async (context) => {
    const space = await cluster.namespace({
      db: { port: 6000, proxy: { pgBouncer: { port: 6432 } }, users: [{ name: 'app', databases: ['shop'] }, { name: 'ro', secretName: 'mine' }] },
      bare: { port: 6000, proxy: undefined },
      idle: { proxy: { pgBouncer: { replicas: 0, port: 6432 } } },
    });
    await space.patch('Cluster', 'idle', { status: { host: `idle-pgbouncer.${space.name}.svc` } });
    const agent = start(context, space);
    assertHas(await agent.call('get_connection_info'), { host: `db-pgbouncer.${space.name}.svc`, port: 6432,
      users: [{ name: 'app', databases: ['shop'], secretName: 'db-pguser-app' }, { name: 'ro', secretName: 'mine' }] });
    for (const [name, port] of [['bare', 6000], ['idle', 5432]]) {
      const info = await agent.call('get_connection_info', { name });
      assertHas(info, { host: `${name}-primary.${space.name}.svc`, port, users: [{ name, databases: [name], secretName: `${name}-pguser-${name}` }] });
      assert.deepEqual(Object.keys(info.services), ['primary', 'replicas']);
    }
  });

  test('lists come in pages, which allowlists do not leave short', async (context) => {
    const names = range(12, 10).map((n) => `c${n}`);
    const space = await cluster.namespace(Object.fromEntries(names.map((name) => [name, {}])));
    const allowed = names.filter((_, i) => i % 2);
    const agent = start(context, undefined, { PERCONA_CLUSTER_ALLOWLIST: allowed.join(' , '), PERCONA_NAMESPACE_ALLOWLIST: space.name });
    const first = await agent.peer.attempt('list_clusters', { limit: 4 });
    const { items, next_cursor: cursor } = first.structuredContent;
    assert.deepEqual(JSON.parse(first.content[0].text), items);
    assert.ok(first.content[1].text.endsWith(cursor));
    await space.remove('Cluster', 'c21');
    const last = await agent.peer.attempt('list_clusters', { cursor });
    assert.deepEqual([[...items, ...last.structuredContent.items].map(({ name }) => name), last.structuredContent.next_cursor, last.content.length], [allowed, undefined, 1]);
    await agent.refused('list_backups', { namespace: space.name, cursor }, /^MCP error -32602: .*cursor/);
    await agent.refused('list_clusters', { limit: 501 }, /^MCP error -32602: .*limit/);
    const { next_cursor: second } = (await agent.peer.attempt('list_contexts', { limit: 1 })).structuredContent;
    assert.deepEqual((await agent.call('list_contexts', { cursor: second })).map(({ name }) => name), ['other']);
  });

  test('a name that is not found gets near ones, and no name leads out of the API group', async (context) => {
    const space = await cluster.namespace({ 'orders-db': {}, 'orders-dr': {}, billing: {} });
    const agent = start(context, space);
    await agent.refused('get_cluster', { name: 'ordres-db' }, /^Kubernetes API error \(404\): .*not found\. Did you mean orders-db, orders-dr\?/);
    await agent.refused('scale_cluster', { name: 'Bill', pgReplicas: 1 }, /Did you mean billing\?/);
    for (const name of ['..', 'billing/status', '../../../../../../api/v1/secrets', 'billing?watch=1', 'zzzzzz']) await agent.refused('get_cluster', { name }, /\(404\).*list_clusters/);
    await agent.refused('get_cluster', { namespace: 'a/b' }, /^MCP error -32602: namespace/);
    await start(context).refused('list_backups', {}, /PERCONA_NAMESPACE/);
    await start(context, space, { PERCONA_CLUSTER_ALLOWLIST: 'orders-dx,orders-dr' }).refused('get_cluster', { name: 'orders-dx' }, /Did you mean orders-dr\?/);
  });
}
