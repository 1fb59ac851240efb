// Changes, undos and migrations among the faults. Some are repeated until they are answered, and the rest are sent only once.
import assert from 'node:assert/strict';
import { range, sleep, until } from '../support/basics.js';

const MAX_CHANGES = 5000;
// `entry` has no key, so that a change that ran twice would show. Its trigger widens the commit, for faults to strike there.
const SCHEMA = `
  CREATE TABLE entry (n int); CREATE TABLE migrated (n int);
  CREATE TABLE edited (n int PRIMARY KEY, state text); INSERT INTO edited SELECT n, 'old' FROM generate_series(0, ${MAX_CHANGES - 1}) n;
  CREATE TABLE doomed (n int PRIMARY KEY); INSERT INTO doomed SELECT n FROM edited;
  CREATE TABLE doomed_line (n int REFERENCES doomed ON DELETE CASCADE); INSERT INTO doomed_line TABLE doomed; CREATE INDEX ON doomed_line (n);
  CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.1); RETURN NULL; END';
  CREATE CONSTRAINT TRIGGER linger AFTER INSERT OR DELETE ON entry INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION linger();
  CREATE CONSTRAINT TRIGGER linger AFTER INSERT ON migrated INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION linger()`;
const TOUCHED = `
  SELECT * FROM (
    SELECT n, concat_ws(' ', (SELECT count(*) FROM entry e WHERE e.n = edited.n), state, (SELECT count(*) FROM doomed d WHERE d.n = edited.n),
                        (SELECT count(*) FROM doomed_line l WHERE l.n = edited.n)) AS trace
    FROM edited) traces
  WHERE trace <> '0 old 1 1' ORDER BY n`;

export class Changes {
  going = true;
  /** For each change, the id that it was given and how far its undo got. */
  changes = [];
  /** For each migration, whether it was acknowledged. */
  migrations = [];

  static async begin(work) {
    const changes = Object.assign(new Changes(), { work, home: work.home });
    await work.home.sql(SCHEMA);
    changes.loops = [changes.change, changes.migrate].map(async (step) => {
      while (changes.going && changes.changes.length < MAX_CHANGES) await step.call(changes);
    });
    return changes;
  }

  /** Proposes, and confirms on `hosts` at once. Resolves with the results, of which a fault may leave none. */
  async #attempt(tool, values, hosts = [undefined]) {
    const proposal = await this.work.try(tool, values);
    const confirm = (host) => this.work.try(tool, { ...values, confirmation: proposal.confirmation }, host);
    const answers = proposal?.confirmation ? await Promise.all(hosts.map(confirm)) : [proposal];
    this.lastAnswers = answers;
    return answers.filter((answer) => answer && !answer.error && !answer.confirmation);
  }

  #insist(tool, values, hosts = [0, 1]) {
    const answered = async () => [await this.#attempt(tool, values, hosts)].find((results) => results.length > 0);
    return until(tool, answered, 180).catch(() => assert.fail(`${tool} never succeeded: ${JSON.stringify(this.lastAnswers)}`));
  }

  async change() {
    const n = this.changes.length;
    const filter = { must: [{ key: 'n', match: n }] };
    const steps = [{ action: 'insert', table: 'entry', rows: [{ n }] }, { action: 'update', table: 'edited', filter, set: { state: 'new' } }, { action: 'delete', table: 'doomed', filter }];
    const values = { changes: steps, idempotency_key: `change-${n}` };
    const results = await (n % 4 === 3 ? this.#attempt('apply_changes', values) : this.#insist('apply_changes', values));
    assert.ok(new Set(results.map((result) => result.change_id)).size <= 1, JSON.stringify(results));
    const change = { id: results[0]?.change_id, undo: 'none' };
    this.changes.push(change);
    if (n % 4 === 1 || n % 4 === 2) {
      const undo = { change_id: change.id, idempotency_key: `undo-${n}` };
      const undone = await (n % 4 === 1 ? this.#insist('undo_change', undo) : this.#attempt('undo_change', undo));
      change.undo = undone.length > 0 ? 'acknowledged' : 'sent';
    }
    await sleep(50);
  }

  async migrate() {
    const n = this.migrations.length;
    const sql = `CREATE TABLE made_${n} (first int); INSERT INTO migrated VALUES (${n}); SELECT pg_sleep(0.1); ALTER TABLE made_${n} ADD last int`;
    const values = { name: `step_${n}`, sql };
    const results = await (n % 2 === 0 ? this.#insist('apply_migration', values) : this.#attempt('apply_migration', values));
    this.migrations.push(results.length > 0);
    await sleep(300);
  }

  async #list(tool, member) {
    await this.work.insist(tool, {});
    return (await this.work.stage.peer(0).pages(tool, {})).flatMap((page) => page[member]);
  }

  async #reckonChanges() {
    const listed = await this.#list('list_changes', 'changes');
    const statuses = new Map(listed.map((change) => [change.change_id, change.status]));
    const touched = await this.home.sql(TOUCHED);
    assert.deepEqual(touched.filter(({ trace }) => trace !== '1 new 0 0'), [], 'a change is there in part, or twice');
    const present = new Set(touched.map(({ n }) => n));
    for (const [n, { id, undo }] of this.changes.entries()) {
      if (id === undefined) continue;
      if (undo !== 'sent') assert.equal(present.has(n), undo === 'none', `change ${n}, with the undo ${undo}`);
      assert.equal(statuses.get(id), present.has(n) ? 'applied' : 'undone', `change ${n} in the list`);
      statuses.delete(id);
    }
    const unacknowledged = [...present].filter((n) => this.changes[n].id === undefined);
    assert.deepEqual([...statuses.values()], unacknowledged.map(() => 'applied'), 'the rest of the list');

    await this.home.sql('DROP TRIGGER linger ON entry');
    for (const { change_id: id } of listed.filter(({ status }) => status === 'applied')) await this.#insist('undo_change', { change_id: id }, [0]);
    assert.deepEqual(await this.home.sql(TOUCHED), []);
    const unanswered = this.changes.filter(({ id, undo }) => id === undefined || undo === 'sent').length;
    return { changes: listed.length, undos: listed.length - present.size, unanswered_changes: unanswered };
  }

  async #reckonMigrations() {
    const listed = await this.#list('list_migrations', 'migrations');
    const traces = await this.home.sql(`
      SELECT (SELECT count(*) FROM migrated m WHERE m.n = s.n) || ' ' || (SELECT count(*) FROM pg_attribute WHERE attrelid = to_regclass('made_' || n) AND attnum > 0) AS trace
      FROM generate_series(0, ${this.migrations.length - 1}) s (n) ORDER BY n`);
    for (const n of range(this.migrations.length)) {
      const states = listed.filter(({ name }) => name === `step_${n}`).map(({ state }) => state);
      const isWhole = this.migrations[n] || states.length > 0;
      assert.deepEqual([n, traces[n].trace, states], isWhole ? [n, '1 2', ['applied']] : [n, '0 0', []]);
    }
    return { migrations: listed.length, unanswered_migrations: this.migrations.filter((acknowledged) => !acknowledged).length };
  }

  async reckon() {
    this.going = false;
    await Promise.all(this.loops);
    // A killed host's commit may still be under way.
    await this.home.sql('BEGIN; LOCK entry, migrated IN SHARE MODE; COMMIT');
    return { ...(await this.#reckonChanges()), ...(await this.#reckonMigrations()) };
  }
}
