// A home with the test plugin `jobs`, and the gates at which its operations can be held.
import fs from 'node:fs';
import path from 'node:path';
import { build, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { connect, sql } from '../support/postgres.js';

export const FEATURES = '[server]\nfeatures=projects,database,jobs\n';
export const env = { HOWDAH_PLUGIN_PATH: path.join(build, 'tests/plugins/operations') };

/** The arguments that name an operation. */
export const named = ({ operation_kind, id }) => ({ operation_kind, operation_id: id });

export class JobsHome extends Home {
  static async create(config = '') {
    const home = new JobsHome({ config: FEATURES + config, env });
    home.setUp();
    home.log = path.join(home.folder, 'cleaned.log');
    await home.sql('CREATE TABLE done (operation uuid, step int)');
    return home;
  }

  async addProject(name) {
    const id = this.say('project', 'create', name);
    const url = this.say('project', 'url', id);
    await sql(url, 'CREATE TABLE done (operation uuid, step int)');
    return { id, url };
  }

  /** The steps that an operation has committed. */
  async steps(id) {
    const rows = await this.sql('SELECT step FROM done WHERE operation = $1 ORDER BY step', [id]);
    return rows.map((row) => row.step);
  }

  /** The status with which the clean-up saw an operation, for each time that it ran. */
  cleanups(id) {
    const lines = fs.existsSync(this.log) ? fs.readFileSync(this.log, 'utf8').split('\n') : [];
    return lines.filter((line) => line.startsWith(id)).map((line) => line.split(' ')[1]);
  }
}

/** Holds every operation that comes to the stage `name` until `open` is called. */
export async function closeGate(url, name) {
  const client = await connect(url);
  await client.query('SELECT pg_advisory_lock(hashtext($1))', [name]);
  const waiting = async () => {
    const { rows } = await client.query('SELECT pid FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY (pg_blocking_pids(pid))');
    return rows.map((row) => row.pid);
  };
  return {
    waiting,
    holds: (count) => until(`${count} wait at ${name}`, async () => (await waiting()).length === count),
    open: () => client.end(),
    /** For a gate whose database is about to be dropped. */
    expectEnd: () => client.on('error', () => {}),
  };
}
