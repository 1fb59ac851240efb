// Who may change rows, what they are shown, and what is kept of a change and for how long.
import assert from 'node:assert/strict';
import path from 'node:path';
import { after, test } from 'node:test';
import { assertHas, makeFolder, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { connect, countWaiting, findOlderBindir, Postgres, sql } from '../support/postgres.js';
import { changesOn, keyed, prepareHome, SERVER, where } from './support.js';

const TOOLS = ['apply_changes', 'delete_rows', 'insert_rows', 'list_changes', 'undo_change', 'update_rows'];

const postgres = await Postgres.create({ bindir: findOlderBindir() });
const PROFILE = `[postgres]\nprofile=main\n[profile main]\nurl=${postgres.url()}\n`;
const home = prepareHome(PROFILE);
let server = await home.serve();
after(() => server.stop());
const storeUrl = postgres.url('howdah_store');
const onStore = (text, values) => sql(storeUrl, text, values);

async function restart(config = '') {
  await server.stop();
  home.configure(SERVER + PROFILE + config);
  server = await home.serve();
}

await home.sql(`
  CREATE TABLE people (id int PRIMARY KEY, name text, email text UNIQUE CHECK (email LIKE '%@%'), host text GENERATED ALWAYS AS (split_part(email, '@', 2)) STORED);
  INSERT INTO people VALUES (1, 'Ann', 'ann@hidden'), (2, 'Ben', 'ben@hidden')`);
const rename = (name) => ({ table: 'people', filter: where('id', 1), set: { name } });
const own = () => changesOn(server.inProject(), home.url);
const withToken = (...options) => server.peer(`?project_id=${home.project}`, home.say('token', 'create', ...options));
const offered = async (peer) => (await peer.names()).filter((name) => TOOLS.includes(name));

test('the tools are small, and obey read-only connections, roles and scopes', async () => {
  const listed = (await server.inProject().tools()).filter(({ name }) => TOOLS.includes(name));
  assert.equal(listed.length, TOOLS.length);
  assert.ok(JSON.stringify(listed).length <= 8192, `${JSON.stringify(listed).length} bytes`);
  for (const peer of [withToken('--role', 'viewer'), server.peer(`?project_id=${home.project}&read_only=true`)]) {
    assert.deepEqual(await offered(peer), ['list_changes']);
    assert.equal((await peer.attempt('update_rows', keyed(rename('x')))).isError, true);
  }

  const blind = withToken('--role', 'developer', '--scopes', 'mcp:changes:update,mcp:changes:undo');
  assert.deepEqual(await offered(blind), ['apply_changes', 'undo_change', 'update_rows']);
  const { propose, make, undo, refused } = changesOn(blind, home.url);
  const denied = await refused('apply_changes', { changes: [{ action: 'delete', table: 'people', all_rows: true }] }, 'MCP_VALIDATION_ERROR');
  assert.equal(denied.details.required_scope, 'mcp:changes:delete');
  const first = await make('update_rows', rename('Anne'));
  const second = await make('apply_changes', { changes: [{ action: 'update', ...rename(null) }] });
  const conflict = await refused('undo_change', { change_id: first.change_id }, 'CHANGE_CONFLICT');
  assert.deepEqual(conflict.details, { schema: 'public', table: 'people', row_count: 1 });
  await home.sql(`CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN IF NEW.name = 'loud' THEN RAISE 'not %', OLD USING COLUMN = 'name'; END IF; RETURN NEW; END $$;
    CREATE TRIGGER tell BEFORE UPDATE ON people FOR EACH ROW EXECUTE FUNCTION tell()`);
  for (const set of [{ name: 'loud' }, { email: 'bad' }]) {
    const { confirmed } = await propose('update_rows', { ...rename(), set });
    assert.doesNotMatch(JSON.stringify(await blind.refused('update_rows', confirmed, 'ROW_CONSTRAINT_VIOLATION')), /hidden|Failing/);
  }
  await home.sql('DROP TRIGGER tell ON people');
  assert.doesNotMatch(JSON.stringify([first, second, conflict, await undo(second), await undo(first)]), /Ann|"id"/);

  const trail = home.say('audit', '--json');
  for (const entry of ['update_rows', 'undo_change', `change ${first.change_id}`, `change undo ${first.change_id}`]) assert.ok(trail.includes(`"${entry}"`), entry);
});

test('masks hold, also those that came after the change, and a person can be asked', async () => {
  const before = await own().dump();
  const deleted = await own().make('delete_rows', { table: 'people', filter: where('id', 2) });
  const insert = await own().propose('insert_rows', { table: 'people', rows: [{ id: 3, email: 'cy@hidden' }], returning: ['id', 'host'] });
  const inserted = await insert.confirm();
  await restart('[masking]\ncolumns=public.people.email\n[approval]\ntools=update_rows\n');
  const { propose, make, undo, refused, dump, run } = own();
  const peer = server.inProject();

  const replayed = await peer.call('insert_rows', insert.call);
  assert.deepEqual(replayed.returned, [{ id: 3, host: { $masked: true } }]);
  await refused('delete_rows', { table: 'people', filter: where('email', 'ann@hidden') }, 'COLUMN_MASKED');
  await propose('insert_rows', { table: 'people', rows: [{ id: 4, email: 'ann@hidden' }] });
  await run("INSERT INTO people VALUES (5, 'Eve', 'ben@hidden')");
  const clash = await peer.refused('undo_change', (await propose('undo_change', { change_id: deleted.change_id })).confirmed, 'CHANGE_CONFLICT');
  await run('DELETE FROM people WHERE id = 5');
  const all = await make('delete_rows', { table: 'people', all_rows: true });
  const shown = [replayed, clash, all, await undo(all), await undo(inserted), await undo(deleted), await peer.call('list_changes')];
  assert.doesNotMatch(JSON.stringify(shown), /hidden/);
  assertHas(all.preview.before[0], { name: 'Ann', email: { $masked: true } });
  assert.deepEqual(await dump(), before);

  const guessed = await make('apply_changes', { changes: [{ action: 'update', ...rename(), set: { email: 'ann@hidden' } }] });
  assert.equal((await undo(guessed)).preview.row_count, 1);

  const { approval, confirm } = await propose('update_rows', rename('Approved'));
  assert.equal((await confirm()).status, 'action_required');
  assert.deepEqual(await dump(), before);
  home.say('approve', approval.id, '--yes');
  assert.equal((await confirm()).row_count, 1);
});

test('a foreign key whose only working triggers are those of partitions is followed', async () => {
  const url = await postgres.database('parted');
  await sql(url, `
    CREATE TABLE p (id int PRIMARY KEY) PARTITION BY LIST (id); CREATE TABLE p1 PARTITION OF p DEFAULT;
    CREATE TABLE r (p int REFERENCES p ON DELETE CASCADE) PARTITION BY LIST (p); CREATE TABLE r1 PARTITION OF r DEFAULT;
    INSERT INTO p VALUES (1); INSERT INTO r VALUES (1), (1);
    ALTER TABLE ONLY p DISABLE TRIGGER ALL; ALTER TABLE ONLY r DISABLE TRIGGER ALL`);
  const { roundTrip } = changesOn(server.inProject(home.attach('parted', url)), url);
  const { preview } = await roundTrip('delete_rows', { table: 'p', all_rows: true }, 'DELETE FROM p');
  assertHas(preview.cascades[0], { table: 'r', action: 'delete', count: 2 });
});

test('privileges and policies: the preview is true, and no undo is promised that would be partial', async () => {
  const admin = await postgres.database('limited');
  await sql(admin, `
    CREATE ROLE limited LOGIN PASSWORD 'x';
    CREATE TABLE staff (id int PRIMARY KEY, name text, salary int); INSERT INTO staff VALUES (1, 'Ann', 10), (2, 'Ben', 20);
    GRANT SELECT (id, name), UPDATE (name), INSERT, DELETE ON staff TO limited;
    CREATE TABLE inbox (v text); GRANT INSERT ON inbox TO limited;
    CREATE TABLE notes (id int PRIMARY KEY, mine bool, v text); INSERT INTO notes VALUES (1, true), (2, false);
    ALTER TABLE notes ENABLE ROW LEVEL SECURITY;
    CREATE POLICY see ON notes FOR SELECT USING (true); CREATE POLICY keep ON notes USING (notes.mine);
    CREATE SCHEMA private; CREATE TABLE private.marks (k int REFERENCES k ON DELETE CASCADE);
    CREATE TABLE drafts (id int PRIMARY KEY, open bool); INSERT INTO drafts VALUES (1, true), (2, true); ALTER TABLE drafts ENABLE ROW LEVEL SECURITY;
    CREATE POLICY see ON drafts FOR SELECT USING (id < 5); CREATE POLICY edit ON drafts FOR UPDATE USING (open) WITH CHECK (true);
    CREATE POLICY add ON drafts FOR INSERT WITH CHECK (id > 4); CREATE POLICY drop ON drafts FOR DELETE USING (true);
    GRANT ALL ON notes, drafts, k TO limited`);
  const project = home.attach('limited', postgres.url('limited', 'limited:x'));
  await restart();
  const { propose, make, undo, roundTrip, refused, run } = changesOn(server.inProject(project), admin);

  const named = await roundTrip('update_rows', { table: 'staff', filter: where('id', 1), set: { name: 'Anne' } });
  assert.deepEqual(named.preview.after, [{ id: 1, name: 'Anne' }]);
  assert.match((await propose('insert_rows', { table: 'staff', rows: [{ id: 3, salary: 1 }] })).preview.undo.reason, /may not read all the columns/);
  await refused('update_rows', { table: 'staff', all_rows: true, set: { salary: 0 } }, 'ROW_WRITE_PERMISSION_DENIED');
  await refused('delete_rows', { table: 'staff', filter: where('salary', 10) }, 'ROW_READ_PERMISSION_DENIED');
  await refused('delete_rows', { table: 'inbox', all_rows: true }, 'ROW_WRITE_PERMISSION_DENIED');
  assert.match((await make('delete_rows', { table: 'staff', filter: where('id', 2) })).summary, /no undo: .* may not read all the columns/);
  assert.equal((await make('insert_rows', { table: 'inbox', rows: [{ v: 'x' }] })).undo.available, false);
  assert.deepEqual(await run('SELECT (SELECT count(*)::int FROM staff) AS staff, (TABLE inbox) AS inbox'), [{ staff: 1, inbox: 'x' }]);

  assert.equal((await roundTrip('update_rows', { table: 'notes', all_rows: true, set: { v: 'x' } })).preview.row_count, 1);
  assert.equal((await roundTrip('delete_rows', { table: 'notes', all_rows: true })).preview.row_count, 1);
  const barred = [
    await make('insert_rows', { table: 'drafts', rows: [{ id: 5 }] }),
    await make('update_rows', { table: 'drafts', filter: where('id', 1), set: { open: false } }),
    await make('delete_rows', { table: 'drafts', filter: where('id', 2) }),
  ];
  for (const { summary } of barred) assert.match(summary, /no undo: a policy/);
  assert.deepEqual(await run('TABLE drafts ORDER BY id'), [{ id: 1, open: false }, { id: 5, open: null }]);

  const { preview } = await propose('delete_rows', { table: 'k', all_rows: true });
  assertHas(preview.cascades[0], { table: 'marks', may_be_more: true });
  assert.match(preview.undo.reason, /hides from the project's role/);
  const inserted = await make('insert_rows', { table: 'k', rows: [{ id: 2 }] });
  await run('INSERT INTO private.marks VALUES (2)');
  const { confirm } = await propose('undo_change', { change_id: inserted.change_id });
  await assert.rejects(confirm(), /CHANGE_CONFLICT.*cannot see/);
  assert.equal((await run('DELETE FROM private.marks RETURNING k')).length, 1);
  await undo(inserted);

  await run(`CREATE TABLE lists (id int PRIMARY KEY, owner name DEFAULT 'limited'); INSERT INTO lists VALUES (1), (2);
    CREATE TABLE tasks (list int REFERENCES lists ON DELETE CASCADE, secret bool); INSERT INTO tasks VALUES (1, false), (2, true);
    ALTER TABLE lists ENABLE ROW LEVEL SECURITY; ALTER TABLE tasks ENABLE ROW LEVEL SECURITY; GRANT ALL ON lists, tasks TO limited;
    CREATE POLICY own ON lists USING (owner = current_user); CREATE POLICY add ON lists FOR INSERT WITH CHECK (owner IS NULL);
    CREATE POLICY own ON tasks USING (NOT secret AND list IN (SELECT id FROM lists))`);
  const list = (id) => ({ table: 'lists', filter: where('id', id) });
  assert.match((await roundTrip('delete_rows', list(1))).summary, /There may be no undo/);
  assert.match((await make('delete_rows', list(2))).undo.reason, /cascaded to rows that the project's role cannot see/);
  assert.equal((await make('insert_rows', { table: 'lists', rows: [{ id: 3, owner: null }] })).undo.available, false);
  for (const opening of ['CREATE POLICY see ON tasks FOR SELECT USING (true)', 'DROP POLICY see ON tasks; ALTER TABLE tasks OWNER TO limited']) {
    await run(opening);
    assert.equal((await roundTrip('delete_rows', list(1))).preview.undo.available, true, opening);
  }
});

test('on stdio, a change is made once wherever the process dies, and is undone only in its own database', async () => {
  const url = await postgres.database('direct');
  const start = () => home.stdioOn(url, ['--also', 'changes']);
  let peer = start();
  const { run } = changesOn(peer, url);
  const states = async () => (await peer.call('list_changes')).changes.map(({ status }) => status);
  const insert = (id) => changesOn(peer, url).propose('insert_rows', { table: 'k', rows: [{ id }] });

  // The store's table is locked, so the process dies with its rows written but not committed.
  const lost = await insert(2);
  const store = await connect(storeUrl);
  await store.query('BEGIN; LOCK howdah.change_records IN SHARE MODE');
  peer.attempt('insert_rows', lost.confirmed).catch(() => {});
  await until('the record waits', () => countWaiting(storeUrl));
  await peer.running.kill();
  await store.end();
  peer = start();
  assert.deepEqual(await states(), []);
  const change = await peer.call('insert_rows', lost.confirmed);

  // As if it had died just after the commit.
  await peer.close();
  await onStore("UPDATE howdah.changes SET state = 'pending' WHERE id = $1", [change.change_id]);
  const audited = [`change ${change.change_id}`];
  assert.equal((await onStore('DELETE FROM howdah.audit WHERE tool = $1 RETURNING 1', audited)).length, 1);
  peer = start();
  assert.deepEqual(await peer.call('insert_rows', lost.confirmed), change);
  assert.deepEqual([await states(), (await run('TABLE k')).length], [['applied'], 2]);
  assert.equal((await onStore('SELECT FROM howdah.audit WHERE tool = $1', audited)).length, 1, 'whoever settles it audits it');
  await changesOn(peer, url).undo(change);
  const last = await (await insert(3)).confirm();
  await peer.close();

  await postgres.sql('ALTER DATABASE direct RENAME TO original');
  await postgres.sql('CREATE DATABASE direct TEMPLATE original');
  peer = start();
  assert.match((await peer.refused('undo_change', { change_id: last.change_id }, 'CHANGE_NOT_UNDOABLE')).message, /another database/);
  await server.inProject().refused('undo_change', { change_id: last.change_id }, 'CHANGE_NOT_FOUND');
  await peer.close();
});

test('old rows are sealed, and go when their time or room is up, or with their project', async () => {
  await restart('[changes]\ntotal_bytes=30000\n');
  const { make, refused, run } = own();
  const reason = async ({ change_id }) => (await refused('undo_change', { change_id }, 'CHANGE_NOT_UNDOABLE')).message;
  await run("CREATE TABLE texts AS SELECT id, repeat('secret ', 1200) AS v FROM generate_series(1, 3) id");
  const changes = [];
  for (const id of [1, 2, 3]) changes.push(await make('delete_rows', { table: 'texts', filter: where('id', id) }));
  assert.doesNotMatch(JSON.stringify(await onStore('SELECT * FROM howdah.changes LEFT JOIN howdah.change_records USING (id)')), /secret/);
  assert.match(await reason(changes[0]), /make room/);
  await onStore('UPDATE howdah.change_records SET expires_at = now() WHERE id = $1', [changes[1].change_id]);
  assert.match(await reason(changes[1]), /is over/);
  await onStore("UPDATE howdah.changes SET at = at - interval '25 hours' WHERE id = $1", [changes[2].change_id]);
  await server.inProject().call('list_changes');
  assert.deepEqual(await onStore('SELECT key, result FROM howdah.changes WHERE id = $1', [changes[2].change_id]), [{ key: null, result: null }]);
  assert.deepEqual(await onStore('SELECT id FROM howdah.change_records'), [{ id: changes[2].change_id }]);

  const count = async () => (await onStore("SELECT FROM howdah.changes JOIN howdah.projects AS p ON p.id = project_id WHERE name = 'limited'")).length;
  assert.ok(await count());
  home.say('project', 'delete', 'limited', '--yes', '--features', 'projects');
  assert.equal(await count(), 0);
});

test('after a restore, only a database that was restored too keeps its undo', async () => {
  const original = prepareHome();
  const url = await postgres.database('attached');
  const attached = original.attach('attached', url);
  await original.sql('CREATE TABLE k AS SELECT 1 AS id');
  const first = await original.serve();
  const [kept, lost] = await Promise.all([original.project, attached].map((id) => changesOn(first.inProject(id)).make('delete_rows', { table: 'k', all_rows: true })));
  await first.stop();
  const backup = path.join(makeFolder(), 'backup');
  original.say('backup', backup);

  const copy = new Home();
  copy.say('restore', backup);
  const second = await copy.serve();
  const peer = (id) => second.peer(`?project_id=${id}`, original.token);
  await changesOn(peer(original.project)).undo(kept);
  assert.deepEqual(await peer(original.project).rows('k'), [{ id: 1 }]);
  assert.match((await peer(attached).refused('undo_change', { change_id: lost.change_id }, 'CHANGE_NOT_UNDOABLE')).message, /restored from a backup/);
  await second.stop();
});
