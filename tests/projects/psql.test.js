// `howdah psql`.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { assertHas, freePort, makeFolder, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { countWaiting } from '../support/postgres.js';

const home = new Home({ config: '[server]\nfeatures=projects\n' });
home.setUp();
const { username, password, port, pathname } = new URL(home.url);
const WHO = 'SELECT current_user, current_database(), inet_server_port()';
const OURS = `${username}|${pathname.slice(1)}|${port}\n`;
const QUIET = ['--', '-X', '-At'];

test('psql reads its input and gives its own exit status, on the only project', () => {
  assertHas(home.run(['psql', ...QUIET], { input: WHO }), { status: 0, stdout: OURS });
  assert.equal(home.run(['psql', ...QUIET, '-v', 'ON_ERROR_STOP=1'], { input: 'SELECT 1 / 0' }).status, 3);
  assertHas(home.run(['psql', ...QUIET, '-q', '-d', pathname.slice(1), '-c', '\\connect', '-c', WHO]), { status: 0, stdout: OURS });
  const records = home.json('audit').records.filter(({ tool }) => tool === 'psql');
  assert.deepEqual(records.map((record) => record.project_id), [home.project, home.project, home.project]);
});

test('no command line has the password, and Ctrl-C cancels the statement', async () => {
  const { child, ended } = home.spawn(['psql', ...QUIET, '-c', 'SELECT pg_sleep(600)']);
  await until('the statement runs', () => countWaiting(home.url));
  const words = fs.readFileSync(`/proc/${child.pid}/cmdline`, 'utf8').split('\0');
  assert.equal(path.basename(words[0]), 'psql');
  assert.ok(password.length > 8 && !words.join().includes(password));
  child.kill('SIGINT');
  assert.match((await ended).stderr, /canceling statement due to user request/);
});

test('the environment does not redirect it', async () => {
  const env = { PGHOST: makeFolder(), PGHOSTADDR: 'nowhere', PGPORT: await freePort(), PGDATABASE: 'other', PGUSER: 'other', PGPASSWORD: 'wrong', PGSERVICE: 'other', PGOPTIONS: '-c search_path=other', PGTZ: 'Asia/Tokyo' };
  const { stdout, stderr } = home.run(['psql', ...QUIET, '-c', WHO, '-c', 'SHOW search_path', '-c', 'SHOW TimeZone'], { env });
  assert.equal(stdout, `${OURS}"$user", public\nAsia/Tokyo\n`, stderr);
});

test("an attached project keeps its URL's options, also those that a service file cannot hold", () => {
  for (const [name, label] of [['plain', 'a #b=c'], ['spaced', 'ends in a space ']]) {
    home.attach(name, `${home.url}${home.url.includes('?') ? '&' : '?'}application_name=${encodeURIComponent(label)}&options=-c%20work_mem%3D7MB&sslpassword=phrase`);
    const { stdout, stderr } = home.run(['psql', '--project', name, ...QUIET, '-c', 'SHOW application_name', '-c', 'SHOW work_mem', '-c', '\\! cat /proc/$PPID/cmdline']);
    assert.ok(stdout.includes(`${label}\n7MB\n`) && stdout.includes('--dbname'), stdout + stderr);
    assert.ok(!stdout.includes(password) && !stdout.includes('phrase'));
  }
  assert.match(home.complaint(['psql']), /--project must name the project/);
  assert.match(home.complaint(['psql', '--project', 'absent']), /project/);
});

test('without the server\'s own psql it takes the one on the PATH, or says that there is none', () => {
  const folder = makeFolder();
  home.configure(`[server]\nfeatures=projects\n[postgres]\nbindir=${folder}\n`);
  const args = ['psql', '--project', 'default', ...QUIET, '-c', WHO];
  assert.match(home.complaint(args, { env: { PATH: folder } }), /psql was found neither.*\n.*postgresql-client/);
  assertHas(home.run(args, { env: { PATH: process.env.HOWDAH_TEST_BINDIR } }), { status: 0, stdout: OURS });
});
