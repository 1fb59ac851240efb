// What the clients do, what they were told, and whether the databases agree in the end.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { Agent } from '../context/support.js';
import { range, sleep, until } from '../support/basics.js';
import { modern, upsertOf } from '../support/peers.js';

const BATCH_ROWS = 2000;
const SCHEMA = `
  CREATE TABLE note (id int PRIMARY KEY, body text, parent int REFERENCES note); INSERT INTO note VALUES (0, 'apple', NULL);
  CREATE TABLE effect (id int); CREATE TABLE imported (batch int, line int);
  CREATE FUNCTION note_effect() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO effect VALUES (NEW.id); RETURN NEW; END';
  CREATE TRIGGER note_effect AFTER INSERT OR UPDATE ON note FOR EACH ROW EXECUTE FUNCTION note_effect()`;

export class Work {
  going = true;
  written = 0;
  digests = new Map();
  batches = new Map();
  turn = 0;

  static async begin(stage, folder) {
    const work = Object.assign(new Work(), { stage, folder, home: stage.homes[0] });
    await work.home.sql(SCHEMA);
    work.home.say('credits', 'grant', '1000');
    work.home.say('credits', 'allow', '1000', '--project', 'default');
    work.embedding = await new Agent(stage.peer(0)).index('note', 'mock', { use_credits: true });
    work.home.say('graph', 'build');
    work.loops = [work.write, work.write, work.confirm, work.import, work.build].map(async (step) => {
      while (work.going) await step.call(work);
    });
    return work;
  }

  /** Resolves with the result, with the error, or with nothing if the host is gone. */
  async try(tool, values, host = this.turn++) {
    const reply = await this.stage.peer(host).exchange(modern('tools/call', { name: tool, arguments: values })).catch(() => {});
    return reply?.result ? JSON.parse(reply.result.content[0].text) : undefined;
  }

  /** As an agent would: the same call again, on either host, until there is an answer. */
  insist(tool, values, isFinal = () => false) {
    let last;
    return until(tool, async () => (last = await this.try(tool, values)) && (!last.error || isFinal(last.error)) && last, 180)
      .catch(() => assert.fail(`${tool} never succeeded: ${JSON.stringify(last)}`));
  }

  async write() {
    const id = ++this.written;
    await this.insist('upsert_row', upsertOf('note', { id, body: `boat ${id}`, parent: 0 }));
    await sleep(20);
  }

  /** Proposed on one host, and then confirmed on both at once. */
  async confirm() {
    const values = { name: `counter ${this.digests.size}` };
    const { confirmation } = await this.insist('fixture_confirmed', values);
    await Promise.all([0, 1].map((host) => this.try('fixture_confirmed', { ...values, confirmation }, host)));
    const answer = await this.insist('fixture_confirmed', { ...values, confirmation }, ({ code }) => code === 'OUTCOME_AMBIGUOUS');
    this.digests.set(values.name, answer.value);
    await sleep(20);
  }

  async import() {
    const batch = this.batches.size;
    const file = path.join(this.folder, `${batch}.csv`);
    fs.writeFileSync(file, `batch,line\n${range(BATCH_ROWS).map((line) => `${batch},${line}`).join('\n')}`);
    this.importing = this.stage.homes[batch % 2].spawn(['import', file, '--project', 'default', '--table', 'imported', '--mode', 'append_existing']);
    const { status, stderr } = await this.importing.ended;
    assert.doesNotMatch(stderr, /CRITICAL|Sanitizer|runtime error/);
    this.batches.set(batch, status === 0);
    await sleep(200);
  }

  async killImport() {
    await until('an import runs', () => this.importing?.child.exitCode === null && !this.importing.child.killed);
    await sleep(this.batches.size % 5 * 20);
    this.importing.child.kill('SIGKILL');
  }

  async build() {
    const { confirmation } = await this.insist('build_graph', { concurrent: true }, () => true);
    await this.try('build_graph', { concurrent: true, confirmation });
    await sleep(1000);
  }

  store(text) {
    return this.stage.postgres.sql(text, 'howdah_store');
  }

  /** What the manual has an operator do after a request to the provider was cut off. */
  async finishEmbedding() {
    const values = { configuration_id: this.embedding };
    let last;
    await until('every row is embedded', async () => {
      last = await this.insist('get_embedding_configuration', values);
      if (last.status === 'needs_attention') {
        this.home.say('embeddings', 'reconcile', '--charged');
        await this.stage.peer(0).confirmed('process_embeddings', { ...values, action: 'retry' });
      }
      return last.status === 'current' && last.progress.embedded_rows === this.written + 1;
    }, 180).catch(() => assert.fail(JSON.stringify(last)));
    await until('every row is searchable', async () => (await this.insist('count_context_points', { collection: 'note' })).count === this.written + 1, 120);
  }

  async reckonImports() {
    await until('every operation has ended', async () => (await this.store('SELECT FROM howdah.operations WHERE finished_at IS NULL')).length === 0, 120);
    const rows = await this.home.sql('SELECT batch, count(*)::int, count(DISTINCT line)::int AS lines FROM imported GROUP BY 1 ORDER BY 1');
    assert.deepEqual(rows.filter(({ count, lines }) => count !== BATCH_ROWS || lines !== BATCH_ROWS), []);
    const arrived = rows.map(({ batch }) => batch);
    const succeeded = await this.store("SELECT split_part(details::json ->> 'original_filename', '.', 1)::int AS batch FROM howdah.operations WHERE family = 'import' AND status = 'succeeded' ORDER BY 1");
    assert.deepEqual(succeeded.map(({ batch }) => batch), arrived);
    assert.deepEqual([...this.batches].filter(([batch, acknowledged]) => acknowledged && !arrived.includes(batch)), []);
    return arrived.length;
  }

  async reckonDigests() {
    const counters = new Map((await this.store('SELECT name, value::int FROM howdah.fixture_counters')).map(({ name, value }) => [name, value]));
    for (const [name, told] of this.digests) assert.ok(told === undefined ? !(counters.get(name) > 1) : told === 1 && counters.get(name) === 1, `${name}: told ${told}, ran ${counters.get(name)}`);
    return [...this.digests.values()].filter(Boolean).length;
  }

  async reckonLedger() {
    const [sums] = await this.store(`SELECT (SELECT microcredits FROM howdah.balance), sum(microcredits) AS entered,
      -sum(microcredits) FILTER (WHERE kind <> 'grant') AS spent FROM howdah.ledger`);
    assert.equal(sums.microcredits, sums.entered);
    // Each text has two words, and the first one. None may be paid for twice.
    assert.equal(Number(sums.spent), 7 * (2 * this.written + 1));
  }

  async reckon() {
    this.going = false;
    await Promise.all(this.loops);
    assert.deepEqual((await this.home.sql('SELECT id FROM effect ORDER BY id')).map(({ id }) => id), range(this.written, 1));
    const [digests, imports] = [await this.reckonDigests(), await this.reckonImports()];
    await this.finishEmbedding();
    await this.reckonLedger();
    for (const host of [0, 1]) {
      const around = async () => (await this.try('expand_graph', { start: { table: 'note', id: '0' }, limit: 1 }, host))?.results;
      await until('the graph answers', around, 60);
      const pages = await this.stage.peer(host).pages('expand_graph', { start: { table: 'note', id: '0' }, max_depth: 1, limit: 1000 });
      assert.equal(pages.flatMap(({ results }) => results).length, this.written);
    }
    const tally = { writes: this.written, digests, ambiguous_digests: this.digests.size - digests, imports, failed_imports: this.batches.size - imports };
    assert.ok(tally.writes > 0 && digests > 0 && imports > 0, JSON.stringify(tally));
    return tally;
  }
}
