// PostgreSQL servers and poolers that Howdah does not manage.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import pg from 'pg';
import { atExit, data, freePort, makeFolder, until } from './basics.js';

const NOBODY = 65534;
export const account = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
const program = (name, bindir = process.env.HOWDAH_TEST_BINDIR) => path.join(bindir, name);

/** The distribution's PostgreSQL, which is older than Howdah's own: 15 on Debian 12. */
export function findOlderBindir() {
  const [major] = fs.readdirSync('/usr/lib/postgresql').sort().filter((each) => each >= 15);
  return `/usr/lib/postgresql/${major}/bin`;
}

function give(file) {
  if (account.uid) fs.chownSync(file, account.uid, account.gid);
  return file;
}

export async function connect(url) {
  const client = new pg.Client({ connectionString: url });
  client.on('error', () => {});
  await client.connect();
  return client;
}

/** Returns the last statement's rows. */
export async function sql(url, text, values) {
  const client = await connect(url);
  try {
    return [await client.query(text, values)].flat().at(-1).rows;
  } finally {
    await client.end();
  }
}

/** How many other sessions are in pg_sleep, or wait for a lock. */
export async function countWaiting(url) {
  const [{ count }] = await sql(
    url,
    `SELECT count(*)::int FROM pg_stat_activity
     WHERE datname = current_database() AND (wait_event = 'PgSleep' OR wait_event_type = 'Lock')`,
  );
  return count;
}

export function loadPagila(url) {
  for (const part of ['schema', 'data']) {
    const script = fs.readFileSync(path.join(data, `pagila/pagila-${part}.sql`), 'utf8');
    const input = script.replace(/^ALTER .* OWNER TO postgres;$/gm, '');
    const { status, stderr } = spawnSync(program('psql'), ['-qX', '-vON_ERROR_STOP=1', url], {
      input,
    });
    assert.equal(status, 0, String(stderr));
  }
}

export class Postgres {
  /** The superuser is trusted; every other role needs its password. */
  static async create({ bindir, settings = '' } = {}) {
    const server = new Postgres();
    server.bindir = bindir;
    server.folder = give(makeFolder('postgres-'));
    server.port = await freePort();
    server.#run('initdb', '-D', 'data', '-U', 'postgres', '-E', 'UTF8', '--no-locale', '--no-sync');
    server.write(
      'pg_hba.conf',
      'host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n',
    );
    server.configure(settings);
    atExit(() => server.#spawn('pg_ctl', 'stop', '-D', 'data', '-m', 'immediate'));
    server.start();
    return server;
  }

  #spawn(name, ...args) {
    return spawnSync(program(name, this.bindir), args, { cwd: this.folder, encoding: 'utf8', ...account });
  }

  #run(name, ...args) {
    const { status, stderr } = this.#spawn(name, ...args);
    assert.equal(status, 0, stderr);
  }

  write(name, text) {
    const file = path.join(this.folder, 'data', name);
    fs.writeFileSync(file, text, { mode: 0o600 });
    give(file);
  }

  configure(settings) {
    const base = `port=${this.port}\nlisten_addresses='127.0.0.1'\nunix_socket_directories=''`;
    this.write('postgresql.auto.conf', `${base}\nfsync=off\n${settings}\n`);
  }

  start() {
    this.#run('pg_ctl', 'start', '-D', 'data', '-l', 'log');
  }

  /** The mode `immediate` is a crash. */
  stop(mode = 'fast') {
    this.#run('pg_ctl', 'stop', '-D', 'data', '-m', mode);
  }

  restart() {
    this.stop();
    this.start();
  }

  /** Crashes, and comes back at another address, to which the pooler then turns. */
  async failOver() {
    const [before, { child, file }] = [this.port, this.pooler];
    this.stop('immediate');
    this.port = await freePort();
    this.configure('');
    this.start();
    fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(` port=${before} `, ` port=${this.port} `));
    child.kill('SIGHUP');
  }

  url(database = 'postgres', login = 'postgres', port = this.port) {
    return `postgresql://${login}@127.0.0.1:${port}/${database}`;
  }

  sql(text, database) {
    return sql(this.url(database), text);
  }

  /** A database with a table `k` of one row. */
  async database(name) {
    await this.sql(`CREATE DATABASE ${name}`);
    await this.sql("CREATE TABLE k (id int PRIMARY KEY, v text); INSERT INTO k VALUES (1, 'one')", name);
    return this.url(name);
  }

  /** Starts PgBouncer in transaction mode in front of it, and returns the port. With `logins`, each role is itself. */
  async pgbouncer(poolSize, { logins = false } = {}) {
    const port = await freePort();
    const binary = fs.existsSync('/usr/sbin/pgbouncer') ? '/usr/sbin/pgbouncer' : 'pgbouncer';
    const [, major, minor] = String(spawnSync(binary, ['-V']).stdout).match(/(\d+)\.(\d+)/);
    const file = path.join(this.folder, `pgbouncer-${port}.ini`);
    const lines = [
      `[databases]\n* = host=127.0.0.1 port=${this.port} ${logins ? 'auth_user' : 'user'}=postgres`,
      `[pgbouncer]\nlisten_addr=127.0.0.1\nlisten_port=${port}\nunix_socket_dir=`,
      logins ? `auth_type=scram-sha-256\nauth_file=${file}.users\nserver_login_retry=1` : 'auth_type=any',
      `pool_mode=transaction\ndefault_pool_size=${poolSize}`,
      major > 1 || minor >= 21 ? 'max_prepared_statements=0' : '',
    ];
    fs.writeFileSync(file, lines.join('\n'));
    fs.writeFileSync(`${file}.users`, '"postgres" "pooled"\n');
    const child = spawn(binary, [file], { stdio: 'ignore', ...account });
    this.pooler = { child, file };
    child.unref();
    atExit(() => child.kill('SIGKILL'));
    const url = this.url('postgres', 'postgres:pooled', port);
    await until('PgBouncer answers', () => sql(url, 'SELECT 1').catch(() => false));
    return port;
  }
}
