// A home with the test plugin `jobs`, and the gates at which its operations can be held.
import assert from 'node:assert/strict';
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

/** A table with the row 0. Its imports pass the gate "row N" at each row, and "commit" as they commit. */
export async function makeGatedTable(url, name) {
  await sql(url, `
    CREATE OR REPLACE FUNCTION pass_row() RETURNS trigger LANGUAGE plpgsql AS
      $$BEGIN PERFORM pg_advisory_xact_lock_shared(hashtext('row ' || NEW.id)); RETURN NEW; END$$;
    CREATE OR REPLACE FUNCTION pass_commit() RETURNS trigger LANGUAGE plpgsql AS
      $$BEGIN PERFORM pg_advisory_xact_lock_shared(hashtext('commit')); RETURN NULL; END$$;
    CREATE OR REPLACE FUNCTION defer() RETURNS trigger LANGUAGE plpgsql AS
      $$BEGIN
        IF TG_TABLE_NAME = 'checked' THEN SET CONSTRAINTS at_commit DEFERRED; INSERT INTO committed DEFAULT VALUES;
        ELSE INSERT INTO checked DEFAULT VALUES; END IF;
        RETURN NULL;
      END$$;
    DO $$BEGIN
      IF to_regclass('checked') IS NOT NULL THEN RETURN; END IF;
      -- An import fires deferred triggers before it commits, so the first of these defers the second again.
      CREATE TABLE checked (); CREATE TABLE committed ();
      CREATE CONSTRAINT TRIGGER at_check AFTER INSERT ON checked INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION defer();
      CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON committed INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION pass_commit();
    END$$;
    CREATE TABLE ${name} (id int); INSERT INTO ${name} VALUES (0);
    CREATE TRIGGER gate BEFORE INSERT ON ${name} FOR EACH ROW EXECUTE FUNCTION pass_row();
    CREATE TRIGGER defer AFTER INSERT ON ${name} FOR EACH STATEMENT EXECUTE FUNCTION defer()`);
  return async (at = url) => (await sql(at, `SELECT id FROM ${name} ORDER BY id`)).map(({ id }) => id).join();
}

/** The owner at a server's console, without a browser. */
export class Operator {
  static async signIn(home, server) {
    const link = new URL(home.say('login'));
    const { origin } = new URL(server.url);
    const answer = await fetch(origin + link.pathname, { method: 'POST', body: link.searchParams, redirect: 'manual' });
    const cookie = answer.headers.getSetCookie().map((line) => line.split(';')[0]).join('; ');
    const session = await (await fetch(`${origin}/console/api/session`, { headers: { cookie } })).json();
    return Object.assign(new Operator(), { origin, headers: { cookie, 'Howdah-Request-Token': session.request_token } });
  }

  async call(tool, values) {
    const body = JSON.stringify({ tool, arguments: values });
    const answer = await fetch(`${this.origin}/console/api/call`, { method: 'POST', headers: this.headers, body });
    const result = await answer.json();
    assert.ok(answer.ok, JSON.stringify(result));
    return result;
  }

  /** Resolves with the arguments that import the text. */
  async upload(project, table, mode, text = 'id\n1\n2\n') {
    const { upload_id: id } = await this.call('upload_import_file', { project_id: project, data: [Buffer.from(text).toString('base64')] });
    return { project_id: project, upload_id: id, target_table: table, mode };
  }

  async start(values) {
    const { confirmation } = await this.call('start_import', values);
    return (await this.call('start_import', { ...values, confirmation })).import;
  }

  async import(...request) {
    return this.start(await this.upload(...request));
  }
}
