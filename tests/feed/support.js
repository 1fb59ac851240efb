// A database with the test consumer on it.
import assert from 'node:assert/strict';
import path from 'node:path';
import { build } from '../support/basics.js';
import { Home } from '../support/home.js';
import { connect } from '../support/postgres.js';

export const RESCAN = 'FEED_RESCAN_REQUIRED';
export const ITEMS = 'CREATE TABLE items (id int PRIMARY KEY, title text, stock int)';
export const PARTITIONED = `${ITEMS} PARTITION BY RANGE (id);
  CREATE TABLE low PARTITION OF items FOR VALUES FROM (MINVALUE) TO (100);
  CREATE TABLE high (stock int, title text, id int NOT NULL);
  ALTER TABLE items ATTACH PARTITION high FOR VALUES FROM (100) TO (10000000)`;
export const SHAPES = { 'an ordinary table': ITEMS, 'a partitioned table': PARTITIONED };

export const keysOf = (...ids) => ids.flat().map((id) => `(${id})`).sort();

const home = new Home({
  config: '[server]\nfeatures=follower',
  env: { HOWDAH_PLUGIN_PATH: path.join(build, 'tests/plugins/feed') },
});
let databases = 0;

/** A consumer that keeps its position in memory. */
class Consumer {
  constructor(site, watch) {
    this.site = site;
    this.watch = { name: 'test', table: 'items', ...watch };
  }

  async start() {
    this.position = (await this.site.step('watch', this.watch)).position;
    return this;
  }

  async batch(limit) {
    const { position, ...batch } = await this.site.step('read', { position: this.position, limit });
    this.position = position;
    return batch;
  }

  /** Every key since the last time. It also holds the cheap question to the same answer. */
  async changes() {
    const { changed } = await this.site.step('poll', { positions: [this.position] });
    const batches = [await this.batch()];
    while (batches.at(-1).more) batches.push(await this.batch());
    const keys = [...new Set(batches.flatMap((batch) => batch.keys))].sort();
    assert.deepEqual(changed, [keys.length > 0]);
    return keys;
  }

  async expect(...ids) {
    assert.deepEqual(await this.changes(), keysOf(...ids));
  }

  async expectRescan(reason) {
    const error = await this.site.refused('read', { position: this.position }, RESCAN);
    assert.equal(error.details.reason, reason);
    assert.doesNotMatch(error.message, /_/);
  }

  /** Expects the demand for a rescan, also once another consumer has mended the watch. */
  async recover(reason) {
    assert.deepEqual(await this.site.step('poll', { positions: [this.position] }), { changed: [true] });
    await this.expectRescan(reason);
    await this.site.watch(this.watch);
    await this.expectRescan(reason);
    await this.start();
    await this.expect();
  }

  async rows(keys) {
    return (await this.site.step(keys ? 'fetch' : 'scan', { ...this.watch, keys })).rows;
  }
}

/** A database of a plain role's, as a project is. */
export class Site {
  #clients = [];

  /** `context` closes it when the test ends. */
  static async create(context, postgres, schema, { port } = {}) {
    const site = new Site();
    site.postgres = postgres;
    site.name = `site_${++databases}`;
    await postgres.sql(`CREATE ROLE ${site.name} LOGIN PASSWORD 'secret'`);
    await postgres.sql(`CREATE DATABASE ${site.name} OWNER ${site.name}`);
    site.url = postgres.url(site.name, `${site.name}:secret`);
    site.peer = home.stdioOn(postgres.url(site.name, `${site.name}:secret`, port));
    context?.after(() => site.close());
    await site.reconnect();
    await site.sql(schema);
    return site;
  }

  async reconnect() {
    this.client = await this.connect();
  }

  async connect(login) {
    this.#clients.push(await connect(login ? this.postgres.url(this.name, login) : this.url));
    return this.#clients.at(-1);
  }

  /** Always in the same session, so that plans made before a change of schema are put to the test. */
  async sql(text, values) {
    return [await this.client.query(text, values)].flat().at(-1).rows;
  }

  async value(text) {
    return Object.values((await this.sql(text))[0])[0];
  }

  admin(text) {
    return this.postgres.sql(text, this.name);
  }

  step(step, args) {
    return this.peer.call('follow', { step, ...args });
  }

  refused(step, args, code) {
    return this.peer.refused('follow', { step, ...args }, code);
  }

  watch(watch) {
    return new Consumer(this, watch).start();
  }

  /** Each of the table's triggers as its last word and its pg_trigger.tgenabled. */
  triggers(table = 'items') {
    return this.value(`SELECT string_agg(split_part(tgname, '_', 4) || ':' || tgenabled::text, ' ' ORDER BY tgname)
                       FROM pg_trigger WHERE tgrelid = '${table}'::regclass`);
  }

  loggedKeys() {
    return this.value('SELECT coalesce(sum(greatest(cardinality(keys), 1)), 0)::int FROM howdah.feed_log');
  }

  /** Makes the tables of the consumer that keeps its position with its work. */
  createMirror() {
    return this.sql(`CREATE TABLE mirror (key text PRIMARY KEY, value text);
                     CREATE TABLE mirror_state AS SELECT NULL::text AS position`);
  }

  mirror(args) {
    return this.step('mirror', { name: 'mirror', table: 'items', ...args });
  }

  async assertMirrored(args) {
    while ((await this.mirror(args)).more);
    assert.deepEqual(
      await this.sql('SELECT value FROM mirror ORDER BY 1'),
      await this.sql('SELECT items::text AS value FROM items ORDER BY 1'),
    );
  }

  async close() {
    await Promise.all(this.#clients.map((client) => client.end()));
    await this.peer.close();
  }
}
