// Short ways to propose, make and undo changes, and to see what a database holds.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { Home } from '../support/home.js';
import { sql } from '../support/postgres.js';

export const keyed = (args) => ({ idempotency_key: randomUUID(), ...args });
export const where = (key, match) => ({ must: [{ key, match: Array.isArray(match) ? { any: match } : match }] });

export const SERVER = '[server]\nfeatures=projects,database,changes\n';

export function prepareHome(config = '') {
  const home = new Home({ config: SERVER + config });
  home.setUp();
  return home;
}

/** `url` is a login that may read all of the database that `peer` serves. */
export function changesOn(peer, url) {
  const run = (text, values) => sql(url, text, values);

  /** Every row of every table of some schemas, as text. */
  async function dump(schema = 'public') {
    const [{ query }] = await run(
      `SELECT string_agg(format('SELECT %L || t::text AS row FROM ONLY %s AS t', relname, oid::regclass), ' UNION ALL ') AS query
       FROM pg_class WHERE relkind = 'r' AND relnamespace = $1::regnamespace`,
      [schema],
    );
    return (await run(query)).map(({ row }) => row).sort();
  }

  async function propose(tool, args) {
    const call = keyed(args);
    const proposal = await peer.call(tool, call);
    assert.equal(proposal.status, 'action_required');
    const confirmed = { ...call, confirmation: proposal.confirmation };
    return { ...proposal, call, confirmed, confirm: () => peer.call(tool, confirmed) };
  }

  async function make(tool, args) {
    const { preview, summary, confirm } = await propose(tool, args);
    const result = await confirm();
    assert.ok(result.change_id, JSON.stringify(result));
    return { ...result, preview, summary };
  }

  async function undo({ change_id }) {
    const result = await make('undo_change', { change_id });
    assert.equal(result.status, 'undone');
    return result;
  }

  /** Makes a change, checks that it does just what `statement` does, and undoes it. */
  async function roundTrip(tool, args, statement) {
    const before = await dump();
    const change = await make(tool, args);
    const after = await dump();
    assert.notDeepEqual(after, before);
    assert.equal((await undo(change)).altered, undefined);
    assert.deepEqual(await dump(), before);
    if (statement) {
      await run(statement);
      assert.deepEqual(await dump(), after);
    }
    return change;
  }

  const refused = (tool, args, code) => peer.refused(tool, keyed(args), code);
  return { run, dump, propose, make, undo, roundTrip, refused };
}
