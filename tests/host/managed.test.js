// The configuration file, the managed server, setup and doctor.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { atExit, howdah, makeFolder, range, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { sql } from '../support/postgres.js';

const status = (home) => home.json('postgres', 'status');
const alive = (pid) => fs.existsSync(`/proc/${pid}/cwd`);

test('a configuration that would be misread is refused, with the place', () => {
  const home = new Home();
  const cases = {
    '[server]\nlisen=x': /howdah\.conf: \[server\] has no key "lisen"; its keys are listen/,
    '[sever]\nlisten=x': /no group \[sever\]/,
    '[server]\nworkers=many': /workers must be a whole number from 2/,
    '[server]\nworkers=40\nworkers=50': /sets workers twice/,
    '[server]\nallow_plain_http=maybe': /true or false/,
    '[server]\n\npassword hunter2': /line 3 is not/,
    '[postgres]\nprofile=other': /no \[profile other\]/,
    '[profile a]\npassword=hunter2': /needs either url or url_env/,
    '[postgres]\npool_size=32': /pool_size must be below/,
  };
  for (const [text, expected] of Object.entries(cases)) {
    home.configure(text);
    const complaint = home.complaint(['plugins']);
    assert.match(complaint, expected);
    assert.doesNotMatch(complaint, /hunter2/);
  }
});

test('a configuration reads the same however an editor saved it', () => {
  const home = new Home();
  const text = '; a comment\n [server] \n  features = "docs; database" \n';
  const forms = [text, `\uFEFF${text}`, text.replaceAll('\n', '\r\n'), text.replaceAll('\n', '\r'), Buffer.from(`\uFEFF${text}`, 'utf16le')];
  for (const form of forms) {
    home.configure(form);
    assert.deepEqual(home.json('plugins').plugins.filter((plugin) => plugin.loaded).map((plugin) => plugin.name), ['database', 'docs']);
  }
});

test('setup can be repeated, and doctor tells the states apart', async () => {
  const folder = path.join(makeFolder(), 'a "home" $(of) \'its\' own');
  const home = new Home({ folder, env: { A_SECRET: 'hunter2' } });
  const doctor = () => JSON.parse(home.run(['doctor', '--json']).stdout);
  assert.equal(status(home).status, 'absent');
  assert.equal(doctor().ok, false);

  const first = home.json('setup');
  assert.deepEqual(home.json('setup'), first);
  assert.equal(fs.statSync(path.join(folder, 'secret.key')).mode & 0o777, 0o600);
  assert.equal(doctor().ok, true);
  const { pid } = status(home);
  assert.notEqual(fs.statSync(`/proc/${pid}`).uid, 0);

  home.say('token', 'revoke', home.json('token', 'list').tokens[0].id);
  assert.notDeepEqual(home.json('setup').mcpServers, first.mcpServers);

  assert.equal(home.json('postgres', 'stop').status, 'stopped');
  assert.match(home.run(['doctor']).stdout, /fail +profile local: .*stopped\n +Run `howdah postgres start`/);
  assert.equal(status(home).status, 'stopped');
});

test('processes that start together share one server, which survives a crash and a taken port', async () => {
  const home = new Home();
  const create = (name) => promisify(execFile)(howdah, ['project', 'create', name], { env: home.env });
  await Promise.all(range(3).map((i) => create(`p${i}`)));
  assert.equal(home.json('project', 'list').projects.length, 3);
  await sql(home.say('project', 'url', 'p0'), 'CREATE TABLE kept AS SELECT 1 AS id');

  const before = status(home);
  process.kill(before.pid, 'SIGQUIT');
  await until('it has gone', () => !alive(before.pid));
  const squatter = net.createServer((socket) => socket.destroy());
  await new Promise((resolve) => squatter.listen(before.port, '127.0.0.1', resolve));
  const { stdout } = await promisify(execFile)(howdah, ['project', 'url', 'p0'], { env: home.env });
  squatter.close();
  assert.notEqual(status(home).port, before.port);
  assert.deepEqual(await sql(stdout.trim(), 'TABLE kept'), [{ id: 1 }]);
});

test('a home that the server cannot enter still works', () => {
  const home = new Home();
  fs.chmodSync(home.folder, 0o700);
  home.say('setup');
  const outside = !status(home).data_directory.startsWith(home.folder);
  assert.equal(outside, process.getuid() === 0);
  if (outside) {
    const folder = path.dirname(status(home).data_directory);
    home.say('postgres', 'stop');
    atExit(() => fs.rmSync(folder, { recursive: true }));
  }
});

test('missing programs, a lost key and a busy port are each explained', async () => {
  assert.match(new Home({ config: '[postgres]\nbindir=/nonexistent' }).complaint(['setup']), /no PostgreSQL server[^]*bindir/);
  const home = Home.ready();
  const server = await home.serve();
  assert.match(home.complaint(['serve', '--listen', `127.0.0.1:${server.port}`]), /cannot listen on[^]*--listen/);
  assert.match(home.complaint(['serve', '--listen', '8080']), /such as 127\.0\.0\.1:8080/);
  await server.stop();
  fs.writeFileSync(path.join(home.folder, 'secret.key'), '0'.repeat(64));
  assert.match(home.complaint(['project', 'list']), /key file/);
});
