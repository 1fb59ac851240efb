// A cluster as a profile: the store and projects behind PgBouncer, through a failover.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { range, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { modern, upsertOf } from '../support/peers.js';
import { Postgres } from '../support/postgres.js';

test('writes go on through a failover, and each happens once', async () => {
  const postgres = await Postgres.create();
  const port = await postgres.pgbouncer(4, { logins: true });
  const home = Home.ready({ config: `[postgres]\nprofile=ha\n[profile ha]\nurl=${postgres.url('postgres', 'postgres:pooled', port)}` });
  assert.equal(new URL(home.url).port, String(port));
  await home.sql(`CREATE TABLE t (id int PRIMARY KEY, writes int DEFAULT 1);
    CREATE FUNCTION tally() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.writes = OLD.writes + 1; RETURN NEW; END';
    CREATE TRIGGER tally BEFORE UPDATE ON t FOR EACH ROW EXECUTE FUNCTION tally(); ALTER TABLE t ADD v text`);
  const server = await home.serve();
  const peer = server.inProject();
  let [written, going] = [0, true];

  const writers = range(4).map(async () => {
    while (going) {
      const args = upsertOf('t', { id: ++written, v: 'x' });
      await until('the write is taken', async () => {
        const { body } = await peer.post(modern('tools/call', { name: 'upsert_row', arguments: args }));
        return body.result && !body.result.isError;
      }, 90);
    }
  });
  await until('writes are under way', () => written > 20);
  await postgres.failOver();
  const before = written;
  await until('writes go on', () => written > before + 20, 90);
  going = false;
  await Promise.all(writers);
  assert.deepEqual(await home.sql('SELECT count(*)::int AS rows, max(writes) AS most FROM t'), [{ rows: written, most: 1 }]);

  home.say('project', 'create', 'later');
  assert.equal((await server.peer().call('list_projects')).projects.length, 2);
  home.say('project', 'delete', 'later', '--yes');
  await server.stop();
});
