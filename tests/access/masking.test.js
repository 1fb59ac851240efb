// Masks as an operator sets them, and as the row tools keep them.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { Home } from '../support/home.js';
import { upsertOf } from '../support/peers.js';
import { sql } from '../support/postgres.js';

const MARK = { $masked: true };
const home = Home.ready();
const other = home.say('project', 'create', 'Other one');
const otherUrl = home.say('project', 'url', other);
await home.sql(`
  CREATE TABLE people (id int PRIMARY KEY, name text, email text UNIQUE, salary int DEFAULT 7777 CHECK (salary > 0), floor int,
                       notes jsonb, tags text[], CONSTRAINT paid CHECK (floor <= salary));
  INSERT INTO people VALUES (1, 'Ada', 'secret1', 7001, 0, '"secret"', '{secret}'), (2, 'Bo', NULL, NULL, 0, NULL, NULL),
                            (3, 'Cy', 'secret' || repeat('3', 2000), 7003, 0, to_jsonb(repeat('secret', 50000)), '{}');
  CREATE TABLE mail (id int PRIMARY KEY, recipient text REFERENCES people (email), body jsonb, sender int REFERENCES people);
  CREATE TABLE keyless (email text NOT NULL UNIQUE, n int);
  INSERT INTO keyless SELECT 'secret' || 9 - i, i FROM generate_series(1, 5) i;
  CREATE VIEW keyless_view AS TABLE keyless;
  SET enable_hashagg = off; CREATE MATERIALIZED VIEW keyless_kept AS SELECT DISTINCT * FROM keyless;
  CREATE TABLE citizens (ssn text PRIMARY KEY, name text);
  CREATE SCHEMA "H.R"; CREATE TABLE "H.R"."Pay; ""slips""" (id int PRIMARY KEY, "a,b" int, "Ünï" int, "x*" int, xy int, "API_Token" int);
  INSERT INTO "H.R"."Pay; ""slips""" VALUES (1, 1, 1, 1, 1, 1);
  CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN RAISE 'it is %', OLD.email USING ERRCODE = '23505', COLUMN = OLD.email, CONSTRAINT = OLD.email; END $$;
  CREATE TRIGGER tell BEFORE UPDATE ON people FOR EACH ROW WHEN (NEW.name = 'tell') EXECUTE FUNCTION tell();
  CREATE VIEW broken AS SELECT id, name::int FROM people`);
await sql(otherUrl, "CREATE TABLE people (id int PRIMARY KEY, name text, email text, salary int); INSERT INTO people VALUES (1, 'Di', 'e', 5)");

const early = upsertOf('people', { id: 1, floor: 1 }, { returning: ['name', 'email'] });
const earlyByEmail = upsertOf('people', { email: 'secret1', floor: 2 }, { returning: ['salary'], conflict_columns: ['email'] });
const before = home.stdio(['--project', 'default']);
assert.equal((await before.call('upsert_row', early)).returned.email, 'secret1');
await before.call('upsert_row', earlyByEmail);
await before.close();

const CONFIG = `
[masking]
columns=*.*.email; *.*.*_token; *.*.key; *.*.result
[masking default]
columns="H.R"."Pay; ""slips"""."a,b";"H.R".pay*.üNÏ, PUBLIC.people.salary ;public.people.notes;public.people.tags;public.citizens.ssn;*.*."x*"
[masking ${other}]
columns=public.people.name
[masking nowhere]
columns=public.people.floor`;
home.configure(CONFIG);
const server = await home.serve();
after(() => server.stop());
const peer = server.inProject();

test('a masked cell shows neither its value, its length nor whether it is NULL', async () => {
  const hidden = { email: MARK, salary: MARK, notes: MARK, tags: MARK };
  assert.deepEqual(await peer.rows('people'), [
    { id: 1, name: 'Ada', floor: 2, ...hidden }, { id: 2, name: 'Bo', floor: 0, ...hidden }, { id: 3, name: 'Cy', floor: 0, ...hidden },
  ]);
  assert.deepEqual(await peer.rows('people', { columns: ['email'], limit: 1 }), [{ email: MARK }]);
  assert.deepEqual(home.json('call', 'read_table_rows', `{"project_id":"${home.project}","table_name":"people"}`).rows[0].email, MARK);
});

test('patterns take wildcards and quoted names, in any case, for all projects or for one', async () => {
  assert.deepEqual(await peer.rows('Pay; "slips"', { schema_name: 'H.R' }), [
    { id: 1, 'a,b': MARK, Ünï: MARK, 'x*': MARK, xy: 1, API_Token: MARK },
  ]);
  assert.deepEqual(await server.inProject(other).rows('people'), [{ id: 1, name: MARK, email: MARK, salary: 5 }]);
});

test("a database that is given by its URL gets every project's masks", async () => {
  const direct = home.stdioOn(otherUrl);
  assert.deepEqual(await direct.rows('people'), [{ id: 1, name: MARK, email: MARK, salary: MARK }]);
  await direct.close();
});

test('a space that was pasted from a document loses no mask', async () => {
  const config = '[masking]\ncolumns="H.R"."Pay;\u00A0""slips\u200B""".xy';
  const direct = new Home({ config }).stdioOn(home.url);
  assert.deepEqual((await direct.rows('Pay; "slips"', { schema_name: 'H.R' }))[0].xy, MARK);
  await direct.close();
});

test('a pattern that could be misread stops the start', () => {
  const cases = [
    ['columns=people.email', /people\.email is not three names/],
    ['columns=a.b.c;a.b.c.d;e.f.g', /: a\.b\.c\.d is not three names/],
    ['columns=a..c', /not three names/],
    ['columns=a.b.""', /not three names/],
    ['columns="a.b.c;d.e.f"', /not three names/],
    ['columns=a.b.first name', /a\.b\.first name has a space/],
    ['columns=a.b.c # why', /has a space/],
    ['columns=a.b.%mail', /needs double quotes/],
    ['columns=a.b."c', /never closed/],
    [`columns=a.b.${'c'.repeat(64)}`, /63 bytes/],
    ['column=a.b.c', /no key "column"/],
    ['columns=a.b.c\ncolumns=a.b.d', /columns twice/],
    ['columns=a.b.c\n[masking x]\ncolumns=a.b.d', /columns twice/],
  ];
  const broken = new Home();
  for (const [text, expected] of cases) {
    broken.configure(`[masking x]\n${text}`);
    assert.match(broken.complaint(['stdio'], { input: '' }), expected);
  }
});

test('filtering, ordering and finding a row by a masked column are refused', async () => {
  for (const condition of [{ match: 'secret1' }, { range: { gt: 'a' } }, { is_null: true }, { is_empty: true }]) {
    const filter = { must: [{ key: 'id', match: 1 }], must_not: [{ key: 'email', ...condition }] };
    const error = await peer.refused('read_table_rows', { table_name: 'people', filter }, 'COLUMN_MASKED');
    assert.deepEqual(error.details, { column: 'email', field: 'filter.must_not.0.key' });
  }
  await peer.refused('read_table_rows', { table_name: 'people', order_by: [{ column: 'salary' }] }, 'COLUMN_MASKED');
  const write = { table: 'people', row: { email: 'secret1' }, conflict_columns: ['email'] };
  await peer.refused('validate_row_write', write, 'COLUMN_MASKED');
  await peer.refused('upsert_row', { ...write, idempotency_key: 'by email' }, 'COLUMN_MASKED');
});

test('neither a cursor nor the order of rows carries a masked value', async () => {
  for (const table of ['keyless', 'keyless_view', 'keyless_kept']) {
    const pages = await peer.pages('read_table_rows', { table_name: table, limit: 2 });
    assert.deepEqual(pages.flatMap((page) => page.rows.map((row) => row.n)), [1, 2, 3, 4, 5]);
    assert.doesNotMatch(Buffer.from(pages[0].next_cursor, 'base64url').toString('latin1'), /secret/);
  }
});

test('a table whose primary key is masked cannot be used', async () => {
  const error = await peer.refused('read_table_rows', { table_name: 'citizens', columns: ['name'] }, 'COLUMN_MASKED');
  assert.equal(error.variant, 'key');
  assert.match(error.message, /a key cannot be masked.*"ssn"/);
  await peer.refused('upsert_row', upsertOf('citizens', { ssn: '1' }, { conflict_columns: ['ssn'] }), 'COLUMN_MASKED');
});

test('a masked column can be written, but not read back, and never from its mark', async () => {
  const written = await peer.upsert('people', { id: 4, email: 'four' }, { returning: ['id', 'email', 'salary'] });
  assert.deepEqual(written.returned, { id: 4, email: MARK, salary: MARK });
  for (const row of [{ email: MARK }, { salary: MARK }, { notes: MARK }, { tags: MARK }, { tags: [MARK] }, { name: MARK }]) {
    const error = await peer.refused('upsert_row', upsertOf('people', { id: 4, ...row }), 'ROW_VALUE_TYPE_INVALID');
    assert.match(error.message, /not the mark of a masked one/);
  }
  assert.deepEqual(await home.sql('SELECT email, notes FROM people WHERE id = 4'), [{ email: 'four', notes: null }]);
  const body = { $json: '{"$masked": true}' };
  assert.deepEqual((await peer.upsert('mail', { id: 1, body }, { returning: ['body'] })).returned, { body });
});

test('a result that was stored before the mask is masked when it is replayed', async () => {
  assert.deepEqual((await peer.call('upsert_row', early)).returned, { name: 'Ada', email: MARK });
  assert.deepEqual((await peer.call('upsert_row', earlyByEmail)).returned, { salary: MARK });
});

test('validation answers the same for a right guess and a wrong one', async () => {
  const validate = (table, row) => peer.call('validate_row_write', { table, row, conflict_columns: ['id'] });
  const guesses = [
    ['people', { id: 1, floor: 7000 }, { id: 1, floor: 7002 }, 'check "paid"'],
    ['people', { id: 9, floor: 7776 }, { id: 9, floor: 7778 }, 'check "paid"'],
    ['people', { id: 9, email: 'secret1' }, { id: 9, email: 'wrong' }, 'unique "people_email_key"'],
    ['mail', { id: 9, recipient: 'secret1' }, { id: 9, recipient: 'wrong' }, 'foreign_key "mail_recipient_fkey"'],
  ];
  for (const [table, first, second, rule] of guesses) {
    const result = await validate(table, first);
    assert.ok(result.unchecked.includes(rule), rule);
    assert.deepEqual(await validate(table, second), result);
  }
  await peer.refused('validate_row_write', { table: 'mail', row: { id: 9, sender: 99 }, mode: 'insert' }, 'ROW_CONSTRAINT_VIOLATION');
  await peer.refused('validate_row_write', { table: 'people', row: { id: 1 }, mode: 'insert' }, 'ROW_CONSTRAINT_VIOLATION');
  // What the caller sent is no secret.
  const sent = { table: 'people', row: { id: 1, floor: 9, salary: 8 }, conflict_columns: ['id'] };
  assert.equal((await peer.refused('validate_row_write', sent, 'ROW_CONSTRAINT_VIOLATION')).details.constraint, 'paid');
});

test('errors name constraints and columns, and quote nothing from the database', async () => {
  const raised = await peer.refused('upsert_row', upsertOf('people', { id: 1, name: 'tell' }), 'ROW_CONSTRAINT_VIOLATION');
  assert.doesNotMatch(JSON.stringify(raised), /secret/);
  assert.match(raised.message, /withheld/);
  assert.match((await peer.refused('read_table_rows', { table_name: 'broken' }, 'DATABASE_ERROR')).message, /22P02.*withheld/);
  const checked = await peer.refused('upsert_row', upsertOf('people', { id: 1, salary: -1, floor: -2 }), 'ROW_CONSTRAINT_VIOLATION');
  assert.equal(checked.details.constraint, 'people_salary_check');
  const typed = await peer.refused('upsert_row', upsertOf('people', { id: 1, floor: 'x' }), 'ROW_VALUE_TYPE_INVALID');
  assert.match(typed.message, /"floor".*invalid input syntax/);
});

test('list_tables marks masked columns and blocked tables, and hides defaults', async () => {
  const { tables } = await peer.call('list_tables');
  const find = (name) => tables.find((table) => table.table_name === name);
  const masked = (name) => find(name).columns.filter((column) => column.masked).map((column) => column.name);
  assert.deepEqual(masked('people'), ['email', 'salary', 'notes', 'tags']);
  assert.deepEqual(masked('mail'), ['recipient']);
  assert.doesNotMatch(JSON.stringify(tables), /7777/);
  assert.deepEqual(tables.filter((table) => table.blocked).map((table) => table.table_name), ['citizens']);
});

test('doctor reports masks on keys, and masks that hide nothing', () => {
  const { status, stdout } = home.run(['doctor', '--json']);
  const findings = JSON.parse(stdout).checks.filter((check) => check.name === 'masking');
  const messages = (wanted) => findings.filter((check) => check.status === wanted).map((check) => check.message);
  assert.equal(status, 1);
  assert.match(messages('fail').join(), /^in project default, public.citizens cannot be used: a key cannot be masked/);
  assert.deepEqual(messages('warning'), [
    '[masking] *.*.key matches no column',
    '[masking] *.*.result matches no column',
    '[masking nowhere] names no project, so public.people.floor hides nothing',
  ]);
  assert.ok(messages('pass').includes('masked columns in project Other one: 2'));
});
