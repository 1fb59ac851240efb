// A third home, with a managed server, that is backed up and restored in the midst of its work.
// Its attached database is on the stage's PostgreSQL, which no backup of it holds.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { closeGate, makeGatedTable, Operator } from '../operations/support.js';
import { assertHas, range, sleep, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { modern, upsertOf } from '../support/peers.js';
import { sql } from '../support/postgres.js';

const CONFIG = '[server]\nfeatures=projects,database,imports,console\n[operations]\nlease=2\n';
const COUNTED = `
  CREATE TABLE effect (id int);
  CREATE FUNCTION note_effect() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO effect VALUES (NEW.id); RETURN NEW; END';
  CREATE TRIGGER note_effect AFTER INSERT OR UPDATE ON k FOR EACH ROW EXECUTE FUNCTION note_effect()`;

export class Restores {
  going = true;
  written = 1;
  rounds = 0;

  static async begin(stage, folder) {
    const restores = Object.assign(new Restores(), { stage, folder });
    const home = restores.#makeHome(CONFIG);
    home.setUp();
    await home.sql('CREATE TABLE k (id int PRIMARY KEY)');
    restores.outside = await stage.postgres.database('outside');
    await sql(restores.outside, COUNTED);
    Object.assign(restores, { home, attached: home.attach('outside', restores.outside), host: await home.serve() });
    restores.loop = (async () => {
      while (restores.going) await restores.write(restores.attached, ++restores.written);
    })();
    return restores;
  }

  #makeHome(config) {
    const folder = path.join(this.folder, `home-${this.rounds}`);
    fs.mkdirSync(folder, { mode: 0o711 });
    return new Home({ folder, config });
  }

  /** The same call again, on whichever host there is, until it is answered. */
  async write(project, id) {
    const call = { name: 'upsert_row', arguments: upsertOf('k', { id }) };
    await until(`row ${id} is written`, async () => {
      const reply = await this.host.inProject(project).exchange(modern('tools/call', call)).catch(() => {});
      return reply?.result && !reply.result.isError;
    }, 180);
    await sleep(50);
  }

  /** The host must start its server again by itself. */
  async killPostgres() {
    const { pid } = await until('it runs', () => [this.home.json('postgres', 'status')].find((status) => status.pid));
    process.kill(pid, 'SIGKILL');
    await until('it is back', async () => ![undefined, pid].includes(this.home.json('postgres', 'status').pid) && (await fetch(new URL('/readyz', this.host.url))).ok, 120);
  }

  /** An append and a replace are in the backup unfinished. They finish, the application writes, and the home is lost. */
  async restore() {
    const round = ++this.rounds;
    const [added, replaced] = [`added_${round}`, `replaced_${round}`];
    await this.stage.revivePostgres();
    for (const table of [added, replaced]) await makeGatedTable(this.outside, table);
    await this.write(this.home.project, round);
    const operator = await Operator.signIn(this.home, this.host);
    const gate = await closeGate(this.outside, 'row 2');
    await operator.import(this.attached, added, 'append_existing');
    await operator.import(this.attached, replaced, 'replace_existing');
    await gate.holds(2);
    const backup = path.join(this.folder, `backup-${round}`);
    assertHas(await this.home.spawn(['backup', backup]).ended, { status: 0 });
    await gate.open();
    assert.deepEqual((await this.#awaitImports()).slice(0, 2).map(({ status }) => status), ['succeeded', 'succeeded']);
    await sql(this.outside, `INSERT INTO ${replaced} VALUES (9)`);

    await this.host.kill();
    this.home.say('postgres', 'stop');
    const { project, token } = this.home;
    fs.rmSync(this.home.folder, { recursive: true });
    this.home = Object.assign(this.#makeHome(), { project, token });
    assertHas(await this.home.spawn(['restore', backup]).ended, { status: 0 });
    fs.rmSync(backup, { recursive: true });
    this.host = await this.home.serve();
  }

  #awaitImports() {
    const list = async () => (await this.host.inProject(this.attached).pages('list_imports', {})).flatMap(({ imports }) => imports);
    return until('every import has ended', async () => [await list()].find((all) => all.every((each) => each.finished_at)), 120);
  }

  async reckon() {
    this.going = false;
    await this.loop;
    const imports = await this.#awaitImports();
    const ids = async (url, table) => (await sql(url, `SELECT id FROM ${table} ORDER BY id`)).map(({ id }) => id);
    for (const round of range(this.rounds, 1)) {
      assert.deepEqual([await ids(this.outside, `added_${round}`), await ids(this.outside, `replaced_${round}`)], [[0, 1, 2], [1, 2, 9]]);
    }
    assert.deepEqual(imports.map((each) => each.error_variant), range(2 * this.rounds).map(() => 'restored'));
    assert.deepEqual(await ids(this.outside, 'effect'), range(this.written - 1, 2));
    assert.deepEqual(await ids(this.home.say('project', 'url', 'default'), 'k'), range(this.rounds, 1));
    await this.host.stop();
    return { restores: this.rounds, writes_across_restores: this.written - 1 };
  }
}
