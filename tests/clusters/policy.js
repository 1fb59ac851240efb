import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertHas, until } from '../support/basics.js';
import { UPGRADE } from './changes.js';
import { makeHome, starter } from './kubernetes.js';

const WRITES = Object.entries({
  scale_cluster: { pgReplicas: 1 },
  set_pgbouncer_config: { poolMode: 'session' },
  set_pg_parameters: { parameters: { jit: false } },
  pause_cluster: { paused: true },
  toggle_builtin_extension: { extension: 'pgvector', enabled: true },
  create_backup: {},
  restore_cluster: { confirm: 'db' },
  promote_standby: { confirm: 'db' },
  upgrade_cluster: { ...UPGRADE, confirm: 'db' },
  delete_backup: { name: 'nightly' },
  delete_cluster: { confirm: 'db' },
});

export function testPolicy(cluster, start) {
  async function furnish() {
    const space = await cluster.namespace({ db: { standby: { enabled: true, repoName: 'repo1' } } });
    await space.add('Backup', { name: 'nightly' }, { pgCluster: 'db', repoName: 'repo1' });
    return [space, await space.fingerprint()];
  }

  test('the mode decides what is listed, and is read-only by default', async (context) => {
    for (const [mode, count] of [['', 9], ['Read-Write', 15], ['admin', 20]]) {
      const agent = start(context, undefined, { PERCONA_MODE: mode });
      const tools = await agent.peer.tools();
      assert.equal(tools.length, count);
      assert.ok(tools.every(({ outputSchema, inputSchema, annotations }) => outputSchema && annotations.openWorldHint && !inputSchema.properties.confirmation));
      assert.deepEqual(['readOnlyHint', 'destructiveHint'].map((hint) => tools.filter(({ annotations }) => annotations[hint]).length), [9, count === 20 ? 5 : 0]);
      if (count < 20) await agent.refused('delete_cluster', { confirm: 'db' }, /^MCP error -32602:.*PERCONA_MODE=admin/);
    }
    assert.match(start.home.complaint(['stdio'], { env: { PERCONA_MODE: 'write' }, input: '' }), /PERCONA_MODE/);
    assert.match(makeHome('[clusters]\nrequire_confirmation=ture').complaint(['stdio'], { input: '' }), /require_confirmation must be true or false/);
    assert.match(makeHome('[clusters]\nprotected=db').complaint(['stdio'], { input: '' }), /no key protected/);
  });

  test('each guard stops every write, names its variable and leaves an audit line', async (context) => {
    const [space, before] = await furnish();
    for (const variable of ['CONTEXT_ALLOWLIST', 'NAMESPACE_ALLOWLIST', 'CLUSTER_ALLOWLIST', 'PROTECTED_CLUSTERS']) {
      const agent = start(context, space, { [`PERCONA_${variable}`]: variable === 'PROTECTED_CLUSTERS' ? 'x, db' : 'other' });
      for (const [tool, args] of WRITES) await agent.refused(tool, args, new RegExp(`^Policy denied: .*PERCONA_${variable}`));
      await until('each is audited', () => agent.audit.length === WRITES.length);
      assert.deepEqual(agent.audit.map(({ decision, destructive }) => [decision, destructive]), WRITES.map(([tool]) => ['DENY', tool.startsWith('delete')]));
      assert.equal((await agent.peer.attempt('get_cluster', { name: 'db' })).isError, variable === 'PROTECTED_CLUSTERS' ? undefined : true);
    }
    const wary = start(context, space, { PERCONA_ALLOW_RESTORE: '', PERCONA_ALLOW_UPGRADE: 'y', PERCONA_ALLOW_DELETE: 'false' });
    const trusting = start(context, space);
    for (const [tool, args] of WRITES.slice(6)) {
      if (tool !== 'promote_standby') await wary.refused(tool, { ...args, confirm: 'no' }, new RegExp(`^Policy denied: .*PERCONA_ALLOW_${tool.split('_')[0].toUpperCase()}=true`));
      if (args.confirm) await trusting.refused(tool, { ...args, confirm: 'DB' }, /^Policy denied: .*confirm="db"/);
    }
    assert.deepEqual(await space.fingerprint(), before);
  });

  test('a dry run is put to the API server, and changes nothing', async (context) => {
    const [space, before] = await furnish();
    const agent = start(context, space, { PERCONA_DRY_RUN: 'true', PERCONA_REQUIRE_CONFIRMATION: 'no' });
    for (const [tool, args] of WRITES) assert.match(await agent.call(tool, { ...args, confirm: undefined }), /^\[dry-run\] Would /);
    await until('each is audited', () => agent.audit.length === WRITES.length);
    const { ts, ...line } = agent.audit.at(-1);
    assert.deepEqual(line, { audit: 'percona-pg-mcp', decision: 'DRY_RUN', tool: 'delete_cluster', capability: 'admin', context: 'test', namespace: space.name, cluster: 'db', destructive: true });
    assert.equal(new Date(ts).toISOString(), ts);
    await agent.refused('pause_cluster', { name: 'gone', paused: true }, /\(404\)/);
    assert.deepEqual(await space.fingerprint(), before);
  });

  test('howdah.conf has the same settings, and the variables override it', async (context) => {
    const space = await cluster.namespace({ db: {}, free: {} });
    const home = makeHome(`[clusters]\nmode=read-write\nnamespace=${space.name}\nprotected_clusters=x;db\ncontext=other\ncontext_allowlist=other\naudit_log=off`);
    const agent = starter(cluster, home)(context, undefined, { PERCONA_MODE: '' });
    assert.deepEqual(await agent.call('list_contexts'), [{ name: 'other', cluster: 'bed', current: true }]);
    await agent.refused('pause_cluster', { paused: true }, /protected/);
    assertHas(await agent.call('pause_cluster', { name: 'free', paused: true }), { namespace: space.name });
    assert.deepEqual([(await agent.peer.names()).length, agent.audit], [15, []]);
    assert.equal((await starter(cluster, home)(context).peer.names()).length, 20);
  });
}
