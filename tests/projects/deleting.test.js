// What Howdah makes on a profile, what a person reads before it goes, and what is left alone.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { Home } from '../support/home.js';
import { Postgres, sql } from '../support/postgres.js';

const postgres = await Postgres.create({ settings: 'log_statement=ddl' });
await postgres.sql("CREATE ROLE keeper LOGIN CREATEDB CREATEROLE PASSWORD 'pw'");
const home = new Home({ config: `[server]\nfeatures=projects,sql\n[postgres]\nprofile=main\n[profile main]\nurl=${postgres.url('postgres', 'keeper:pw')}` });

function create(name) {
  home.say('project', 'create', name);
  const url = home.say('project', 'url', name);
  return { url, tenant: new URL(url).username };
}
const propose = (name) => JSON.parse(home.run(['call', 'delete_project', '--project', name]).stdout);
const listNamed = async (tenant) =>
  (await postgres.sql(`SELECT 'database ' || datname AS what FROM pg_database WHERE datname ^@ '${tenant}' UNION ALL SELECT 'role ' || rolname FROM pg_roles WHERE rolname ^@ '${tenant}' ORDER BY 1`))
    .map(({ what }) => what.replace(tenant, ''));

test('roles are granted by name, since CURRENT_USER crashes some hosted servers', () => {
  const { tenant } = create('hosted');
  home.say('call', 'execute_sql', '{"sql": "SELECT 1"}', '--project', 'hosted');
  const log = fs.readFileSync(path.join(postgres.folder, 'log'), 'utf8');
  assert.match(log, new RegExp(`GRANT "${tenant}" TO "keeper"`));
  assert.doesNotMatch(log, /CURRENT_USER|SESSION_USER|CURRENT_ROLE/i);
});

test('a database or a role that merely has the name is left alone', async () => {
  const { tenant } = create('replaced');
  home.say('call', 'execute_sql', '{"sql": "SELECT 1"}', '--project', 'replaced');
  for (const statement of [`DROP DATABASE ${tenant}`, `CREATE DATABASE ${tenant} OWNER keeper`, `CREATE ROLE ${tenant}_app`, `GRANT ${tenant}_app TO keeper WITH ADMIN OPTION`]) await postgres.sql(statement);
  assert.equal(home.json('project', 'delete', 'replaced', '--yes').database_dropped, false);
  assert.deepEqual(await listNamed(tenant), ['database ', 'role _app']);
});

test('a database that was given another name stays, with its owner', async () => {
  const { tenant } = create('renamed');
  await postgres.sql(`ALTER DATABASE ${tenant} RENAME TO ${tenant}_kept`);
  const { status, stdout, stderr } = home.run(['project', 'delete', 'renamed', '--yes', '--json']);
  assert.deepEqual([status, JSON.parse(stdout).database_dropped], [0, false]);
  assert.match(stderr, /the role .* stays/);
  assert.deepEqual(await listNamed(tenant), ['database _kept', 'role ']);
});

test('a proposal to delete names the tables, and holds only while they are the same', async () => {
  const { url, tenant } = create('shop');
  const empty = propose('shop');
  assert.equal(empty.summary, 'Delete the project "shop", and drop its database for good. It has no tables.');
  await sql(url, 'CREATE TABLE orders AS SELECT generate_series(1, 1500); CREATE TABLE "line\nbreak" (); ANALYZE');
  const again = JSON.parse(home.run(['call', 'delete_project', JSON.stringify({ confirmation: empty.confirmation }), '--project', 'shop']).stdout);
  assert.match(again.summary, /has 2 tables with about 1,500 rows: public\.orders, public\.line\\u\{a\}break\.$/);
  assert.deepEqual(await listNamed(tenant), ['database ', 'role ']);
  home.say('call', 'delete_project', JSON.stringify({ confirmation: again.confirmation }), '--project', 'shop');
  assert.deepEqual(await listNamed(tenant), []);

  home.attach('theirs', await postgres.database('theirs'));
  assert.equal(propose('theirs').summary, 'Forget the attached project "theirs". Its database and its rows stay.');
});
