// TLS, and the public URL of a server behind a proxy.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { after, test } from 'node:test';
import tls from 'node:tls';
import { range, until } from '../support/basics.js';
import { makeCertificate, openssl } from '../support/certificate.js';
import { Home } from '../support/home.js';
import { MODERN, modern } from '../support/peers.js';

const pair = makeCertificate();
const homeWith = (settings) => new Home({ config: `[server]\nfeatures=docs,fixture\n${settings}` });
const server = await homeWith(`${pair.settings}\nallowed_hosts=db.example`).serve(['--no-auth']);
const impatient = await homeWith(`${pair.settings}\nrequest_timeout=1`).serve(['--no-auth']);
after(() => Promise.all([server.stop(), impatient.stop()]));

const HEALTH = 'GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n';
const LAST = HEALTH.replace('\r\n\r\n', '\r\nConnection: close\r\n\r\n');

async function open(target = server, options = {}) {
  const socket = tls.connect({ host: '127.0.0.1', port: target.port, ca: pair.cert, ...options });
  await once(socket, 'secureConnect');
  return socket;
}

async function request(url, { body, ...options } = {}) {
  const client = String(url).startsWith('https') ? https : http;
  const [response] = await once(client.request(url, { ca: pair.cert, servername: 'localhost', agent: false, ...options }).end(body), 'response');
  return { status: response.statusCode, body: await text(response) };
}

const closed = (socket) => new Promise((resolve) => socket.on('error', () => {}).on('close', resolve).resume());

test('MCP works over TLS 1.2 and 1.3, and over nothing older', async () => {
  assert.match(server.url, /^https:\/\/127\.0\.0\.1:/);
  for (const version of ['TLSv1.2', 'TLSv1.3']) {
    const headers = { 'content-type': 'application/json', 'mcp-protocol-version': MODERN, 'mcp-method': 'tools/list' };
    const body = JSON.stringify(modern('tools/list')) + ' '.repeat(900000);
    const answer = await request(server.url, { method: 'POST', headers, body, minVersion: version, maxVersion: version });
    assert.ok(JSON.parse(answer.body).result.tools.some((tool) => tool.name === 'search_docs'));
  }
  const old = { minVersion: 'TLSv1', maxVersion: 'TLSv1.1', ciphers: 'DEFAULT@SECLEVEL=0' };
  await assert.rejects(open(server, old), { code: 'ERR_SSL_TLSV1_ALERT_PROTOCOL_VERSION' });
});

test('pipelined requests are all answered, in records of any size', async () => {
  const socket = await open();
  for (const character of HEALTH) socket.write(character);
  socket.write(HEALTH.repeat(2000) + LAST);
  assert.equal((await text(socket)).match(/HTTP\/1\.1 200/g).length, 2002);
});

test('the limits on a head and a body hold', async () => {
  const cases = { 431: `GET / HTTP/1.1\r\nX: ${'x'.repeat(40000)}`, 413: 'POST /mcp HTTP/1.1\r\nContent-Length: 99999999\r\n\r\n' };
  for (const [status, sent] of Object.entries(cases)) {
    const socket = await open();
    socket.write(sent);
    assert.match(await text(socket), new RegExp(`^HTTP/1.1 ${status} .*"hint"`, 's'));
  }
});

test('half a handshake, half a record and half a head all run out of time', async () => {
  const rested = await open(impatient);
  const handshake = net.connect(impatient.port, '127.0.0.1');
  handshake.write(Buffer.from([0x16, 3, 1, 1, 0, 1]));
  const dropped = closed(handshake);
  const records = [[0x17, 3], [0x17, 3, 3, 1, 0], [0x17, 3, 3, 1, 0, 7]].map(async (bytes) => {
    const below = net.connect(impatient.port, '127.0.0.1');
    const above = await open(impatient, { socket: below, maxVersion: 'TLSv1.2' });
    below.write(Buffer.from(bytes));
    assert.match(await text(above), /^HTTP\/1.1 408/);
  });
  const head = await open(impatient);
  head.write('GET /healthz HT');
  assert.match(await text(head), /^HTTP\/1.1 408/);
  await Promise.all([dropped, ...records]);
  rested.write(LAST);
  assert.match(await text(rested), /^HTTP\/1.1 200/);
});

test('plain HTTP is told what is wrong, and other bytes are dropped', async () => {
  const { status, body } = await request(server.url.replace('https', 'http'));
  assert.deepEqual([status, JSON.parse(body).error.hint], [426, 'Begin the URL with https://.']);
  const noise = net.connect(server.port, '127.0.0.1');
  noise.write(Buffer.alloc(100, 0xff));
  await closed(noise);
});

test('a stream is delivered, and its reader is missed when it leaves', async () => {
  const streams = async () => JSON.parse((await request(new URL('/fixture/state', server.url))).body).streams;
  const whole = await request(new URL('/fixture/stream?chunks=20&bytes=100000', server.url));
  assert.equal(whole.body.length, 20 * 100000);
  await until('that stream is gone', async () => (await streams()) === 0);
  const socket = await open();
  socket.write('GET /fixture/stream?chunks=9999999&bytes=1 HTTP/1.1\r\nHost: localhost\r\n\r\n');
  assert.match(String((await once(socket, 'data'))[0]), /^HTTP\/1.1 200/);
  await until('the stream is counted', async () => (await streams()) === 1);
  socket.end();
  await until('the stream is gone', async () => (await streams()) === 0);
});

test('connections that end in any way leave no descriptor', async () => {
  const before = server.descriptors;
  const sockets = await Promise.all(range(60).map(() => open()));
  sockets.forEach((socket, i) => (i % 2 ? socket.destroy() : socket.on('error', () => {}).end(HEALTH).resume()));
  await until('the descriptors are closed', () => server.descriptors <= before);
});

test('an allowed host is an allowed origin only with the scheme and port of the server', async () => {
  const status = async (origin) => (await request(new URL('/healthz', server.url), { headers: { origin } })).status;
  assert.equal(await status(`https://db.example:${server.port}`), 200);
  for (const origin of ['https://db.example', `http://db.example:${server.port}`, `https://other.example:${server.port}`, 'null']) {
    assert.equal(await status(origin), 403, origin);
  }
});

test('a renewed certificate is used without a restart, and half a renewal is not', async () => {
  const [first, second] = [makeCertificate('first'), makeCertificate('second')];
  const home = homeWith('tls_certificate=both.pem\ntls_key=both.pem');
  const install = (...parts) => fs.writeFileSync(path.join(home.folder, 'both.pem'), Buffer.concat(parts));
  install(first.key, first.cert);
  const renewing = await home.serve(['--no-auth']);
  const subject = async () => {
    const socket = await open(renewing, { ca: [first.cert, second.cert] });
    const { CN } = socket.getPeerCertificate().subject;
    socket.destroy();
    return CN;
  };
  const old = await open(renewing, { ca: first.cert });
  install(first.key, second.cert);
  await until('the mismatch is reported', async () => {
    assert.equal(await subject(), 'first');
    return /keeping the previous certificate.*does not match/.test(renewing.log);
  });
  install(second.key, second.cert);
  await until('the new one is used', async () => (await subject()) === 'second');
  old.write(LAST);
  assert.match(await text(old), /^HTTP\/1.1 200/);
  await renewing.stop();
});

test('bad settings stop the start, and name the cause', () => {
  const locked = `${pair.keyFile}.locked`;
  openssl('pkey', '-in', pair.keyFile, '-aes128', '-passout', 'pass:secret', '-out', locked);
  const files = (certificate, key) => `tls_certificate=${certificate}\ntls_key=${key}`;
  const cases = [
    [`tls_key=${pair.keyFile}`, /only one of tls_certificate and tls_key/],
    [files('absent.pem', pair.keyFile), /tls_certificate: cannot read .*absent\.pem: No such file/],
    [files(pair.keyFile, pair.keyFile), /holds no usable certificate/],
    [files(pair.certificateFile, pair.certificateFile), /holds no private key/],
    [files(pair.certificateFile, makeCertificate().keyFile), /does not match the certificate/],
    [files(pair.certificateFile, locked), /has a passphrase/],
    ...['db.example', 'ftp://db.example', 'https://', 'https://me@db.example', 'https://db.example?a=b', 'https://db.example/a"b'].map(
      (url) => [`public_url=${url}`, /public_url must be an http or https URL/],
    ),
  ];
  for (const [settings, complaint] of cases) {
    assert.match(homeWith(settings).complaint(['serve', '--listen', '127.0.0.1:0']), complaint);
  }
  const proxied = homeWith('public_url=https://db.example');
  assert.match(proxied.complaint(['serve', '--listen', '127.0.0.1:0', '--no-auth']), /everyone who reaches https:\/\/db.example/);
});

test("the public URL's host and origin are allowed", async () => {
  const proxied = await homeWith('public_url=https://DB.example:8443/mcp/').serve();
  const status = async (headers) => (await request(new URL('/healthz', proxied.url), { headers })).status;
  assert.equal(await status({ host: 'db.example:8443', origin: 'https://db.example:8443' }), 200);
  assert.equal(await status({ host: 'db.example' }), 200);
  assert.equal(await status({ host: 'db.example.other.example' }), 403);
  assert.equal(await status({ host: 'db.example', origin: 'https://db.example' }), 403);
  await proxied.stop();
});
