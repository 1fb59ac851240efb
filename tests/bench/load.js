// A table of a million rows, and wrk reading from it.
import assert from 'node:assert/strict';
import { execFile, fork } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { promisify } from 'node:util';
import { atExit, range } from '../support/basics.js';
import { Home } from '../support/home.js';
import { HttpPeer, modern, MODERN } from '../support/peers.js';

export const ROWS = 1_000_000;
export const CONNECTIONS = 16;
export const workloads = [
  { rows: 1, target: 1.2, condition: (id) => ({ match: id }), sql: 'WHERE id = $1' },
  { rows: 100, target: 4, condition: (id) => ({ range: { gte: id } }), sql: 'WHERE id >= $1 ORDER BY id LIMIT 100' },
];

export function prepareEmptyHome(options) {
  const home = new Home(options);
  home.project = home.json('setup').project_id;
  home.url = home.say('project', 'url', 'default');
  home.token = home.say('token', 'create', '--role', 'developer');
  return home;
}

export async function prepareHome(options) {
  const home = prepareEmptyHome(options);
  await home.sql(`
    CREATE TABLE items AS
    SELECT id, 'Customer ' || id AS name, 'user' || id || '@example.org' AS email, id % 97 AS quantity,
           (id % 100000 / 100.0)::numeric(10, 2) AS price, id % 2 = 0 AS active,
           timestamptz '2030-01-01Z' + id * interval '1 s' AS created_at, md5(id::text) AS note
    FROM generate_series(1, ${ROWS}) AS id;
    ALTER TABLE items ADD PRIMARY KEY (id)`);
  await home.sql('VACUUM ANALYZE items');
  return home;
}

/** With a null `token`, it runs without authentication. */
export async function startHowdah(home, token = home.token) {
  const server = await home.serve(token ? [] : ['--no-auth']);
  return { server, ...describeHowdah('Howdah', server.peer(`?project_id=${home.project}`, token), token) };
}

/** Another build, which gets a home and a table of its own, since it may not open this one's store. */
export async function startOtherBuild(build) {
  const options = { env: { ...process.env, HOWDAH_TEST_BUILD: build }, stdio: ['ignore', 'inherit', 'inherit', 'ipc'] };
  const child = fork(path.join(import.meta.dirname, 'serve.js'), options);
  atExit(() => child.kill());
  const [{ url, token }] = await Promise.race([once(child, 'message'), once(child, 'exit').then(() => assert.fail(`${build} did not start`))]);
  return describeHowdah(path.basename(path.dirname(build)), new HttpPeer(url, token), token);
}

function describeHowdah(name, peer, token) {
  return {
    name,
    peer,
    headers: { ...(token && { authorization: `Bearer ${token}` }), 'mcp-protocol-version': MODERN, 'mcp-method': 'tools/call', 'mcp-name': 'read_table_rows' },
    message: ({ rows, condition }, id) =>
      modern('tools/call', { name: 'read_table_rows', arguments: { table_name: 'items', limit: rows, filter: { must: [{ key: 'id', ...condition(id) }] } } }),
    rowsOf: (result) => result.structuredContent.rows,
  };
}

export async function checkAnswer(side, workload) {
  const { body } = await side.peer.post(side.message(workload, 500), side.headers);
  assert.deepEqual(side.rowsOf(body.result).map((row) => row.id), range(workload.rows, 500), side.name);
}

/** Every answer is checked for rows, and one without counts as failed. */
export async function load(side, workload, duration) {
  const headers = Object.entries({ 'content-type': 'application/json', ...side.headers }).flatMap(([name, value]) => ['-H', `${name}: ${value}`]);
  const env = { ...process.env, BODY: JSON.stringify(side.message(workload, '{ID}')).replace('"{ID}"', '{ID}'), HIGHEST_ID: ROWS - 100 };
  const script = path.join(import.meta.dirname, 'load.lua');
  const { stdout } = await promisify(execFile)('wrk', ['-t1', `-c${CONNECTIONS}`, `-d${duration}s`, '-s', script, ...headers, side.peer.url], { env });
  const [rate, failed, p99] = stdout.match(/RESULT (\S+) (\d+) (\S+)/).slice(1).map(Number);
  return { rate, failed, p99 };
}

export async function measure(side, workload, duration) {
  if (side.measure) return side.measure(workload, duration);
  const { rate, failed } = await load(side, workload, duration);
  assert.equal(failed, 0, `${side.name} failed ${failed} calls`);
  return rate;
}
