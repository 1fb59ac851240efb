// What the tests of embeddings and collections share.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { until } from '../support/basics.js';

export const keyed = (args) => ({ idempotency_key: randomUUID(), ...args });
export const keysOf = ({ results }) => results.map((hit) => hit.source?.id ?? hit.source_key);
export const idsOf = (result) => keysOf(result).map(Number);
export const where = (key, condition) => ({ must: [{ key, ...condition }] });

export function assertNear(actual, expected) {
  const near = [actual].flat().length === [expected].flat().length && [actual].flat().every((value, i) => Math.abs(value - [expected].flat()[i]) < 1e-5);
  assert.ok(near, `${actual} is not ${expected}`);
}

export function define(table, { dimensions = 2, metric = 'l2', mode = 'existing', source, ...more } = {}) {
  return { name: table, source: { mode, schema_name: 'public', table_name: table, ...source }, vector: { dimensions, metric }, ...more };
}

/** The steps that an agent takes, through one peer. */
export class Agent {
  constructor(peer) {
    this.peer = peer;
  }

  async ended({ id }) {
    for (;;) {
      const { operation, terminal } = await this.peer.call('wait_for_operation', { operation_kind: 'context', operation_id: id });
      if (terminal) return operation;
    }
  }

  /** Confirms a tool that starts an operation, which must succeed. */
  async operate(tool, args) {
    const operation = await this.ended((await this.peer.confirmed(tool, keyed(args))).operation);
    assert.equal(operation.status, 'succeeded', JSON.stringify(operation.error));
    return operation;
  }

  async create(definition) {
    return (await this.operate('create_context_collection', definition)).collection_id;
  }

  async drop(name) {
    const { collection } = await this.peer.call('get_context_collection', { collection: name });
    return this.operate('delete_context_collection', { collection: name, confirm_collection_id: collection.id });
  }

  search(collection, query, more) {
    return this.peer.call('context_search', { collection, [Array.isArray(query) ? 'embedding' : 'text']: query, ...more });
  }

  plan(collection, plan) {
    return this.peer.call('search_full_text', { collection, plan });
  }

  words(collection, text, limit) {
    return this.plan(collection, { kind: 'full_text', text_query: text, limit });
  }

  async count(collection, filter) {
    return (await this.peer.call('count_context_points', { collection, filter })).count;
  }

  async settings(table, name, more) {
    const model = (await this.peer.call('list_embedding_models')).models.find((each) => each.name === name);
    const source = { source_schema: 'public', source_table: table, source_text_column: 'body', source_key_columns: ['id'] };
    return { name: table, ...source, model_id: model.id, dimensions: model.default_dimensions, ...more };
  }

  async embed(table, model, more) {
    return (await this.peer.confirmed('create_embedding_configuration', keyed(await this.settings(table, model, more)))).id;
  }

  steer(id, action) {
    return this.peer.confirmed('process_embeddings', { configuration_id: id, action });
  }

  /** Resolves with the configuration once it has that status. */
  async reach(id, status = 'current') {
    let last;
    const probe = async () => (last = await this.peer.call('get_embedding_configuration', { configuration_id: id })).status === status;
    await until(`it is ${status}`, probe, 90).catch(() => assert.fail(`it is not ${status}: ${JSON.stringify(last)}`));
    return last;
  }

  /** Embeds a table's `body`, and makes a collection of the table's name. Returns the configuration's id. */
  async index(table, model, settings, definition) {
    const id = await this.embed(table, model, settings);
    await this.reach(id);
    await this.create({ ...(await this.peer.call('get_embedding_context_handoff', { configuration_id: id })), ...definition });
    return id;
  }
}
