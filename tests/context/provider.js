// A stand-in for a remote model provider, on loopback, that can be told to misbehave.
import { once } from 'node:events';
import http from 'node:http';
import { Home } from '../support/home.js';

export const KEY = 'sk-test-5ecret';

/** How often a text has each of three words, so that a test can tell which vector is nearest. */
export const vectorOf = (text) => [...['apple', 'boat', 'cloud'].map((word) => text.split(word).length - 1), 0.01];
export const countWords = (texts) => texts.join(' ').split(/\s+/).length;

export class Provider {
  requests = [];
  /** Each is used for one request, in place of the answer. */
  faults = [];
  /** Asked about every request; it returns true if it has answered. */
  rule = () => false;

  static async start() {
    const provider = new Provider();
    const server = http.createServer(async (request, response) => {
      const body = JSON.parse(Buffer.concat(await request.toArray()));
      provider.requests.push({ url: request.url, ...body });
      if (request.headers.authorization !== `Bearer ${KEY}`) response.writeHead(401).end();
      else if (provider.faults.length > 0) provider.faults.shift()(response, body);
      else if (!provider.rule(response, body)) Provider.answer(response, body);
    });
    await once(server.listen(0, '127.0.0.1').unref(), 'listening');
    provider.url = `http://127.0.0.1:${server.address().port}/v1`;
    return provider;
  }

  /** The items come last first, as the API allows. */
  static answer(response, { input, dimensions }) {
    const data = input.map((text, index) => ({ index, embedding: vectorOf(text).slice(-(dimensions ?? 4)) })).reverse();
    response.end(JSON.stringify({ data, usage: { prompt_tokens: countWords(input) } }));
  }

  group(name, more = 'dimensions=4') {
    return `[model ${name}]\nurl=${this.url}\nkey_env=PROVIDER_KEY\n${more}\n`;
  }

  home(config) {
    return Home.ready({ config, env: { PROVIDER_KEY: KEY } });
  }

  /** The texts of each request since this was last called. */
  take() {
    return this.requests.splice(0).map(({ input }) => input);
  }
}

export const withStatus = (status, headers) => (response) => response.writeHead(status, headers).end(`{"error": "bad key ${KEY}"}`);
export const hangUp = (response) => response.destroy();

export function createNotes(home, table, bodies) {
  const rows = bodies.map((body, i) => `(${i + 1}, ${body === null ? 'NULL' : `$$${body}$$`})`);
  return home.sql(`CREATE TABLE ${table} (id int PRIMARY KEY, body text, views int DEFAULT 0); INSERT INTO ${table} VALUES ${rows}`);
}
