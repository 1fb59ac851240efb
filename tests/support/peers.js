// Bare MCP clients, which can also send what the official ones would not.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import readline from 'node:readline';
import { root, sleep, until } from './basics.js';

export const MODERN = '2026-07-28';
export const META = {
  'io.modelcontextprotocol/protocolVersion': MODERN,
  'io.modelcontextprotocol/clientCapabilities': {},
};

let lastId = 0;
export function modern(method, params = {}) {
  return { jsonrpc: '2.0', id: ++lastId, method, params: { ...params, _meta: META } };
}

export function legacy(method, params) {
  return { jsonrpc: '2.0', id: ++lastId, method, params };
}

export function initialize(protocolVersion) {
  const clientInfo = { name: 'test', version: '1' };
  return legacy('initialize', { protocolVersion, capabilities: {}, clientInfo });
}

// tests/run reads this list, and fails for a tool that no test has seen succeed.
const succeeded = new Set();
function noteSuccess(tool) {
  const scratch = process.env.HOWDAH_TEST_SCRATCH;
  if (scratch && !succeeded.has(tool)) fs.appendFileSync(`${scratch}/succeeded`, `${tool}\n`);
  succeeded.add(tool);
}

const isBundled = (tool) => fs.readdirSync(`${root}/plugins`).some((plugin) => fs.existsSync(`${root}/plugins/${plugin}/tools/${tool}.json`));

class Peer {
  async tools() {
    const reply = await this.exchange(modern('tools/list'));
    assert.ok(reply.result, JSON.stringify(reply));
    return reply.result.tools;
  }

  async names() {
    return (await this.tools()).map((tool) => tool.name).sort();
  }

  async attempt(name, args = {}) {
    const reply = await this.exchange(modern('tools/call', { name, arguments: args }));
    assert.ok(reply.result, JSON.stringify(reply));
    if (!reply.result.isError) noteSuccess(name);
    return reply.result;
  }

  /** A call that must succeed. Returns the result without its request_id. */
  async call(name, args) {
    const { content, structuredContent, isError } = await this.attempt(name, args);
    assert.ok(!isError, content[0].text);
    assert.deepEqual(JSON.parse(content[0].text), structuredContent);
    const { request_id: id, ...result } = structuredContent;
    assert.match(id, /^req_/);
    if (result.status === 'action_required' && isBundled(name)) assert.doesNotMatch(result.summary, /^Run the tool /, `${name} has no summary of its own`);
    return result;
  }

  /** A call that must fail with `code`. Returns the error. */
  async refused(name, args, code) {
    const { content, structuredContent, isError } = await this.attempt(name, args);
    assert.equal(isError, true, content[0].text.slice(0, 500));
    assert.equal(structuredContent, undefined);
    const { error, request_id: id } = JSON.parse(content[0].text);
    assert.match(id, /^req_/);
    assert.ok(error.message && error.hint && typeof error.retryable === 'boolean');
    assert.equal(error.code, code, error.message);
    return error;
  }

  async confirmed(name, args = {}) {
    const { confirmation } = await this.call(name, args);
    return this.call(name, { ...args, confirmation });
  }

  async rows(table, args) {
    return (await this.call('read_table_rows', { table_name: table, ...args })).rows;
  }

  /** Every page of a listing. */
  async pages(name, args) {
    const pages = [await this.call(name, args)];
    while (pages.at(-1).has_more && pages.length < 2000) {
      pages.push(await this.call(name, { ...args, cursor: pages.at(-1).next_cursor }));
    }
    return pages;
  }

  async allRows(table, args) {
    const pages = await this.pages('read_table_rows', { table_name: table, ...args });
    return pages.flatMap((page) => page.rows);
  }

  upsert(table, row, more) {
    return this.call('upsert_row', upsertOf(table, row, more));
  }
}

export function upsertOf(table, row, more) {
  return { table, row, conflict_columns: ['id'], idempotency_key: randomUUID(), ...more };
}

export class HttpPeer extends Peer {
  constructor(url, token) {
    super();
    this.url = url;
    this.token = token;
  }

  /** Sends the headers that the message calls for; a null in `headers` takes one away. */
  async post(message, headers = {}, options = {}) {
    const version = message.params?._meta?.['io.modelcontextprotocol/protocolVersion'];
    const all = {
      'content-type': 'application/json',
      authorization: this.token && `Bearer ${this.token}`,
      'mcp-protocol-version': version,
      'mcp-method': version && message.method,
      'mcp-name': version && (message.params.name ?? message.params.uri),
      ...headers,
    };
    const response = await fetch(this.url, {
      method: 'POST',
      headers: Object.entries(all).filter(([, value]) => value),
      body: typeof message === 'string' ? message : JSON.stringify(message),
      ...options,
    });
    const text = await response.text();
    const body = text ? JSON.parse(text) : undefined;
    return { status: response.status, headers: response.headers, body };
  }

  async exchange(message) {
    return (await this.post(message)).body;
  }

  /** Returns the headers for a legacy session's later requests. */
  async openSession(revision) {
    const { headers } = await this.post(initialize(revision));
    return { 'mcp-session-id': headers.get('mcp-session-id') };
  }
}

export class StdioPeer extends Peer {
  replies = [];
  #waiting = [];

  constructor(running) {
    super();
    this.running = running;
    running.child.stdin.on('error', () => {});
    readline.createInterface({ input: running.child.stdout }).on('line', (line) => {
      this.replies.push(JSON.parse(line));
      for (const wake of this.#waiting.splice(0)) wake();
    });
  }

  /** Most calls take a few milliseconds, so a whole pause would be most of a test's time. */
  #pauseUntilLine() {
    return Promise.race([sleep(25), new Promise((wake) => this.#waiting.push(wake))]);
  }

  send(message) {
    const text = typeof message === 'string' ? message : JSON.stringify(message);
    this.running.child.stdin.write(`${text}\n`);
  }

  reply(id) {
    const probe = () => {
      const reply = this.replies.find((candidate) => candidate.id === id);
      assert.ok(reply || this.running.child.exitCode === null, this.running.log);
      return reply;
    };
    return until(`request ${id} is answered`, probe, undefined, () => this.#pauseUntilLine());
  }

  exchange(message) {
    this.send(message);
    return this.reply(message.id);
  }

  close() {
    this.running.child.stdin.end();
    return this.running.exit();
  }
}
