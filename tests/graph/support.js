// What the tests of the graph share.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { sql } from '../support/postgres.js';

/** `table:id` as an entity. */
export function at(name) {
  const [, table, id] = name.match(/^(.*?):(.*)$/s);
  return { table, id };
}

export const nameOf = ({ table, id }) => `${table}:${id}`;
export const namesOf = ({ results }) => results.map(({ node }) => nameOf(node));

export const table = (name, more) => ({ table: name, id_columns: ['id'], ...more });

/** `link('pet.owner', 'person.id')` is labelled `owner`. */
export function link(from, to, more) {
  const [[from_table, from_column], [to_table, to_column]] = [from.split('.'), to.split('.')];
  return { from_table, from_column, to_table, to_column, label: from_column, ...more };
}

/** A project of its own, and the steps that an agent takes in it. */
export class Graph {
  static async create(home, server, schema) {
    const graph = new Graph();
    graph.home = home;
    graph.project = home.say('project', 'create', `p${randomUUID()}`);
    graph.url = home.say('project', 'url', graph.project);
    graph.peer = server.inProject(graph.project);
    if (schema) await graph.sql(schema);
    return graph;
  }

  /** The same graph, as another process sees it. */
  through(peer) {
    return Object.assign(Object.create(this), { peer });
  }

  sql(text, values) {
    return sql(this.url, text, values);
  }

  get file() {
    const files = fs.readdirSync(this.home.folder, { recursive: true });
    const found = files.find((file) => file.endsWith(`${this.project}.graph`));
    return found && path.join(this.home.folder, found);
  }

  async discover() {
    const { node_tables, relationships, filter_columns } = await this.peer.call('discover_graph_schema');
    return { registered_tables: node_tables, registered_relationships: relationships, filter_columns };
  }

  /** Without tables, it takes what discovery offers. */
  async build(tables, links, filters) {
    const configuration = tables ? { registered_tables: tables, registered_relationships: links, filter_columns: filters } : await this.discover();
    await this.peer.confirmed('configure_graph', configuration);
    await this.peer.confirmed('build_graph');
    return this;
  }

  async status() {
    return (await this.peer.call('get_graph_status')).graph;
  }

  expand(start, more) {
    return this.peer.call('expand_graph', { start: at(start), limit: 1000, ...more });
  }

  async around(start, more) {
    return namesOf(await this.expand(start, more));
  }

  async path(source, target, more) {
    return (await this.peer.call('find_graph_path', { source: at(source), target: at(target), ...more })).paths[0];
  }

  refused(start, more, code) {
    return this.peer.refused('expand_graph', { start: at(start), ...more }, code);
  }
}

export const SHOP = `
  CREATE TABLE customer (id int PRIMARY KEY, name text, vip boolean, referrer int REFERENCES customer ON DELETE SET NULL);
  CREATE TABLE product (id text PRIMARY KEY, name text, status int, embedding vector(2));
  CREATE TABLE purchase (id bigint PRIMARY KEY, buyer int REFERENCES customer ON DELETE CASCADE,
                         item text REFERENCES product, status text, total numeric);
  INSERT INTO customer VALUES (1, 'Ada', true, NULL), (2, 'Bo', false, 1), (3, 'Cy', false, 2), (4, 'Di', NULL, NULL);
  INSERT INTO product VALUES ('pen', 'Pen', 1, '[1,0]'), ('ink', 'Ink', 2, '[0,1]');
  INSERT INTO purchase VALUES (9, 1, 'pen', 'paid', 1.50), (10, 1, 'ink', 'open', 2), (11, 3, 'pen', 'paid', 3)`;

export const SHOP_TABLES = [table('customer'), table('product'), table('purchase')];
export const SHOP_LINKS = [link('customer.referrer', 'customer.id'), link('purchase.buyer', 'customer.id'), link('purchase.item', 'product.id')];
