// What the listener does that libsoup's own server would not.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import { after, test } from 'node:test';
import { range, sanitized, sleep, until } from '../support/basics.js';
import { Home } from '../support/home.js';

const config = (more) => `[server]\nfeatures=docs,fixture\n${more}`;
const server = await new Home({ config: config('allowed_hosts=db.example\nallowed_origins=https://app.example') }).serve(['--no-auth']);
const impatient = await new Home({ config: config('request_timeout=1\nidle_timeout=1') }).serve(['--no-auth']);
after(() => Promise.all([server.stop(), impatient.stop()]));

const HEALTH = 'GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n';
const post = (headers) => `POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n${headers}\r\n\r\n`;
const INITIALIZE = '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25"}}';

async function open(target = server) {
  const socket = net.connect(target.port, '127.0.0.1');
  socket.text = '';
  socket.on('data', (chunk) => (socket.text += chunk)).on('error', () => {});
  socket.ended = new Promise((resolve) => socket.on('close', resolve));
  await once(socket, 'connect');
  return socket;
}

async function ask(socket, request, expected = /\}$/) {
  socket.text = '';
  socket.write(request);
  while (!expected.test(socket.text)) {
    await Promise.race([once(socket, 'data'), socket.ended.then(() => assert.match(socket.text, expected))]);
  }
  return socket.text;
}

async function statusOf(request, target) {
  const socket = await open(target);
  const text = await ask(socket, request, /\r\n\r\n/);
  socket.destroy();
  return Number(text.split(' ')[1]);
}

const streams = async (target = server) => (await (await fetch(new URL('/fixture/state', target.url))).json()).streams;

test('a keep-alive connection that the client closes leaves no descriptor', async () => {
  const before = server.descriptors;
  for (let round = 0; round < 20; round++) {
    await Promise.all(range(100).map(() => statusOf(HEALTH)));
  }
  await until('the descriptors are closed', () => server.descriptors <= before);
});

test('it has exactly one listening socket', () => {
  const { pid } = server.child;
  const own = fs.readdirSync(`/proc/${pid}/fd`).map((name) => fs.readlinkSync(`/proc/${pid}/fd/${name}`));
  const table = (name) => fs.readFileSync(`/proc/${pid}/net/${name}`, 'utf8').trim().split('\n').map((line) => line.trim().split(/\s+/));
  const listening = table('tcp').filter((row) => row[3] === '0A').map((row) => `socket:[${row[9]}]`);
  const local = table('unix').filter((row) => row[3] === '00010000').map((row) => `socket:[${row[6]}]`);
  assert.equal(own.filter((link) => [...listening, ...local].includes(link)).length, 1);
});

test('keep-alive, pipelining, chunks, and Expect: 100-continue', async () => {
  const socket = await open();
  const whole = post(`Content-Length: ${INITIALIZE.length}`) + INITIALIZE;
  assert.match(await ask(socket, HEALTH), /200 OK/);
  await ask(socket, whole + HEALTH + whole, /serverInfo[^]*"ok"[^]*serverInfo.*\}$/);
  await ask(socket, post(`Content-Length: ${INITIALIZE.length}\r\nExpect: 100-continue`), /100 Continue[^]*\r\n\r\n/);
  await ask(socket, INITIALIZE, /serverInfo.*\}$/);
  for (const byte of whole.slice(0, -1)) socket.write(byte);
  await ask(socket, '}', /serverInfo.*\}$/);
  const chunked = `${post('Transfer-Encoding: chunked')}${INITIALIZE.length.toString(16)}\r\n${INITIALIZE}\r\n0\r\n\r\n`;
  await ask(socket, chunked + HEALTH, /serverInfo[^]*"ok"/);
  const pieces = [...INITIALIZE].map((character) => `01;name=value\r\n${character}\r\n`).join('');
  for (const byte of `${post('Transfer-Encoding: chunked')}${pieces}0\r\nTrailer: x\r\n\r`) socket.write(byte);
  await ask(socket, '\n', /serverInfo.*\}$/);
  assert.match(await ask(socket, HEALTH.replace('GET', 'HEAD') + HEALTH), /Content-Length: 15\r\nDate: \w{3}, .* GMT\r\n\r\nHTTP\/1.1 200/);
  await ask(socket, HEALTH.replace('1.1', '1.0'));
  await socket.ended;
});

test('1,000 idle connections are all still served', async () => {
  const sockets = await Promise.all(range(1000).map(() => open()));
  assert.equal(await statusOf(HEALTH), 200);
  for (const answer of await Promise.all(sockets.map((socket) => ask(socket, HEALTH)))) assert.match(answer, /200 OK/);
  sockets.forEach((socket) => socket.destroy());
});

test('it accepts again after running out of descriptors', async () => {
  const cramped = await new Home({ config: config('') }).serve(['--no-auth'], {
    prefix: ['sh', '-c', 'ulimit -n 40; exec 3</ 4</ 5</ 6</ 7</ 8</ 9</; exec "$@"', 'sh'],
  });
  const sockets = await Promise.all(range(100).map(() => open(cramped)));
  await until('it is full', () => cramped.descriptors >= 34);
  // The others are idle, so they make way.
  assert.equal(await statusOf(HEALTH, cramped), 200);
  sockets.forEach((socket) => socket.destroy());
  assert.equal(await statusOf(HEALTH, cramped), 200);
  await cramped.stop();
});

test('slow requests and idle connections are ended', async () => {
  const [head, body, idle] = await Promise.all(range(3).map(() => open(impatient)));
  const drip = setInterval(() => head.write('X: y\r\n'), 100);
  head.write('GET /healthz HTTP/1.1\r\n');
  body.write(`${post('Content-Length: 100')}{`);
  await ask(idle, HEALTH);
  await Promise.all([head.ended, body.ended, idle.ended]);
  clearInterval(drip);
  assert.match(head.text, /^HTTP\/1.1 408/);
  assert.match(body.text, /^HTTP\/1.1 408/);
});

test('a client that leaves halfway through its body is let go', async () => {
  const before = server.descriptors;
  const socket = await open();
  socket.end(`${post('Content-Length: 100')}{`);
  await socket.ended;
  await until('its descriptor is closed', () => server.descriptors <= before);
});

test('an oversized body is refused without being kept', async () => {
  const megabyte = 'x'.repeat(1 << 20);
  const forms = { 'Content-Length: 104857600': megabyte, 'Transfer-Encoding: chunked': `100000\r\n${megabyte}\r\n` };
  for (const [header, piece] of Object.entries(forms)) {
    const socket = await open();
    socket.write(post(header));
    for (let sent = 0; sent < 100 && socket.writable; sent++) {
      await new Promise((resolve) => socket.write(piece, resolve));
    }
    await socket.ended;
    assert.match(socket.text, /^HTTP\/1.1 413[^]*payload_exceeds_the_1_mib_mcp_limit/);
  }
  assert.equal(await statusOf(`GET / HTTP/1.1\r\nX: ${'x'.repeat(40000)}`), 431);
  if (!sanitized) assert.ok(server.memory('VmHWM') < 90);
});

test('a crowd of large requests that never end is held under a cap, and small ones are still served', async () => {
  const crowded = await new Home({ config: config('') }).serve(['--no-auth']);
  const sockets = await Promise.all(range(200).map(() => open(crowded)));
  const most = post('Content-Length: 4000000') + 'x'.repeat(2000000);
  await Promise.all(sockets.map((socket) => new Promise((resolve) => socket.write(most, resolve))));
  await until('those beyond the cap are refused', () => sockets.filter(({ text }) => text.startsWith('HTTP/1.1 503')).length >= 160);
  assert.equal(await statusOf(post(`Content-Length: ${INITIALIZE.length}`) + INITIALIZE, crowded), 200);
  if (!sanitized) assert.ok(crowded.memory('VmHWM') < 160);
  sockets.forEach((socket) => socket.destroy());
  await until('the room is given back', async () => (await statusOf(post('Content-Length: 1000000') + INITIALIZE.padEnd(1000000), crowded)) === 200);
  await crowded.stop();
});

test('a bad length or chunk size is not taken for an empty body', async () => {
  for (const header of ['Content-Length: abc', 'Content-Length: -1', 'Content-Length: 2\r\nContent-Length: 3', 'Content-Length: 0', 'Content-Length : 2', 'X: y\r\n Content-Length: 2']) {
    assert.equal(await statusOf(`${post(header)}{}`), 400, header);
  }
  for (const chunks of ['zz\r\n{}\r\n', '0x2\r\n{}\r\n', '-2\r\n{}\r\n', '2\n{}\r\n', '1\r\n{}\r\n', '2;a\rb\r\n{}\r\n']) {
    assert.match(await ask(await open(), `${post('Transfer-Encoding: chunked')}${chunks}0\r\n\r\n`), /^HTTP\/1.1 400[^]*cannot be read/, chunks);
  }
  assert.equal(await statusOf(`${post('Transfer-Encoding: chunked\r\nContent-Length: 2')}0\r\n\r\n`), 400);
  for (const head of ['nonsense', 'GET /mcp?features=%zz HTTP/1.1\r\nHost: localhost']) {
    assert.match(await ask(await open(), `${head}\r\n\r\n`), /^HTTP\/1.1 400[^]*cannot be read/);
  }
});

test('a long stream arrives whole and is not kept', async () => {
  let bytes = 0;
  // The writer stays within 3 MB of the reader, since one that falls 4 MiB behind is disconnected.
  const response = await fetch(new URL('/fixture/stream?chunks=1500&bytes=100000&window=30', server.url));
  for await (const chunk of response.body) {
    bytes += chunk.length;
    if (bytes % 3_000_000 === 0) await (await fetch(new URL(`/fixture/read?chunks=${bytes / 100_000}`, server.url))).text();
  }
  assert.equal(bytes, 150_000_000);
  if (!sanitized) assert.ok(server.memory('VmHWM') < 90);
});

test('a stream ends when its client leaves, stops reading, or the server stops', async () => {
  const request = (bytes) => `GET /fixture/stream?chunks=9999999&bytes=${bytes} HTTP/1.1\r\nHost: localhost\r\n\r\n`;
  const leaving = await open();
  await ask(leaving, request(1), /x/);
  leaving.destroy();
  await until('the writer is told', async () => (await streams()) === 0);

  const stalled = await open();
  await ask(stalled, request(100000), /xx/);
  stalled.pause();
  await until('the writer is told', async () => (await streams()) === 0);
  stalled.destroy();

  const stopping = await new Home({ config: config('') }).serve(['--no-auth']);
  const reader = await open(stopping);
  await ask(reader, request(1), /xx|x\r\n/);
  await sleep(20);
  await Promise.all([stopping.stop(), reader.ended]);
  assert.match(reader.text, /\r\n0\r\n\r\n$/);
});

test('ranges are ignored', async () => {
  assert.equal(await statusOf(HEALTH.replace('\r\n\r\n', '\r\nRange: bytes=0-1,3-4\r\n\r\n')), 200);
});

test('damaged, cut and abandoned requests leave it serving, with nothing held', async () => {
  const requests = [
    HEALTH,
    post(`Content-Length: ${INITIALIZE.length}`) + INITIALIZE,
    `${post('Expect: 100-continue\r\nTransfer-Encoding: chunked')}2\r\n{}\r\n0\r\n\r\n`,
    'GET /fixture/stream?chunks=3&bytes=9 HTTP/1.1\r\nHost: localhost\r\n\r\n',
    'GET /readyz HTTP/1.0\r\n\r\n',
  ];
  let seed = 1;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  const before = server.descriptors;
  for (let round = 0; round < 100; round++) {
    const sockets = await Promise.all(range(20).map(() => open()));
    for (const socket of sockets) {
      const bytes = Buffer.from(requests[below(requests.length)] + requests[below(requests.length)]);
      if (below(2)) bytes[below(bytes.length)] = below(256);
      socket.write(below(4) ? bytes : bytes.subarray(0, below(bytes.length)));
    }
    await sleep(below(10));
    for (const socket of sockets) socket[below(2) ? 'destroy' : 'resetAndDestroy']();
  }
  assert.equal(await statusOf(HEALTH), 200);
  await until('the descriptors are closed', () => server.descriptors <= before);
});

test('Host and Origin are each held against a list', async () => {
  const get = (host, origin) => statusOf(`GET /healthz HTTP/1.1\r\nHost: ${host}\r\n${origin ? `Origin: ${origin}\r\n` : ''}\r\n`);
  for (const host of ['localhost:1', '[::1]:80', 'DB.example']) assert.equal(await get(host), 200, host);
  for (const host of ['evil.example', 'localhost.evil.example', 'localhost:1@evil.example', 'localhost\r\nHost: localhost']) {
    assert.equal(await get(host), 403, host);
  }
  for (const origin of ['http://localhost:5173', 'https://app.example']) assert.equal(await get('localhost', origin), 200);
  for (const origin of ['null', 'http://localhost.evil.example', 'http://db.example']) {
    assert.equal(await get('db.example', origin), 403, origin);
  }
  const preflight = async (origin) => (await fetch(server.url, { method: 'OPTIONS', headers: { origin } })).headers.get('access-control-allow-origin');
  assert.deepEqual([await preflight('https://app.example'), await preflight('http://localhost:5173')], ['https://app.example', null]);
});
