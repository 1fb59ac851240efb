// A Howdah home, and the processes that run in it.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { atExit, build, howdah, makeFolder, until } from './basics.js';
import { HttpPeer, StdioPeer } from './peers.js';
import { sql } from './postgres.js';

export const ALL_FEATURES = 'projects,database,imports,sync,context,graph,debugging,docs,fixture';

// With the others, every home's setup would spend seconds on checking the one model again.
const FEW_FEATURES = ['--features', 'projects'];

function assertClean(log) {
  assert.doesNotMatch(log, /CRITICAL|-WARNING|Sanitizer|runtime error/);
}

class Running {
  log = '';

  constructor(child) {
    this.child = child;
    this.closed = once(child, 'close');
    child.stderr.on('data', (chunk) => (this.log += chunk));
    atExit(() => child.kill('SIGKILL'));
  }

  /** Waits for a clean exit: under the sanitizers, that also means no leak. */
  async exit() {
    const [status] = await this.closed;
    assertClean(this.log);
    assert.equal(status, 0, this.log);
  }

  stop() {
    this.child.kill('SIGTERM');
    return this.exit();
  }

  async kill() {
    this.child.kill('SIGKILL');
    await this.closed;
  }

  get descriptors() {
    return fs.readdirSync(`/proc/${this.child.pid}/fd`).length;
  }

  /** A figure from /proc, such as VmRSS, in MB. */
  memory(field) {
    const status = fs.readFileSync(`/proc/${this.child.pid}/status`, 'utf8');
    return Number(status.match(new RegExp(`${field}:\\s+(\\d+)`))[1]) / 1024;
  }
}

export class Home {
  constructor({ config, folder = makeFolder(), env = {} } = {}) {
    this.folder = folder;
    const plugins = [path.join(build, 'tests/plugins'), path.join(build, 'sdk')].join(':');
    this.env = { ...process.env, HOWDAH_HOME: folder, HOWDAH_PLUGIN_PATH: plugins, ...env };
    if (config) this.configure(config);
    atExit(() => {
      if (!fs.existsSync(path.join(folder, 'postgres.state'))) return;
      this.configure('');
      this.run(['postgres', 'stop']);
    });
  }

  /** A home with the test plugin, a project named default and an owner's token. */
  static ready({ server = '', config = '', ...options } = {}) {
    const text = `[server]\nfeatures=${ALL_FEATURES}\n${server}\n${config}`;
    const home = new Home({ config: text, ...options });
    home.setUp();
    return home;
  }

  /** Makes the project named default, and an owner's token. */
  setUp() {
    this.project = this.json('setup', ...FEW_FEATURES).project_id;
    this.url = this.say('project', 'url', 'default', ...FEW_FEATURES);
    this.token = this.say('token', 'create', '--role', 'owner', ...FEW_FEATURES);
  }

  configure(text) {
    fs.writeFileSync(path.join(this.folder, 'howdah.conf'), text, { mode: 0o600 });
  }

  run(args, { env, input } = {}) {
    const options = { env: { ...this.env, ...env }, input, encoding: 'utf8' };
    const result = spawnSync(howdah, args, options);
    assertClean(result.stderr);
    return result;
  }

  /** Runs a command that must succeed, and returns what it printed. */
  say(...args) {
    const { status, stdout, stderr } = this.run(args);
    assert.equal(status, 0, stderr);
    return stdout.trim();
  }

  json(...args) {
    return JSON.parse(this.say(...args, '--json'));
  }

  /** Runs a command that must fail, and returns its complaint. */
  complaint(args, options) {
    const { status, stderr } = this.run(args, options);
    assert.equal(status, 1, stderr);
    return stderr;
  }

  /** Runs a command beside the test. `ended` resolves with its status and output. */
  spawn(args, prefix = []) {
    const [command, ...rest] = [...prefix, howdah, ...args];
    const child = spawn(command, rest, { env: this.env });
    const output = { stdout: '', stderr: '' };
    for (const name of Object.keys(output)) child[name].on('data', (chunk) => (output[name] += chunk));
    atExit(() => child.kill('SIGKILL'));
    return { child, output, ended: once(child, 'close').then(([status]) => ({ status, ...output })) };
  }

  attach(name, url) {
    const { status, stdout, stderr } = this.run(['project', 'attach', name, '--url-env', 'URL'], {
      env: { URL: url },
    });
    assert.equal(status, 0, stderr);
    return stdout.trim();
  }

  sql(text, values) {
    return sql(this.url, text, values);
  }

  /** `prefix` is a command that runs the server, such as one that lowers a limit. */
  async serve(args = [], { env, prefix = [] } = {}) {
    const [command, ...rest] = [...prefix, howdah, 'serve', '--listen', '127.0.0.1:0', ...args];
    const options = { env: { ...this.env, ...env }, stdio: ['ignore', 'ignore', 'pipe'] };
    const server = new Running(spawn(command, rest, options));
    server.url = await until('the server listens', () => {
      assert.equal(server.child.exitCode, null, server.log);
      return server.log.match(/serving (http[^\s"]+)/)?.[1];
    });
    server.port = Number(new URL(server.url).port);
    server.peer = (query = '', token = this.token) => new HttpPeer(server.url + query, token);
    server.inProject = (id = this.project) => server.peer(`?project_id=${id}`);
    return server;
  }

  stdio(args = [], { env } = {}) {
    const running = new Running(spawn(howdah, ['stdio', ...args], { env: { ...this.env, ...env } }));
    return new StdioPeer(running);
  }

  /** Howdah on a database that the user already has, with the tools that write rows unless `args` choose. */
  stdioOn(url, args = []) {
    return this.guestOn(url, args.includes('--features') || args.includes('--also') ? args : ['--also', 'database', ...args]);
  }

  /** The same, with nothing but `args`. */
  guestOn(url, args = []) {
    return this.stdio(['--database-url-env', 'DATABASE_URL', ...args], { env: { DATABASE_URL: url } });
  }
}
