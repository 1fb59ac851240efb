// A real API server with the operator's definitions, and no operator. Also Howdah as a client of it.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import https from 'node:https';
import os from 'node:os';
import path from 'node:path';
import { atExit, data, freePort, makeFolder, needsData, until } from '../support/basics.js';
import { makeCertificate, openssl } from '../support/certificate.js';
import { Home } from '../support/home.js';

const programs = process.env.HOWDAH_TEST_KUBERNETES ?? '';
export const needsKubernetes = fs.existsSync(path.join(programs, 'kube-apiserver')) ? needsData('percona') : { skip: 'there is no kube-apiserver' };
export const GROUP = '/apis/pgv2.percona.com/v2';
export const ADMIN = { PERCONA_MODE: 'admin', PERCONA_ALLOW_RESTORE: 'true', PERCONA_ALLOW_UPGRADE: 'YES', PERCONA_ALLOW_DELETE: '1' };

const volume = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
export const SPEC = {
  crVersion: '3.1.0',
  postgresVersion: 17,
  instances: [{ name: 'first', replicas: 2, dataVolumeClaimSpec: volume }, { name: 'second', dataVolumeClaimSpec: volume }],
  proxy: { pgBouncer: { replicas: 2 } },
  backups: { pgbackrest: { repos: [{ name: 'repo1', volume: { volumeClaimSpec: volume } }] } },
};

function launch(folder, name, flags) {
  const log = fs.openSync(path.join(folder, `${name}.log`), 'w');
  const child = spawn(path.join(programs, name), Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`), { stdio: ['ignore', log, log] });
  child.unref();
  atExit(() => child.kill('SIGKILL'));
}

export class Kubernetes {
  folder = makeFolder('kubernetes-');
  authority = makeCertificate('kubernetes');
  /** Its own authority for clients, and the one user that it vouches for. */
  client = makeCertificate('certified/O=system:masters');
  #namespaces = 0;

  static async start() {
    const cluster = new Kubernetes();
    const { folder, authority, client } = cluster;
    const [etcd, peers] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
    const signing = path.join(folder, 'signing.pem');
    cluster.port = await freePort();
    cluster.server = `https://127.0.0.1:${cluster.port}`;
    openssl('genrsa', '-out', signing, '2048');
    fs.writeFileSync(path.join(folder, 'tokens.csv'), 'master-token,master,1,system:masters\nguest-token,guest,2\n');
    launch(folder, 'etcd', { 'data-dir': path.join(folder, 'etcd'), 'listen-client-urls': etcd, 'advertise-client-urls': etcd,
      'listen-peer-urls': peers, 'initial-advertise-peer-urls': peers, 'initial-cluster': `default=${peers}` });
    launch(folder, 'kube-apiserver', { 'etcd-servers': etcd, 'secure-port': cluster.port, 'bind-address': '127.0.0.1', 'advertise-address': '127.0.0.1',
      'endpoint-reconciler-type': 'none', 'tls-cert-file': authority.certificateFile, 'tls-private-key-file': authority.keyFile,
      'service-account-key-file': signing, 'service-account-signing-key-file': signing, 'service-account-issuer': cluster.server,
      'service-cluster-ip-range': '10.0.0.0/24', 'authorization-mode': 'RBAC', 'token-auth-file': path.join(folder, 'tokens.csv'), 'client-ca-file': client.certificateFile });
    await until('the API server is ready', async () => (await cluster.attempt('GET', '/readyz').catch(() => ({}))).status === 200, 120);
    for (const text of fs.readFileSync(path.join(data, 'percona/crds.yaml'), 'utf8').split(/^---$/m).filter((part) => part.includes('kind:'))) {
      const plural = text.match(/^ {2}name: (\w+)\./m)[1];
      await cluster.send('PATCH', `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${plural}.pgv2.percona.com?fieldManager=test`, text, 'application/apply-patch+yaml');
      await until(`${plural} are served`, async () => (await cluster.attempt('GET', `${GROUP}/${plural}`)).status === 200, 120);
    }
    return cluster;
  }

  attempt(method, where, body, type = method === 'PATCH' ? 'application/merge-patch+json' : 'application/json') {
    const headers = { authorization: 'Bearer master-token', 'content-type': type };
    return new Promise((resolve, reject) => {
      const request = https.request(this.server + where, { method, headers, ca: this.authority.cert }, async (response) => {
        resolve({ status: response.statusCode, text: Buffer.concat(await response.toArray()).toString() });
      });
      request.on('error', reject).end(typeof body === 'object' ? JSON.stringify(body) : body);
    });
  }

  async send(...request) {
    const { status, text } = await this.attempt(...request);
    assert.ok(status < 300, text);
    return JSON.parse(text);
  }

  /** A kubeconfig, as JSON. */
  kubeconfig({ cluster, user = { token: 'master-token' } } = {}) {
    return {
      'current-context': 'test',
      contexts: ['test', 'other'].map((name) => ({ name, context: { cluster: 'bed', user: 'me', namespace: 'never-used' } })),
      clusters: [{ name: 'bed', cluster: { server: this.server, 'certificate-authority-data': this.authority.cert.toString('base64'), ...cluster } }],
      users: [{ name: 'me', user }],
    };
  }

  /** A new namespace with a cluster for each of `specs`, and shortcuts for its objects. */
  async namespace(specs = { db: {} }) {
    const name = `space-${++this.#namespaces}`;
    const at = (kind, rest = '') => `${GROUP}/namespaces/${name}/perconapg${kind.toLowerCase()}s${rest && '/'}${rest}`;
    const space = {
      name,
      add: (kind, metadata, spec) => this.send('POST', at(kind), { apiVersion: 'pgv2.percona.com/v2', kind: `PerconaPG${kind}`, metadata, spec }),
      get: (kind = 'Cluster', object = 'db') => this.send('GET', at(kind, object)),
      list: async (kind) => (await this.send('GET', at(kind))).items,
      patch: (kind, object, patch) => this.send('PATCH', at(kind, patch.status ? `${object}/status` : object), patch),
      remove: (kind, object) => this.send('DELETE', at(kind, object)),
      /** Changes with any write at all. */
      fingerprint: async () => (await Promise.all(['Cluster', 'Backup', 'Restore', 'Upgrade'].map(space.list))).flat().map(({ metadata }) => metadata.resourceVersion),
    };
    await this.send('POST', '/api/v1/namespaces', { metadata: { name } });
    for (const [cluster, spec] of Object.entries(specs)) await space.add('Cluster', { name: cluster }, { ...SPEC, ...spec });
    return space;
  }
}

export function writeFile(name, content, folder = makeFolder()) {
  const file = path.join(folder, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content), { mode: 0o700 });
  return file;
}

/** A home that can find no cluster but the one that a test gives it. */
export function makeHome(config = '') {
  const XDG_CACHE_HOME = process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), '.cache');
  const env = { HOME: makeFolder(), XDG_CACHE_HOME, KUBECONFIG: '', KUBECONFIG_PATH: '', KUBERNETES_SERVICE_HOST: '', PERCONA_SERVICE_ACCOUNT_FOLDER: makeFolder() };
  return new Home({ config: `[server]\nfeatures=clusters\n${config}`, env });
}

export class Agent {
  constructor(peer) {
    this.peer = peer;
  }

  async #text(name, args, isError) {
    const result = await this.peer.attempt(name, { name: 'db', ...args });
    assert.equal(result.isError ?? false, isError, result.content[0].text);
    return { ...result, text: result.content[0].text };
  }

  /** Returns what the text says, once that agrees with the structure. The cluster is `db` by default. */
  async call(name, args) {
    const { text, structuredContent } = await this.#text(name, args, false);
    assert.equal(text, structuredContent.message ? text : JSON.stringify(structuredContent.items ?? structuredContent, null, 2));
    return structuredContent.message ? text : JSON.parse(text);
  }

  async refused(name, args, expected) {
    const { text } = await this.#text(name, args, true);
    assert.match(text, expected);
    assert.doesNotMatch(text, /(master|guest)-token|BEGIN/);
    return text;
  }

  get audit() {
    return this.peer.running.log.split('\n').filter((line) => line.startsWith('{')).map((line) => JSON.parse(line));
  }
}

/** Returns a function that starts Howdah for a test, and stops it cleanly afterwards. */
export function starter(cluster, home = makeHome()) {
  const KUBECONFIG = writeFile('config', cluster.kubeconfig());
  const start = (context, space, env) => {
    const agent = new Agent(home.stdio([], { env: { KUBECONFIG, PERCONA_NAMESPACE: space?.name ?? '', ...ADMIN, ...env } }));
    context.after(() => agent.peer.close());
    return agent;
  };
  return Object.assign(start, { home, KUBECONFIG });
}
