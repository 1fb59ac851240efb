// An agent that speaks PGSandbox's envelope.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { makeFolder } from '../support/basics.js';
import { Home } from '../support/home.js';
import { sql } from '../support/postgres.js';

export class Agent {
  constructor(peer) {
    this.peer = peer;
  }

  async envelope(name, args) {
    const { content, structuredContent, isError = false } = await this.peer.attempt(name, args);
    const envelope = JSON.parse(content[0].text);
    assert.equal(content.length, 1);
    assert.ok(envelope.summary && [envelope.warnings, envelope.errors, envelope.detailHandles].every(Array.isArray));
    assert.deepEqual(structuredContent, isError ? undefined : envelope);
    return { ...envelope, isError };
  }

  async call(name, args) {
    const { ok, errors, result } = await this.envelope(name, args);
    assert.ok(ok, JSON.stringify(errors));
    return result;
  }

  async #failure(name, args, code, isError) {
    const envelope = await this.envelope(name, args);
    const [error] = envelope.errors;
    assert.deepEqual([envelope.ok, error?.code, envelope.isError], [false, code, isError], JSON.stringify(envelope).slice(0, 900));
    assert.ok(error.category && error.message && error.hint);
    assert.equal(Array.isArray(error.detectedVersions), isError);
    return { ...envelope, ...error };
  }

  /** A hard failure. Returns the error and the envelope in one. */
  refused(name, args, code) {
    return this.#failure(name, args, code, true);
  }

  /** A workflow's own failure. */
  declined(name, args, code) {
    return this.#failure(name, args, code, false);
  }

  /** Calls a tool that makes a sandbox. The result also has `id`, for arguments, and shortcuts. */
  async make(args = {}, tool = 'create_database') {
    const made = await this.call(tool, args);
    const id = { databaseId: made.databaseId };
    const run = (text, more) => this.call('run_sql', { ...id, sql: text, ...more });
    const url = async () => (await this.call('get_connection_string', { ...id, includeCredentials: true })).connectionString;
    return { ...made, id, run, url, rows: async (text) => (await run(text)).rows };
  }

  close() {
    return this.peer.close();
  }
}

/** A home whose templates stay out of the user's own. */
export function makeHome({ config = '', env = {} } = {}) {
  const home = new Home({ config, env: { PGSANDBOX_HOME: makeFolder(), ...env } });
  home.agent = (more) => new Agent(home.stdio(['--features', 'sandbox'], { env: more }));
  return home;
}

export function writeFiles(files, folder = makeFolder()) {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text, { mode: 0o755 });
  }
  return folder;
}

export const writeProfiles = (document) => path.join(writeFiles({ 'profiles.json': JSON.stringify(document) }), 'profiles.json');

/** The names of the databases and roles on a server that look like a sandbox's. */
export async function listRemains(postgres) {
  const rows = await postgres.sql(`SELECT datname AS name FROM pg_database WHERE datname ~ '^pgsandbox_'
    UNION ALL SELECT rolname FROM pg_roles WHERE rolname ~ '^pgsandbox_' ORDER BY 1`);
  return rows.map(({ name }) => name);
}

export function expire(postgres, ...sandboxes) {
  const text = "UPDATE howdah.sandboxes SET expires_at = now() - interval '1 minute' WHERE id = ANY ($1)";
  return sql(postgres.url('howdah_sandboxes'), text, [sandboxes.map(({ databaseId }) => databaseId)]);
}

export const psql = path.join(process.env.HOWDAH_TEST_BINDIR ?? '', 'psql');

/** Takes the ledger back to its first form, which knew neither sources nor identities. */
export function forgetOrigins(postgres) {
  const columns = ['database_oid', 'role_oid', 'group_oid', 'origin', 'handed_out'].map((name) => `DROP IF EXISTS ${name}`);
  return postgres.sql(`DROP VIEW IF EXISTS howdah.holdings; ALTER TABLE howdah.sandboxes ${columns}; DELETE FROM howdah.migrations WHERE version > 1`, 'howdah_sandboxes');
}
