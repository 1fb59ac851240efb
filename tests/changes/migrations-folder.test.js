// `howdah migrations`, on folders as people keep them.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { makeFolder, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { connect, countWaiting, Postgres, sql } from '../support/postgres.js';

const postgres = await Postgres.create();
const url = postgres.url();
const home = new Home({ env: { URL: url } });

/** Leaves only a table `log` in the database, and makes a folder. The home has never been set up. */
async function prepare(files) {
  await sql(url, 'DROP SCHEMA IF EXISTS public, howdah_migrations CASCADE; CREATE SCHEMA public; CREATE TABLE log (id serial, word text)');
  const folder = makeFolder();
  const write = (more) => Object.entries(more).forEach(([file, text]) => {
    fs.mkdirSync(path.dirname(path.join(folder, file)), { recursive: true });
    fs.writeFileSync(path.join(folder, file), text);
  });
  write(files);
  const apply = ['migrations', 'apply', folder, '--database-url-env', 'URL', '--yes'];
  const states = () => home.json('migrations', 'list', folder, '--database-url-env', 'URL').migrations.map((each) => `${each.name} ${each.state}`);
  const words = async () => (await sql(url, 'SELECT word FROM log ORDER BY id')).map((row) => row.word);
  return { folder, write, apply, states, words };
}
const log = (word) => `INSERT INTO log (word) VALUES ('${word}');\n`;

test('files run once and in natural order, and nothing that migrates down runs', async () => {
  const { apply, states, words, write } = await prepare({
    '10_c.SQL': log('ten'), '2_b.up.sql': log('two'), '2_b.down.sql': log('down'), '01_a.sql': `\ufeff${log('one')}`, 'README.md': 'x', '.hidden.sql': 'x',
    '11_goose.sql': `-- +goose Up\n${log('goose')}-- +goose Down\n${log('down')}`, '12_dbmate.sql': `-- migrate:up\r\n${log('dbmate')}-- migrate:down\r\n${log('down')}`,
    '13_prisma/migration.sql': log('prisma'), '13_prisma/down.sql': log('down'), '14_scale_down.sql': log('scale'), '15_x_up.sql': log('x'), '15_x_down.sql': log('down'),
    '15_y_dump.sql': `\\restrict k3y\n/*\n-- Down Migration\n*/ SELECT E'\\'';\n${log('\n-- migrate:down')}\\unrestrict k3y\n-- migrate:down\n${log('down')}`,
    '16_empty.sql': '-- later\n', '17_large.sql': `${'-- padding\n'.repeat(20000)}DO $$ BEGIN ${log('large')} END $$`,
  });
  assert.match(home.complaint(apply.slice(0, -1)), /01_a\.sql\n {2}2_b\.up\.sql[^]*not confirmed[^]*--yes/);
  assert.deepEqual(await words(), []);
  assert.deepEqual(states().slice(0, 3), ['01_a pending', '2_b pending', '10_c pending']);
  assert.match(home.say(...apply), /^Applied 01_a\.sql\n/);
  write({ '01_a.sql': `${log('one').replace('\n', '\r\n')}\r\n` });
  assert.equal(home.say(...apply), 'Nothing to apply.');
  assert.deepEqual(await words(), ['one', 'two', 'ten', 'goose', 'dbmate', 'prisma', 'scale', 'x', '\n-- migrate:down', 'large']);
  assert.equal(fs.existsSync(path.join(home.folder, 'postgres.state')), false);
});

test('an edited or renamed file stops everything; a late or missing one is told of', async () => {
  const { folder, apply, states, words, write } = await prepare({ '2.sql': log('two'), '3.sql': log('three') });
  home.say(...apply);
  write({ '1.sql': log('one'), '3.sql': log('edited') });
  assert.match(home.complaint(apply), /3\.sql was edited after it ran/);
  assert.deepEqual(states(), ['1 pending', '2 applied', '3 edited']);
  fs.rmSync(path.join(folder, '3.sql'));
  write({ '4.sql': log('three') });
  assert.match(home.complaint(apply), /4\.sql has already run, as "3"/);
  write({ '4.sql': Buffer.from(`\ufeff${log('four')}`, 'utf16le') });
  assert.match(home.complaint(apply), /4\.sql is not UTF-8/);
  fs.rmSync(path.join(folder, '4.sql'));
  assert.match(home.run(apply).stderr, /1\.sql sorts before[^]*"3" has run, but has no file/);
  assert.deepEqual(await words(), ['two', 'three', 'one']);
});

test('it stops at the first failure', async () => {
  const { apply, states, words } = await prepare({
    '1.sql': `${log('one')}ALTER TABLE log ADD UNIQUE (word)`, '2.sql': `${log('two')}${log('one')}`, '3.sql': log('three'),
  });
  assert.match(home.complaint(apply), /2\.sql: statement 2, line 2: duplicate key.*\nKey \(word\)=\(one\) already exists/);
  assert.deepEqual([await words(), states()], [['one'], ['1 applied', '2 pending', '3 pending']]);
});

test('two processes at once run each file once', async () => {
  const { apply, words } = await prepare({ '1.sql': `SELECT pg_sleep(0.2); ${log('one')}`, '2.sql': `CREATE INDEX CONCURRENTLY ON log (word); ${log('two')}` });
  for (const { status, stderr } of await Promise.all([home.spawn(apply).ended, home.spawn(apply).ended])) assert.equal(status, 0, stderr);
  assert.deepEqual(await words(), ['one', 'two']);
});

for (const survives of [true, false]) {
  test(`after a kill, a concurrent build that ${survives ? 'finished' : 'failed'} is settled`, async () => {
    const { apply, words } = await prepare({ '1.sql': `${log('before')}CREATE INDEX CONCURRENTLY ON log (word); ${log('after')}` });
    // A build waits for older snapshots.
    const reader = await connect(url);
    await reader.query('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1');
    const { child, ended } = home.spawn(apply);
    await until('the build waits', () => countWaiting(url));
    child.kill('SIGKILL');
    assert.match((await ended).stderr, /migration begin 1/);
    const [entry] = home.json('migrations', 'list', '--database-url-env', 'URL').migrations;
    assert.deepEqual([entry.state, entry.statements_done, entry.statement_in_doubt], ['incomplete', 1, 2]);
    if (!survives) await sql(url, "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'");
    await reader.end();
    home.say(...apply);
    assert.deepEqual(await words(), ['before', 'after']);
    assert.deepEqual(await sql(url, "SELECT indisvalid FROM pg_index WHERE indrelid = 'log'::regclass"), [{ indisvalid: true }]);
  });
}

test('logins that may not create a schema, or replace the ledger, keep one beside their tables', async () => {
  const { apply, words, write } = await prepare({ '1.sql': log('one') });
  await sql(url, "CREATE ROLE narrow LOGIN PASSWORD 'secret'; GRANT USAGE ON SCHEMA public TO narrow; GRANT ALL ON log, log_id_seq TO narrow");
  const env = { URL: postgres.url('postgres', 'narrow:secret') };
  home.say(...apply);
  write({ '2.sql': log('two') });
  assert.match(home.complaint(apply, { env }), /may neither replace nor create the view/);
  await sql(url, 'GRANT CREATE ON SCHEMA public TO narrow');
  assert.match(home.run(apply, { env }).stderr, /makes the view public\.howdah_migrations/);
  assert.equal(home.say(...apply), 'Nothing to apply.');
  assert.deepEqual(await words(), ['one', 'two']);
  write({ '3.sql': log('three') });
  await sql(url, 'ALTER ROLE narrow SET default_transaction_read_only = on');
  assert.match(home.complaint(apply, { env }), /read-only for this login/);
});

test('a baseline is recorded without running, and never swallows a later file', async () => {
  const { apply, words, write } = await prepare({ '9.sql': 'COPY log FROM stdin;\n\\.', '10.sql': log('ten'), '11.sql': log('eleven') });
  const baseline = ['--baseline', '10'];
  assert.match(home.complaint([...apply, '--baseline', '1']), /no migration named "1"/);
  assert.match(home.complaint([...apply.slice(0, -1), ...baseline]), /without running them:\n {2}9\.sql\n {2}10\.sql\nTo apply.*\n {2}11\.sql[^]*not confirmed/);
  const { stdout, stderr } = home.run([...apply, ...baseline]);
  assert.equal(stdout, 'Recorded 9.sql\nRecorded 10.sql\nApplied 11.sql\n');
  assert.match(stderr, /migration baseline 10/);
  const entries = await sql(url, "SELECT name, applied_by LIKE '%(baseline)' AS baseline FROM howdah_migrations.howdah_migrations ORDER BY applied_at, name");
  assert.deepEqual(entries.map(Object.values), [['9', true], ['10', true], ['11', false]]);
  assert.equal(home.say(...apply, '--baseline', '10.sql'), 'Nothing to apply.');
  write({ '8.sql': log('eight') });
  assert.match(home.complaint([...apply, ...baseline]), /8\.sql is pending, although the baseline/);
  assert.deepEqual(await words(), ['eleven']);
});
