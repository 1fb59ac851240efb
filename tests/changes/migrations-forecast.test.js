// What a proposal foresees, held against what PostgreSQL then does.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { assertHas } from '../support/basics.js';
import { Home } from '../support/home.js';
import { connect, findOlderBindir, Postgres } from '../support/postgres.js';

const SCHEMA = `
  CREATE DOMAIN positive AS int CHECK (VALUE > 0);
  CREATE DOMAIN plain AS text;
  CREATE TYPE mood AS ENUM ('sad', 'glad');
  CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
  CREATE FUNCTION steady() RETURNS int STABLE LANGUAGE plpgsql AS 'BEGIN RETURN 1; END';
  CREATE TABLE people (id int PRIMARY KEY, name varchar(20), note text, price numeric(8,2), seen timestamp(3),
    code char(3), tags varchar(5)[], address cidr, mood mood, score positive, span interval(2), bits varbit(4));
  CREATE INDEX people_name ON people (name);
  CREATE TABLE orders (id int PRIMARY KEY, person int REFERENCES people ON DELETE CASCADE, total int,
    double int GENERATED ALWAYS AS (total * 2) STORED);
  CREATE TABLE lines (id int, order_id int REFERENCES orders ON DELETE SET NULL);
  CREATE TABLE loose (id int, person int);
  ALTER TABLE loose ADD CONSTRAINT later CHECK (id > 0) NOT VALID;
  CREATE TRIGGER touched BEFORE UPDATE ON loose FOR EACH ROW EXECUTE FUNCTION touch();
  CREATE TABLE events (id int, kind text) PARTITION BY LIST (kind);
  CREATE TABLE events_a PARTITION OF events FOR VALUES IN ('a');
  CREATE TABLE events_rest PARTITION OF events DEFAULT;
  CREATE TABLE events_b (id int, kind text);
  CREATE TABLE base (id int); CREATE TABLE heir () INHERITS (base);
  CREATE TABLE stock (id int); CREATE TABLE shelf (PRIMARY KEY (id)) INHERITS (stock);
  CREATE TABLE labels (shelf int REFERENCES shelf ON DELETE CASCADE ON UPDATE CASCADE);
  CREATE VIEW totals AS SELECT id, total FROM orders;
  CREATE MATERIALIZED VIEW kept AS SELECT id FROM totals; CREATE UNIQUE INDEX ON kept (id);
  CREATE SCHEMA other; CREATE TABLE other.people (id int);
  INSERT INTO people (id, name, mood) VALUES (1, 'Ann', 'sad'), (2, 'Bo', NULL), (3, NULL, NULL);
  INSERT INTO orders VALUES (1, 1, 5), (2, 1, 6); INSERT INTO lines VALUES (1, 1);
  INSERT INTO events VALUES (1, 'a'), (2, 'z'); INSERT INTO other.people VALUES (7);
  REFRESH MATERIALIZED VIEW kept`;

const retyped = ['name TYPE varchar(30)', 'name TYPE varchar(10)', 'name TYPE text', 'name TYPE varchar', 'name TYPE plain',
  'name TYPE text USING name::text', 'name TYPE text USING upper(name)', 'note TYPE varchar(9)', 'note TYPE varchar',
  'price TYPE numeric(10,2)', 'price TYPE numeric(10,3)', 'price TYPE numeric', 'price TYPE int', 'id TYPE bigint', 'id TYPE int',
  'seen TYPE timestamp', 'seen TYPE timestamp(1)', 'seen TYPE timestamp(5)', 'seen TYPE timestamptz', 'seen TYPE date',
  'code TYPE char(4)', 'code TYPE text', 'tags TYPE varchar(9)[]', 'tags TYPE varchar[]', 'tags TYPE text[]', 'address TYPE inet',
  'mood TYPE text', 'score TYPE int', 'score TYPE positive', 'span TYPE interval(4)', 'span TYPE interval(1)', 'bits TYPE varbit(8)'];
const added = ['int', 'int NOT NULL DEFAULT 1', 'timestamptz DEFAULT now()', 'float DEFAULT random()', 'uuid DEFAULT gen_random_uuid()',
  'int DEFAULT steady()', 'serial', 'int GENERATED ALWAYS AS IDENTITY', 'int GENERATED ALWAYS AS (id + 1) STORED', 'positive', 'plain',
  'positive[]', 'int UNIQUE', 'int REFERENCES orders'];
const SCRIPTS = [
  ...retyped.map((change) => `ALTER TABLE people ALTER ${change}`),
  ...added.map((definition) => `ALTER TABLE people ADD extra ${definition}`),
  ...['ADD FOREIGN KEY (person) REFERENCES people', 'ADD FOREIGN KEY (person) REFERENCES people NOT VALID', 'ADD CHECK (id > 1)',
    'VALIDATE CONSTRAINT later', 'ADD PRIMARY KEY (id)', 'ALTER id SET NOT NULL', 'ALTER id SET DEFAULT 1', 'ALTER id SET STATISTICS 9',
    'SET (fillfactor = 50)', 'SET UNLOGGED', 'SET LOGGED', 'DISABLE TRIGGER touched', 'ENABLE ROW LEVEL SECURITY', 'RENAME TO tight',
    'RENAME id TO key', 'SET SCHEMA other', 'INHERIT base', 'ADD IF NOT EXISTS id serial'].map((change) => `ALTER TABLE loose ${change}`),
  'ALTER TABLE orders DROP person', 'ALTER TABLE orders DROP CONSTRAINT orders_person_fkey', 'ALTER TABLE orders DROP total CASCADE',
  'ALTER TABLE people DROP CONSTRAINT people_pkey CASCADE', 'ALTER TABLE events ADD extra float DEFAULT random()',
  'ALTER TABLE base ALTER id TYPE bigint', 'ALTER TABLE ONLY base ALTER id SET DEFAULT 1', 'ALTER TABLE events RENAME id TO key',
  "ALTER TABLE events ATTACH PARTITION events_b FOR VALUES IN ('b')", 'ALTER TABLE events DETACH PARTITION events_a',
  "CREATE TABLE events_c PARTITION OF events FOR VALUES IN ('c')", 'CREATE TABLE fresh (person int REFERENCES people)',
  'CREATE TABLE IF NOT EXISTS loose (person int REFERENCES people)', 'CREATE TABLE fresh () INHERITS (base)',
  'CREATE INDEX ON people (note)', 'CREATE INDEX ON events (id)', 'DROP INDEX people_name', 'REINDEX TABLE people',
  'ALTER INDEX people_name RENAME TO other_name', 'CLUSTER people USING people_pkey', 'ANALYZE people', 'LOCK people IN SHARE MODE',
  'DROP TABLE lines', 'DROP TABLE events', 'DROP TABLE events_a', 'DROP TABLE orders CASCADE', 'DROP VIEW totals CASCADE',
  'DROP TYPE mood CASCADE', 'DROP SCHEMA other CASCADE', 'DROP FUNCTION touch CASCADE', 'DROP TRIGGER touched ON loose',
  'DROP TABLE IF EXISTS nothing', 'REFRESH MATERIALIZED VIEW kept', 'REFRESH MATERIALIZED VIEW CONCURRENTLY kept',
  'CREATE OR REPLACE VIEW totals AS SELECT id, total FROM orders', 'CREATE POLICY mine ON people USING (true)',
  'CREATE TRIGGER more AFTER INSERT ON events FOR EACH ROW EXECUTE FUNCTION touch()', "COMMENT ON COLUMN people.name IS 'x'",
  'CREATE STATISTICS both_ ON id, name FROM people', 'ALTER DOMAIN positive ADD CHECK (VALUE < 9)', "ALTER TYPE mood ADD VALUE 'calm'",
  'GRANT SELECT ON people TO PUBLIC', 'TRUNCATE lines', 'TRUNCATE people CASCADE', 'TRUNCATE events', 'DELETE FROM people WHERE id = 1',
  "UPDATE people SET note = 'x'", 'INSERT INTO loose VALUES (1)',
  'CREATE TABLE fresh (id int); ALTER TABLE fresh ALTER id TYPE bigint; CREATE INDEX ON fresh (id); DROP TABLE fresh',
  'ALTER TABLE loose RENAME TO tight; CREATE TABLE loose (id int); ALTER TABLE tight ALTER id TYPE bigint; DROP TABLE loose',
  'ALTER TABLE people ADD extra varchar(5); ALTER TABLE people ALTER extra TYPE varchar(9)',
  'SET search_path = other, public; ALTER TABLE people ALTER id TYPE bigint',
  "SELECT set_config('search_path', 'other', false); DROP TABLE people",
  'ALTER SCHEMA other RENAME TO third; TRUNCATE third.people',
  'CREATE DOMAIN small AS int CHECK (VALUE < 9); ALTER TABLE loose ADD extra small',
  "CREATE FUNCTION one() RETURNS int IMMUTABLE LANGUAGE plpgsql AS 'BEGIN RETURN 1; END'; ALTER TABLE loose ADD extra int DEFAULT one()",
];
const MODES = ['ROW EXCLUSIVE', 'SHARE UPDATE EXCLUSIVE', 'SHARE', 'SHARE ROW EXCLUSIVE', 'EXCLUSIVE', 'ACCESS EXCLUSIVE'];
const TABLES = `SELECT c.oid, relnamespace::regnamespace || '.' || relname AS name, relfilenode AS file FROM pg_class c
  WHERE relkind IN ('r', 'p', 'm', 'v') AND relnamespace::regnamespace::text IN ('public', 'other', 'third')`;

async function observe(client, script) {
  await client.query('BEGIN');
  const before = (await client.query(TABLES)).rows;
  await client.query(script);
  const held = (await client.query('SELECT relation, mode FROM pg_locks WHERE pid = pg_backend_pid()')).rows;
  const files = new Map((await client.query(TABLES)).rows.map(({ oid, file }) => [oid, file]));
  await client.query('ROLLBACK');
  const strongest = (oid) => MODES.findLast((mode) => held.some((lock) => lock.relation === oid && lock.mode.toUpperCase() === `${mode.replaceAll(' ', '')}LOCK`));
  return {
    locks: Object.fromEntries(before.map(({ oid, name }) => [name, strongest(oid)]).filter(([, mode]) => mode)),
    rewrites: script.includes('TRUNCATE') ? [] : before.filter(({ oid, file }) => (files.get(oid) ?? file) !== file).map(({ name }) => name).sort(),
  };
}

const home = new Home();
const projects = {};
for (const [name, bindir] of [['own', undefined], ['older', findOlderBindir()]]) {
  const url = (await Postgres.create({ bindir, settings: "TimeZone='UTC'" })).url();
  const client = await connect(url);
  await client.query(SCHEMA);
  projects[name] = { client, peer: home.guestOn(url, ['--features', 'changes', '--allow-privileged-login']) };
}
const propose = (sql, peer = projects.own.peer) => peer.call('apply_migration', { name: 'trial', sql });
after(() => Promise.all(Object.values(projects).flatMap(({ client, peer }) => [client.end(), peer.close()])));

for (const [name, { peer, client }] of Object.entries(projects)) {
  test(`the locks and rewrites are those of the ${name} PostgreSQL`, async () => {
    const [foreseen, observed] = [{}, {}];
    for (const script of SCRIPTS) {
      const { preview } = await propose(script, peer);
      foreseen[script] = {
        locks: Object.fromEntries(preview.locks.map(({ table, mode }) => [table, mode])),
        rewrites: preview.rewrites.map(({ table }) => table).sort(),
      };
      observed[script] = await observe(client, script);
      assert.equal(preview.unknown, undefined, script);
    }
    assert.deepEqual(foreseen, observed);
  });
}

test('what would be lost is named and counted', async () => {
  const cases = {
    'DROP TABLE events': ['table public.events exact 2'],
    'ALTER TABLE people DROP name': ['column public.people name exact 2'],
    'ALTER TABLE people RENAME name TO called; ALTER TABLE people DROP called': ['column public.people name exact 2'],
    'ALTER TABLE people ADD extra int; UPDATE people SET extra = 1; ALTER TABLE people DROP extra': [],
    'ALTER TABLE orders DROP total CASCADE': ['table public.kept exact 2', 'column public.orders total exact 2', 'column public.orders double exact 2'],
    'DROP TYPE mood CASCADE': ['column public.people mood exact 1'],
    'DROP SCHEMA other CASCADE': ['table other.people exact 1'],
    'DROP TABLE base CASCADE': ['table public.base exact 0', 'table public.heir exact 0'],
    'TRUNCATE orders CASCADE': ['all_rows public.orders exact 2', 'all_rows public.lines exact 1'],
    'DELETE FROM ONLY people p WHERE p.id < 3': ['rows public.people exact 2', 'rows public.orders at most 2', 'overwritten public.lines at most 1'],
    'DELETE FROM stock': ['all_rows public.stock exact 0', 'rows public.labels at most 0'],
    'UPDATE stock SET id = 1': ['overwritten public.stock id at most 0', 'overwritten public.labels at most 0'],
    'UPDATE lines SET id = 2; DROP TABLE loose': ['table public.loose exact 0', 'overwritten public.lines id at most 1'],
    'ALTER TABLE lines RENAME id TO old; ALTER TABLE lines ADD id int; DELETE FROM lines WHERE id IS NULL': ['rows public.lines at most 1'],
    'DELETE FROM lines WHERE random() < 2': ['rows public.lines at most 1'],
    'WITH gone AS (DELETE FROM lines RETURNING id) SELECT count(*) FROM gone': ['all_rows public.lines exact 1'],
    "UPDATE people SET name = 'x'": ['overwritten public.people name at most 2'],
    'ALTER TABLE people ALTER name TYPE varchar(2) USING name::varchar(2)': ['converted public.people name exact 2'],
    'ALTER TABLE people ALTER price TYPE numeric(8,1)': ['converted public.people price exact 0'],
    'ALTER TABLE people ALTER price TYPE numeric(9,3), ALTER id TYPE bigint, ALTER mood TYPE text': [],
  };
  for (const [script, expected] of Object.entries(cases)) {
    const { preview, summary } = await propose(script);
    const losses = preview.dropped.map((loss) => [loss.kind, loss.table, loss.column, loss.count_is, loss.row_count].filter((part) => part !== undefined).join(' '));
    assert.deepEqual(losses, expected, script);
    assert.equal(summary.includes('No data is dropped'), expected.length === 0, summary);
  }
});

test('the summary says it in words', async () => {
  const { summary, preview } = await propose('DROP TABLE orders CASCADE; ALTER TABLE people ALTER id TYPE bigint; CREATE INDEX ON loose (id)');
  assert.match(summary, /drops the table public\.orders \(2 rows\)/);
  assert.match(summary, /public\.people in ACCESS EXCLUSIVE mode, which blocks reads and writes/);
  assert.match(summary, /rewrites public\.people \(\d+ kB\)\. .*reads all of public\.loose/);
  assert.deepEqual(preview.dropped_objects.sort(), ['table constraint lines_order_id_fkey on public.lines', 'view public.totals']);
});

test('what cannot be foreseen is said to be unknown', async () => {
  const deep = `SELECT 1${'+1'.repeat(40000)}`;
  for (const script of ['DO $$ BEGIN DELETE FROM lines; END $$', 'CALL anything()', 'SELECT touch()', 'UPDATE loose SET id = id', 'DELETE FROM totals',
    'DROP TABLE missing', 'DROP OWNED BY CURRENT_USER', 'ALTER TABLE loose ADD extra int GENERATED ALWAYS AS (id) VIRTUAL', deep,
    'ALTER TABLE loose SET SCHEMA other; DROP SCHEMA other CASCADE', 'CREATE TABLE top (); ALTER TABLE loose INHERIT top; TRUNCATE top',
    'ALTER TABLE loose INHERIT heir; TRUNCATE base', "ALTER TABLE events ATTACH PARTITION events_b FOR VALUES IN ('b'); DELETE FROM events",
    'SAVEPOINT s; ALTER TABLE loose RENAME TO x; ROLLBACK TO s']) {
    const { summary, preview } = await propose(script);
    assert.equal(preview.unknown.length, 1, summary);
    assert.match(summary, /may lock, rewrite or drop more/);
    assert.doesNotMatch(summary, /No data is dropped|blocks no/);
  }
});

test('a proposal waits for no lock, and makes nothing', async () => {
  const { client, peer } = projects.own;
  await client.query('ANALYZE orders; BEGIN; LOCK orders');
  const { preview, summary } = await propose('ALTER TABLE orders DROP person; TRUNCATE orders, lines');
  await client.query('ROLLBACK');
  assertHas(preview.dropped[1], { table: 'public.orders', row_count: 2, count_is: 'about' });
  assert.match(summary, /makes the view howdah_migrations\.howdah_migrations/);
  assert.deepEqual((await peer.call('list_migrations')).migrations, []);
  assert.deepEqual((await client.query("SELECT FROM pg_namespace WHERE nspname = 'howdah_migrations'")).rows, []);
});
