import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { assertHas, makeFolder, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { sql } from '../support/postgres.js';
import { createSource, Sync, WATCHFUL } from '../sync/support.js';

const home = Home.ready({ config: WATCHFUL });
const server = await home.serve();
after(() => server.stop());
const sync = await Sync.start({ home, server, postgres: await createSource() }, 'CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)', ['t']);
await home.sql('CREATE TABLE k (id int PRIMARY KEY)');
const backup = path.join(makeFolder(), "it's a backup");
let acknowledgedBefore;

test('a backup is made while writes go on, and only its owner can read it', async () => {
  let count = 0;
  const write = async () => (await server.inProject().upsert('k', { id: count + 1 })) && count++;
  while (count < 20) await write();
  acknowledgedBefore = count;
  const { child, ended } = home.spawn(['backup', backup]);
  while (child.exitCode === null) await write();
  assertHas(await ended, { status: 0, stdout: `${backup}\n` });
  assert.equal(fs.statSync(backup).mode & 0o77, 0);
  assert.match(home.complaint(['backup', backup]), /File exists/);
  assert.match(new Home().complaint(['backup', `${backup}2`]), /nothing to back up/);
});

test('a damaged, unfinished or newer backup, and a home in use, are refused with nothing changed', () => {
  const empty = new Home();
  const record = fs.readFileSync(path.join(backup, 'backup.json'), 'utf8');
  for (const [file, text, complaint] of [
    ['backup.json', '', /not a whole backup/],
    ['backup.json', record.replace(/"release": "\d+/, '"release": "99'), /newer than this one/],
    ['backup.json', record.replace(/"format": 1/, '"format": 2'), /newer than this one/],
    ['postgres/base/1/PG_VERSION', '99\n', /checksum mismatch[^]*damaged/],
  ]) {
    const original = fs.readFileSync(path.join(backup, file));
    fs.writeFileSync(path.join(backup, file), text);
    assert.match(empty.complaint(['restore', backup]), complaint);
    fs.writeFileSync(path.join(backup, file), original);
    assert.deepEqual(fs.readdirSync(empty.folder), []);
  }
  assert.match(home.complaint(['restore', backup]), /is in use/);
});

test('a restore that was killed is repeated, and the copy stands beside its original', async () => {
  const copy = new Home();
  const { child, ended } = copy.spawn(['restore', backup]);
  await until('it has begun to write', () => fs.existsSync(path.join(copy.folder, 'secret.key')));
  child.kill('SIGKILL');
  await ended;
  copy.say('restore', backup);
  assert.match(copy.complaint(['restore', backup]), /is in use/);
  assert.equal(fs.readFileSync(path.join(copy.folder, 'howdah.conf'), 'utf8'), fs.readFileSync(path.join(home.folder, 'howdah.conf'), 'utf8'));
  const second = await copy.serve();
  await second.peer(`?project_id=${home.project}`, home.token).upsert('k', { id: -1 });
  const [{ count, max }] = await sql(copy.say('project', 'url', 'default'), 'SELECT count(*)::int, max(id) FROM k WHERE id > 0');
  assert.ok(count === max && count >= acknowledgedBefore);
  assert.deepEqual(await home.sql('SELECT FROM k WHERE id = -1'), []);

  // The original keeps its stream until the copy asks for it.
  const copied = Object.assign(new Sync(), sync, { url: copy.say('project', 'url', sync.project), server: { inProject: (id) => second.peer(`?project_id=${id}`, home.token) } });
  assertHas(await copied.status(), { state: 'failed', valid_actions: ['resnapshot'] });
  await sync.source('INSERT INTO t VALUES (2)');
  await sync.converge('t');
  assert.deepEqual(await copied.target('SELECT id FROM t'), [{ id: 1 }]);
  await sync.steer('pause');
  await sync.reach('paused');
  await copied.steer('resnapshot');
  await copied.converge('t');
  await second.stop();
});
