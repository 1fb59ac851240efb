import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { test } from 'node:test';
import { freePort, makeFolder, root } from '../support/basics.js';
import { makeCertificate } from '../support/certificate.js';
import { writeFile } from './kubernetes.js';

export function testConnecting(cluster, start) {
  /** One Howdah, whose kubeconfig `use` rewrites. */
  async function prepare(context, env) {
    const [space, folder] = [await cluster.namespace(), makeFolder()];
    const agent = start(context, space, { KUBECONFIG: path.join(folder, 'config'), ...env });
    const put = (name, content) => writeFile(name, content, folder);
    const use = (parts) => put('config', typeof parts === 'string' ? parts : cluster.kubeconfig(parts));
    const works = async () => assert.equal((await agent.call('get_cluster')).name, 'db');
    const before = await space.fingerprint();
    const fails = async (expected) => {
      await agent.refused('pause_cluster', { paused: true }, expected);
      assert.deepEqual(await space.fingerprint(), before);
    };
    return { space, folder, agent, put, use, works, fails };
  }

  test('YAML files are merged, the first wins, and paths are relative to their own file', async (context) => {
    const space = await cluster.namespace();
    const first = writeFile('first', `\uFEFF# mine\r\ncurrent-context: no\r\ncommon: &common {cluster: bed}\r\ncontexts:\r\n- name: no\r\n  context:\r\n    <<: *common\r\n    user: 123\r\nusers: null\r\n`);
    const second = writeFile('second', `current-context: x\ncontexts: [{name: 'no', context: {cluster: x}}]
clusters:\n- cluster:\n    server: ${cluster.server}/\n    certificate-authority: keys/ca.pem\n  name: bed\nusers:\n- name: "123"\n  user:\n    tokenFile: keys/token\n`);
    writeFile('keys/ca.pem', cluster.authority.cert, path.dirname(second));
    const token = writeFile('keys/token', 'master-token\n', path.dirname(second));
    const agent = start(context, space, { KUBECONFIG: `${first}::${first}.absent:${second}` });
    assert.deepEqual(await agent.call('list_contexts'), [{ name: 'no', cluster: 'bed', current: true }]);
    await agent.call('get_cluster');
    fs.writeFileSync(token, 'expired');
    await agent.refused('get_cluster', {}, /^Kubernetes API error \(401\): Unauthorized\. .*log in again/);
  });

  test('a client certificate works from files or inline', async (context) => {
    const { use, works, fails } = await prepare(context);
    const { cert, key, certificateFile, keyFile } = cluster.client;
    for (const user of [{ 'client-certificate': certificateFile, 'client-key': keyFile }, { 'client-certificate-data': cert.toString('base64'), 'client-key-data': key.toString('base64') }]) {
      use({ user });
      await works();
    }
    use({ user: { 'client-certificate': certificateFile, 'client-key': cluster.authority.keyFile } });
    await fails(/client-key/);
  });

  test("an exec plugin's answer is kept until it expires or is refused", async (context) => {
    const { folder, put, use, works, fails } = await prepare(context);
    put('bin/login', '#!/bin/sh\ncd "$1"; echo "$REGION $KUBERNETES_EXEC_INFO" >> runs; cat answer; [ ! -f next ] || mv next answer');
    const runs = () => fs.readFileSync(path.join(folder, 'runs'), 'utf8').trim().split('\n');
    const exec = (value) => ({ user: { exec: { apiVersion: 'client.authentication.k8s.io/v1', command: './bin/login', args: [folder], env: [{ name: 'REGION', value }] } } });
    const { cert, key } = cluster.client;
    for (const [region, status, count] of [
      ['a', { token: 'master-token', expirationTimestamp: '2999-01-01T00:00:00Z' }, 1],
      ['b', { token: 'master-token', expirationTimestamp: '2001-01-01T00:00:00Z' }, 3],
      ['c', { clientCertificateData: String(cert), clientKeyData: String(key) }, 4],
      ['d', { token: 'revoked' }, 6],
    ]) {
      use(exec(region));
      put('answer', { kind: 'ExecCredential', status });
      if (region === 'd') put('next', { status: { token: 'master-token' } });
      await works();
      await works();
      assert.equal(runs().length, count);
    }
    assert.match(runs()[0], /^a \{.*"interactive":false.*ExecCredential/);
    put('bin/login', '#!/bin/sh\necho master-token; echo "session expired" >&2; exit 1');
    use(exec('e'));
    await fails(/exec plugin gave no credential: session expired/);
  });

  test("in a pod the service account serves, and the manual's rights are enough", async (context) => {
    const [space, folder] = [await cluster.namespace(), makeFolder()];
    const manual = fs.readFileSync(path.join(root, 'data/docs/clusters.md'), 'utf8');
    const rules = [...manual.matchAll(/^\| `(perconapg\w+)` \| (.*) \|$/gm)].map(([, plural, verbs]) => ({ apiGroups: ['pgv2.percona.com'], resources: [plural], verbs: verbs.split(', ') }));
    const [core, rbac] = ['/api/v1', '/apis/rbac.authorization.k8s.io/v1'].map((group) => `${group}/namespaces/${space.name}`);
    const metadata = { name: 'howdah' };
    await cluster.send('POST', `${core}/serviceaccounts`, { metadata });
    await cluster.send('POST', `${rbac}/roles`, { metadata, rules });
    await cluster.send('POST', `${rbac}/rolebindings`, { metadata, roleRef: { kind: 'Role', ...metadata }, subjects: [{ kind: 'ServiceAccount', ...metadata }] });
    writeFile('token', (await cluster.send('POST', `${core}/serviceaccounts/howdah/token`, { spec: {} })).status.token, folder);
    writeFile('ca.crt', cluster.authority.cert, folder);
    const pod = { KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: String(cluster.port), PERCONA_SERVICE_ACCOUNT_FOLDER: folder };
    assert.equal((await start(context, space, { ...pod, KUBECONFIG: '' }).call('list_contexts'))[0].name, 'inClusterContext');
    const agent = start(context, space, { ...pod, PERCONA_IN_CLUSTER: 'true' });
    assert.equal((await agent.call('get_cluster_status')).warnings, undefined);
    await agent.call('delete_backup', { name: (await agent.call('create_backup')).backup });
    await agent.call('scale_cluster', { pgReplicas: 1 });
    for (const tool of ['restore_cluster', 'delete_cluster']) await agent.call(tool, { confirm: 'db' });
    await agent.refused('list_clusters', { namespace: 'default' }, /^Kubernetes API error \(403\): .*serviceaccount/);
  });

  test('TLS is verified, against the name that the kubeconfig gives', async (context) => {
    const { use, works, fails } = await prepare(context);
    for (const wrong of [{ 'certificate-authority-data': makeCertificate().cert.toString('base64') }, { 'certificate-authority-data': null }, { 'tls-server-name': 'wrong.invalid' }]) {
      use({ cluster: wrong });
      await fails(/certificate/);
    }
    for (const right of [{ 'tls-server-name': 'localhost' }, { 'certificate-authority-data': null, 'insecure-skip-tls-verify': true }]) {
      use({ cluster: right });
      await works();
    }
  });

  test('a broken kubeconfig, a refusal and an API that is down each say so, and change nothing', async (context) => {
    const { agent, use, fails } = await prepare(context);
    assert.equal((await agent.peer.names()).length, 20);
    await fails(/No kubeconfig that KUBECONFIG names/);
    for (const [config, expected] of [
      ['users:\n- name: a\n  user: {token: master-token', /config cannot be used: line \d/],
      ['just words', /no kubeconfig/],
      ['', /no current-context/],
      ['contexts: {a: b}', /contexts must be a list/],
      ['a: &a [*a]', /too large or too deep/],
      ['current-context: x', /contexts do not include 'x'/],
      [{ cluster: { server: 'file:///etc/hostname' } }, /server is no URL/],
      [{ cluster: { 'certificate-authority-data': 'nonsense' } }, /not PEM/],
      [{ user: { tokenFile: 'absent' } }, /tokenFile.*No such file/],
      [{ user: { token: 'master-token\r\nX: y' } }, /characters/],
      [{ user: { exec: { command: 'no-such-login' } } }, /exec plugin.*no-such-login/],
      [{ user: { token: 'guest-token' } }, /^Kubernetes API error \(403\): .*"guest" cannot get.*administrator/],
      [{ user: { token: 'master-token', as: 'guest' } }, /\(403\): .*"guest"/],
      [{ cluster: { server: `https://127.0.0.1:${await freePort()}` } }, /^Cannot reach the Kubernetes API at 127\.0\.0\.1:\d+/],
    ]) {
      use(config);
      await fails(expected);
    }
    await start(context, undefined, { KUBECONFIG: '' }).refused('list_clusters', {}, /no kubeconfig/);
  });

  test("a rival's edit is kept, an endless conflict is an error, and a lost answer is not sent again", async (context) => {
    const { space, agent, use } = await prepare(context);
    let [rivals, edits, hangsUp] = [1, 0, false];
    const relay = http.createServer(async (request, response) => {
      const body = Buffer.concat(await request.toArray()).toString();
      assert.equal(request.headers.authorization, undefined);
      if (request.method === 'PATCH' && rivals-- > 0) {
        const { instances } = (await space.get()).spec;
        await space.patch('Cluster', 'db', { spec: { instances: [instances[0], { ...instances[1], replicas: 2 + (edits++ % 2) }] } });
      }
      const { status, text } = await cluster.attempt(request.method, request.url, body);
      if (hangsUp && request.method === 'POST') request.socket.destroy();
      else response.writeHead(status).end(text);
    }).listen(0, '127.0.0.1');
    await once(relay, 'listening');
    context.after(() => relay.close());
    use({ cluster: { server: `http://127.0.0.1:${relay.address().port}` } });
    const replicas = async () => (await space.get()).spec.instances.map((set) => set.replicas);

    await agent.call('scale_cluster', { pgReplicas: 7 });
    assert.deepEqual(await replicas(), [7, 2]);
    rivals = Infinity;
    await agent.refused('scale_cluster', { pgReplicas: 9 }, /^Kubernetes API error \(409\).*nothing was changed/);
    assert.equal((await replicas())[0], 7);
    hangsUp = true;
    await agent.refused('create_backup', {}, /may have made the change/);
    assert.equal((await space.list('Backup')).length, 1);
  });
}
