// Timing single calls.
import http from 'node:http';
import { modern, MODERN } from '../support/peers.js';

export async function time(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** fetch() alone would add more than a millisecond that is the client's. */
export function keepAlive(url, token) {
  const agent = new http.Agent({ keepAlive: true });
  const post = (name, args) => new Promise((resolve) => {
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json', 'mcp-protocol-version': MODERN, 'mcp-method': 'tools/call', 'mcp-name': name };
    const request = http.request(url, { method: 'POST', headers, agent }, (response) => {
      const chunks = [];
      response.on('data', (chunk) => chunks.push(chunk)).on('end', () => resolve(JSON.parse(Buffer.concat(chunks)).result.structuredContent));
    });
    request.end(JSON.stringify(modern('tools/call', { name, arguments: args })));
  });
  return { post, close: () => agent.destroy() };
}
