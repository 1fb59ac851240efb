// Rows of megabytes, over each kind of link.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { sanitized } from '../support/basics.js';
import { makeCertificate } from '../support/certificate.js';
import { Postgres } from '../support/postgres.js';
import { makeHome } from './support.js';

// On one core the server refills the socket between two reads, so a reader never finds it empty.
const [, core] = fs.readFileSync('/proc/self/status', 'utf8').match(/Cpus_allowed_list:\s+(\d+)/);
execFileSync('taskset', ['--all-tasks', '--cpu-list', '--pid', core, String(process.pid)]);

const postgres = await Postgres.create();
const { cert, key } = makeCertificate();
postgres.write('server.crt', cert);
postgres.write('server.key', key);
postgres.write('pg_hba.conf', 'host all all 127.0.0.1/32 trust\nlocal all all trust\n');
postgres.configure(`ssl=on\nunix_socket_directories='${postgres.folder}'`);
postgres.restart();

const links = {
  TCP: [`${postgres.url()}?sslmode=disable`, { ssl: false, local: false }],
  TLS: [`${postgres.url()}?sslmode=require`, { ssl: true, local: false }],
  'a local socket': [`postgresql://postgres@${encodeURIComponent(postgres.folder)}:${postgres.port}/postgres`, { ssl: false, local: true }],
};

for (const [name, [url, link]] of Object.entries(links)) {
  test(`over ${name}, a long row arrives and a huge one is given up while it comes`, async (context) => {
    const agent = makeHome({ env: { PGSANDBOX_ADMIN_DATABASE_URL: url } }).agent();
    context.after(() => agent.close());
    const box = await agent.make();
    const rows = async (sql) => (await box.run(sql)).rows;
    const failure = async (sql, code) => (await agent.refused('run_sql', { ...box.id, sql }, code)).message;
    assert.deepEqual(await rows('SELECT ssl, inet_client_addr() IS NULL AS local FROM pg_stat_ssl WHERE pid = pg_backend_pid()'), [link]);

    for (let round = 0; round < 3; round++) {
      assert.match(await failure("SELECT repeat(repeat('x', 1000), 60000)", 'pgsandbox_tool_failed'), /a row is too large/);
    }
    assert.ok(sanitized || agent.peer.running.memory('VmHWM') < 50);

    assert.equal((await rows("SELECT repeat(repeat('x', 1000), 8000) AS long, 'whole' AS last"))[0].last, 'whole');
    assert.deepEqual(await rows("DO $$ BEGIN FOR i IN 1..1000 LOOP RAISE NOTICE '%', repeat('n', 10000); END LOOP; END $$; SELECT 1 AS n"), [{ n: 1 }]);
    const ending = "SELECT repeat('x', 100000), n = 9 AND pg_terminate_backend(pg_backend_pid()) FROM generate_series(1, 20) AS n";
    assert.match(await failure(ending, 'postgres_connection_failed'), /connection to the database was lost/);
    assert.deepEqual(await rows('SELECT 2 AS n'), [{ n: 2 }]);
  });
}
