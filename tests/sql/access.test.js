// Who may run SQL, and as which role: attached projects, masks and poolers.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { range } from '../support/basics.js';
import { Postgres, sql } from '../support/postgres.js';
import { makeHome, onProfile } from './support.js';

const postgres = await Postgres.create();
await postgres.sql("CREATE ROLE keeper LOGIN CREATEDB CREATEROLE PASSWORD 'pw'; CREATE ROLE viewer LOGIN PASSWORD 'pw'");
const profile = (store) => onProfile(postgres.url('postgres', 'keeper:pw')).replace('profile=main', `profile=main\nstore_database=${store}`);
const ask = (peer, text) => peer.call('execute_sql', { sql: text }).then(({ rows }) => rows);

test('it has its own scope, and an attached project needs a login or a word from the operator', async () => {
  const config = `${profile('first')}[sql given]\nurl_env=READER\n[sql trusted]\nuse_project_role=true`;
  const url = await postgres.database('shop');
  await postgres.sql('GRANT SELECT ON k TO viewer', 'shop');
  const home = makeHome({ config, env: { READER: postgres.url('shop', 'viewer:pw', await postgres.pgbouncer(1, { logins: true })) } });
  const [plain, given, trusted] = ['plain', 'given', 'trusted'].map((name) => home.attach(name, url));
  const server = await home.serve();
  const scoped = (scopes) => server.peer('', home.say('token', 'create', '--role', 'viewer', '--scopes', scopes)).names();
  assert.ok(!(await scoped('rows:read')).includes('execute_sql') && (await scoped('sql:read')).includes('execute_sql'));
  assert.ok(!(await server.peer().names()).includes('advise_indexes'));

  assert.match((await server.inProject(plain).refused('execute_sql', { sql: 'TABLE k' }, 'SQL_READER_REQUIRED')).hint, /url_env.*use_project_role/);
  assert.deepEqual(await ask(server.inProject(trusted), 'SELECT current_user::text AS name'), [{ name: 'postgres' }]);
  const text = "SELECT current_user::text AS name, v, pg_advisory_lock(1)::text AS lock, set_config('work_mem', '77kB', false) AS memory FROM k";
  for (const rows of await Promise.all(range(20).map(() => ask(server.inProject(given), text)))) assert.deepEqual(rows, [{ name: 'viewer', v: 'one', lock: '', memory: '77kB' }]);
  assert.deepEqual(await sql(home.env.READER, "SELECT current_setting('work_mem') AS memory, current_setting('transaction_read_only') AS read_only, (SELECT count(*)::int FROM pg_locks WHERE locktype = 'advisory') AS locks"),
    [{ memory: '4MB', read_only: 'off', locks: 0 }]);
  await server.inProject(plain).refused('get_top_queries', {}, 'SQL_STATISTICS_UNAVAILABLE');
  await server.stop();
  home.configure('[server]\nfeatures=sql\n[sql given]\nulr=x');
  assert.match(home.complaint(['stdio'], { input: '' }), /\[sql given\] has no key ulr/);
});

test('under masks the role can read no masked column, by any way', async () => {
  const home = makeHome({ config: profile('second') });
  await home.sql(`CREATE TABLE people (id int PRIMARY KEY, name text, email text); INSERT INTO people VALUES (1, 'ann', 'hush');
    CREATE VIEW renamed AS SELECT id, email AS contact FROM people; CREATE VIEW later AS SELECT name AS word FROM people; ANALYZE people`);
  const before = home.stdio(['--project', home.project]);
  assert.equal((await ask(before, 'TABLE people'))[0].email, 'hush');
  await before.close();

  home.configure(`[server]\nfeatures=database,sql\n${profile('second')}[masking]\ncolumns=public.people.email\n[sql]\nuse_project_role=true`);
  const peer = home.stdio(['--project', home.project]);
  const denied = async (text, code = 'DATABASE_ERROR') => assert.doesNotMatch(JSON.stringify(await peer.refused('execute_sql', { sql: text }, code)), /hush/);
  assert.deepEqual(await ask(peer, 'SELECT name, word, renamed.id FROM people, later, renamed'), [{ name: 'ann', word: 'ann', id: 1 }]);
  for (const text of ['TABLE people', 'SELECT to_json(p) FROM people AS p', "SELECT id FROM people WHERE email > 'a'", 'SELECT contact FROM renamed', "SELECT query_to_xml('TABLE people', true, true, '')"]) await denied(text);
  assert.deepEqual(await ask(peer, "SELECT attname::text FROM pg_stats WHERE tablename = 'people' ORDER BY 1"), [{ attname: 'id' }, { attname: 'name' }]);
  await home.sql('CREATE OR REPLACE VIEW later AS SELECT email AS word FROM people');
  await denied('TABLE later');
  for (const [opening, closing] of [
    ['GRANT SELECT ON people TO PUBLIC', 'REVOKE SELECT ON people FROM PUBLIC'],
    ["CREATE FUNCTION peek() RETURNS text LANGUAGE sql SECURITY DEFINER AS 'SELECT email FROM people'", 'REVOKE ALL ON FUNCTION peek FROM PUBLIC'],
  ]) {
    await home.sql(opening);
    await denied('SELECT 1', 'SQL_ROLE_UNSAFE');
    await home.sql(closing);
    assert.equal((await ask(peer, 'SELECT name FROM people')).length, 1);
  }
  assert.ok((await peer.call('list_activity', { include_idle: true })).sessions.every((session) => !('query' in session)));
  assert.equal((await peer.call('check_database_health')).status, 'healthy');
  await peer.close();

  const own = home.stdioOn(home.url);
  assert.deepEqual(await ask(own, 'SELECT name FROM people'), [{ name: 'ann' }]);
  await own.refused('execute_sql', { sql: 'SELECT contact FROM renamed' }, 'COLUMN_MASKED');
  await own.close();
});
