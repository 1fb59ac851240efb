// What the tests of sync share.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { until } from '../support/basics.js';
import { Postgres, sql } from '../support/postgres.js';

export const PASSWORD = 'a@b/c#d%e:f ?';
export const LOGICAL = 'wal_level=logical\nmax_replication_slots=40\nmax_wal_senders=40\n';
export const WATCHFUL = '[postgres]\nreplication_workers=32\n[sync]\ncheck_interval=1\n';
export const CONFIRMED = Object.fromEntries(
  ['source_authority', 'mutation_restrictions', 'fixed_table_selection', 'managed_replication_resources', 'no_database_credentials'].map((name) => [name, true]),
);

/** A server whose login `app` may replicate, and is no superuser. */
export async function createSource(bindir) {
  const postgres = await Postgres.create({ bindir, settings: LOGICAL });
  await postgres.sql(`CREATE ROLE app LOGIN REPLICATION PASSWORD '${PASSWORD}'`);
  return postgres;
}

export const choose = (choice) => ({ schema_name: 'public', ...(typeof choice === 'string' ? { table_name: choice } : choice) });

export const changesOf = (status) => status.schema_changes.map(({ change, column }) => (column ? `${change} ${column}` : change));

export function preflight(home, url, ...more) {
  const { stdout, stderr, status } = home.run(['sync', 'preflight', '--url-env', 'SOURCE', '--json', ...more], { env: { SOURCE: url } });
  assert.ok(stdout, stderr);
  return { ...JSON.parse(stdout).preflight, exit: status, printed: stdout + stderr };
}

/** A database on a source, and the steps from there to a synced project. */
export class Sync {
  static async prepare({ home, server, postgres }, schema, ...options) {
    const sync = Object.assign(new Sync(), { home, server, postgres, database: `d${randomUUID().slice(0, 8)}` });
    await postgres.sql(`CREATE DATABASE ${sync.database} OWNER app`);
    sync.sourceUrl = postgres.url(sync.database, `app:${encodeURIComponent(PASSWORD)}`);
    await sync.source(schema);
    sync.attempt = preflight(home, sync.sourceUrl, ...options).attempt_id;
    return sync;
  }

  static async start(setting, schema, tables, ...options) {
    const sync = await Sync.prepare(setting, schema, ...options);
    await sync.select(tables);
    await sync.create();
    await sync.reach('streaming');
    return sync;
  }

  get peer() {
    return this.server.inProject(this.project);
  }

  get name() {
    return `howdah_${this.project}`;
  }

  source(text, values) {
    return sql(this.sourceUrl, text, values);
  }

  target(text, values) {
    return sql(this.url, text, values);
  }

  selection(tables) {
    return { attempt_id: this.attempt, expected_selection_generation: this.generation ?? 0, tables: tables.map(choose) };
  }

  async select(tables) {
    const { preflight: selected } = await this.server.peer().confirmed('select_synchronized_tables', this.selection(tables));
    this.generation = selected.selection_generation;
    return selected;
  }

  get creation() {
    return { name: this.database, preflight_attempt_id: this.attempt, expected_selection_generation: this.generation ?? 0, confirmations: CONFIRMED };
  }

  async create(more) {
    const created = await this.server.peer().confirmed('create_synchronized_project', { ...this.creation, ...more });
    this.project = created.project.id;
    this.url = this.home.say('project', 'url', this.project);
    return created;
  }

  async status() {
    return (await this.peer.call('get_synchronization_status')).sync;
  }

  /** Resolves with the status once it has that state, or satisfies that function. */
  async reach(wanted, seconds = 60) {
    let last;
    const probe = async () => {
      last = await this.status();
      return typeof wanted === 'string' ? last.state === wanted : wanted(last);
    };
    await until('the state', probe, seconds).catch((error) => assert.fail(`${error.message}: not ${wanted}: ${JSON.stringify(last)}`));
    return last;
  }

  async order(action) {
    const expected_configuration_generation = (await this.status()).configuration_generation;
    return { expected_configuration_generation, ...(action === 'resnapshot' && { confirm_data_reset: true }) };
  }

  async steer(action) {
    return this.peer.confirmed(`${action}_synchronization`, await this.order(action));
  }

  async propose(action) {
    return this.peer.call(`${action}_synchronization`, await this.order(action));
  }

  /** Takes an action that must make the sync healthy, and those tables right. */
  async recover(action, ...tables) {
    const operation = await this.ended((await this.steer(action)).operation_id);
    assert.equal(operation.status, 'succeeded', JSON.stringify(operation.error));
    assert.deepEqual((await this.reach('streaming')).schema_changes, []);
    await this.converge(...tables);
  }

  reconnect(url, ...options) {
    return this.home.run(['sync', 'reconnect', '--project', this.project, '--url-env', 'URL', ...options], { env: { URL: url } });
  }

  async ended(id) {
    for (;;) {
      const { operation, terminal } = await this.peer.call('wait_for_operation', { operation_kind: 'sync', operation_id: id });
      if (terminal) return operation;
    }
  }

  /** Waits until each table has the source's rows, by their checksum. */
  async converge(...tables) {
    for (const table of tables) {
      const text = `SELECT count(*)::int, md5(string_agg(to_jsonb(whole)::text, ',' ORDER BY to_jsonb(whole)::text COLLATE "C")) FROM ${table} AS whole`;
      const expected = await this.source(text);
      let actual;
      await until(`${table} is the same`, async () => (actual = await this.target(text).catch(() => [{}]))[0].md5 === expected[0].md5, 60).catch(() => {});
      assert.deepEqual(actual, expected, table);
    }
  }

  /** The names of the slots and publications in its source. */
  async traces() {
    const rows = await this.source('SELECT slot_name AS name FROM pg_replication_slots WHERE database = current_database() UNION ALL SELECT pubname FROM pg_publication');
    return rows.map((row) => row.name);
  }

  remove() {
    return this.home.json('project', 'delete', this.project, '--yes');
  }

  /** For tests that run side by side: DROP DATABASE waits for another's login, which needs this event loop. */
  async removeBesideOthers() {
    const { status, stdout, stderr } = await this.home.spawn(['project', 'delete', this.project, '--yes', '--json']).ended;
    assert.equal(status, 0, stderr);
    return JSON.parse(stdout);
  }
}
