// A read answers what was asked: elements of JSON arrays, whole days, and a view's own order.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { range } from '../support/basics.js';
import { Home } from '../support/home.js';

const home = Home.ready();
await home.sql("ALTER ROLE CURRENT_USER SET TimeZone = 'America/Havana'");
const server = await home.serve();
after(() => server.stop());
const peer = server.inProject();
const ids = (rows) => rows.map((row) => row.id);
const found = async (table, key, condition, clause = 'must') => ids(await peer.rows(table, { filter: { [clause]: [{ key, ...condition }] } })).join();

test('any element of a JSON array matches, as in an array of SQL', async () => {
  await home.sql(`
    CREATE DOMAIN document AS jsonb;
    CREATE TABLE tagged AS SELECT id, v::jsonb AS element, v::json AS plain, v::document AS value FROM (VALUES
      (1, '["faq", "api"]'), (2, '"faq"'), (3, '["api", 1, 20]'), (4, '[]'), (5, '{"faq": "faq"}'), (6, 'null'), (7, NULL),
      (8, '[5.0, true, null]'), (9, '5'), (10, '["5"]')) AS rows (id, v)`);
  const cases = [
    [{ match: 'faq' }, '1,2'],
    [{ match: 5 }, '8,9'],
    [{ match: true }, '8'],
    [{ match: { any: ['api', '5'] } }, '1,3,10'],
    [{ match: { except: ['faq', 5] } }, '3,4,5,10'],
    [{ range: { gt: 2, lt: 10 } }, '8,9'],
    [{ range: { gte: 20 } }, '3'],
    [{ range: { gte: 'b', lt: 'g' } }, '1,2'],
  ];
  for (const key of ['element', 'plain', 'value']) {
    for (const [condition, expected] of cases) assert.equal(await found('tagged', key, condition), expected, `${key} ${JSON.stringify(condition)}`);
    assert.equal(await found('tagged', key, { match: 'faq' }, 'must_not'), '3,4,5,6,7,8,9,10');
  }
});

test('a bare date is its whole day in the database\'s zone, however long that day is', async () => {
  // In Havana the 9th of March has no midnight, and the 2nd of November has two.
  await home.sql(`
    CREATE DOMAIN moment AS timestamptz(0);
    CREATE TABLE hours AS
    SELECT row_number() OVER (ORDER BY zoned)::int AS id, zoned, zoned::timestamp AS local, zoned::moment AS domain,
           ARRAY[zoned, NULL] AS list, ARRAY[zoned::moment] AS domains, ARRAY[zoned::timestamp] AS locals
    FROM unnest('{2031-03-08 20:00Z, 2031-03-30 20:00Z, 2031-11-01 20:00Z}'::timestamptz[]) AS start,
         generate_series(start, start + interval '40 hours', interval '1 hour') AS zoned`);
  for (const day of ['2031-03-09', '2031-03-31', '2031-11-02']) {
    const many = [...range(40).map((i) => `${2070 - i}-01-01`), day, '2000-01-01'];
    const conditions = [
      [{ match: { any: many } }, '='], [{ match: { except: many } }, '<>'],
      [{ match: day }, '='], [{ match: { except: [day] } }, '<>'], [{ match: { any: ['2000-01-01', day] } }, '='],
      [{ range: { gt: day } }, '>'], [{ range: { gte: day } }, '>='], [{ range: { lt: day } }, '<'], [{ range: { lte: day } }, '<='], [{ range: { gte: day, lte: day } }, '='],
    ];
    for (const [condition, operator] of conditions) {
      const expected = await home.sql(`SELECT id FROM hours WHERE zoned::date ${operator} '${day}' ORDER BY id`);
      for (const key of ['zoned', 'local', 'domain', 'list', 'domains', 'locals']) {
        assert.deepEqual(await peer.allRows('hours', { columns: ['id'], limit: 100, filter: { must: [{ key, ...condition }] } }), expected, `${key} ${operator} ${day}`);
      }
    }
  }
  assert.equal(await found('hours', 'zoned', { match: { any: ['2031-03-08', '2031-03-30T20:00:00Z'] } }), '1,2,3,4,5,6,7,8,9,42');
});

test('days and JSON elements are found through an index', async () => {
  await home.sql(`
    CREATE TABLE events AS SELECT id, timestamptz '2031-01-01 12:00Z' + id * interval '1 day' AS at, to_jsonb(id) AS one, jsonb_build_array(id) AS many
    FROM generate_series(1, 20000) AS id;
    CREATE INDEX ON events (at); CREATE INDEX ON events (one); CREATE INDEX ON events USING gin (many); ANALYZE events;
    CREATE FUNCTION scans() RETURNS bigint LANGUAGE sql VOLATILE AS $$ SELECT pg_stat_get_xact_tuples_returned('events'::regclass) $$;
    CREATE VIEW watched AS SELECT *, (SELECT scans()) AS scanned FROM events`);
  for (const condition of [{ key: 'at', match: '2058-05-19' }, { key: 'one', match: 10000 }, { key: 'many', match: 10000 }]) {
    assert.deepEqual(await peer.rows('watched', { columns: ['id', 'scanned'], filter: { must: [condition] } }), [{ id: 10000, scanned: '0' }]);
  }
});

await home.sql(`
  CREATE TABLE players AS SELECT id, nullif(id * 7 % 5, 0) AS points, 'p' || id * 11 % 13 AS name FROM generate_series(1, 40) AS id;
  CREATE VIEW best AS SELECT id, points FROM players ORDER BY points DESC NULLS LAST`);

test('a view keeps its own order, and its pages neither skip nor repeat', async () => {
  const views = [
    ['VIEW', 'SELECT id, name, points FROM players ORDER BY points DESC', 'points DESC'],
    ['VIEW', 'SELECT id, points FROM players ORDER BY points NULLS FIRST', 'points NULLS FIRST'],
    ['VIEW', 'SELECT id, name FROM players ORDER BY points DESC', 'points DESC'],
    ['VIEW', 'SELECT id, points FROM players ORDER BY points % 2, points DESC', 'points % 2, points DESC'],
    ['VIEW', 'SELECT id, points FROM players ORDER BY points USING >', 'points DESC'],
    ['VIEW', 'SELECT points AS score, id FROM best WHERE id > 0', 'points DESC NULLS LAST'],
    ['VIEW', 'SELECT id FROM best', 'points DESC NULLS LAST'],
    ['VIEW', 'SELECT * FROM (SELECT id, points FROM players ORDER BY 2 DESC) AS inside', 'points DESC'],
    ['VIEW', 'WITH inside AS (SELECT id, points FROM players ORDER BY 2 DESC) TABLE inside', 'points DESC'],
    ['VIEW', 'SELECT id, points FROM players WHERE id < 9 UNION SELECT id, points FROM players ORDER BY 2 DESC', 'points DESC'],
    ['VIEW', '(SELECT id FROM players WHERE points > 0 ORDER BY points) UNION ALL SELECT id FROM players WHERE points IS NULL', 'points'],
    ['MATERIALIZED VIEW', 'SELECT id, points FROM players ORDER BY points DESC NULLS LAST', 'points DESC NULLS LAST'],
    ['MATERIALIZED VIEW', 'SELECT id FROM players ORDER BY points DESC', 'points DESC'],
  ];
  const points = new Map((await home.sql('TABLE players')).map((row) => [row.id, row.points]));
  for (const [index, [kind, query, order]] of views.entries()) {
    await home.sql(`CREATE ${kind} ordered_${index} AS ${query}`);
    const expected = (await home.sql(`SELECT points FROM players ORDER BY ${order}`)).map((row) => row.points);
    const paged = ids(await peer.allRows(`ordered_${index}`, { columns: ['id'], limit: 3 }));
    assert.deepEqual(paged.map((id) => points.get(id)), expected, query);
    assert.equal(new Set(paged).size, 40, query);
    const filtered = ids(await peer.allRows(`ordered_${index}`, { limit: 3, filter: { must: [{ key: 'id', range: { lte: 10 } }] } }));
    assert.deepEqual(filtered.map((id) => points.get(id)), paged.filter((id) => id <= 10).map((id) => points.get(id)), query);
    assert.deepEqual(ids(await peer.rows(`ordered_${index}`, { order_by: [{ column: 'id' }], limit: 2 })), [1, 2]);
  }
});

test('a view whose order changes with each read still gives every row once', async () => {
  await home.sql(`CREATE VIEW dice AS SELECT random() AS r, id, points FROM players;
    CREATE FUNCTION shuffled() RETURNS SETOF players LANGUAGE sql AS 'SELECT * FROM players ORDER BY random()'`);
  const views = [
    'SELECT id FROM players ORDER BY random()',
    'SELECT id, random() AS r FROM players ORDER BY r',
    'SELECT gen_random_uuid() AS r, id FROM players ORDER BY r',
    'SELECT id FROM players ORDER BY points, random()',
    'SELECT id FROM dice ORDER BY r',
    'SELECT * FROM dice ORDER BY points',
    'TABLE dice',
    'WITH thrown AS (TABLE dice) SELECT id FROM thrown JOIN players USING (id) ORDER BY r + 1',
    'SELECT id FROM (SELECT * FROM players ORDER BY random()) AS inside ORDER BY points',
    'SELECT row_number() OVER (ORDER BY random()) AS n, id FROM players ORDER BY n',
    'SELECT 0 AS r, id FROM players WHERE id < 9 UNION ALL SELECT r, id FROM dice WHERE id >= 9 ORDER BY r',
    'SELECT id FROM shuffled()',
  ];
  for (const [index, query] of views.entries()) {
    await home.sql(`CREATE VIEW unsteady_${index} AS ${query}`);
    assert.deepEqual(ids(await peer.allRows(`unsteady_${index}`, { limit: 7 })).map((id) => id - 1).sort((a, b) => a - b), range(40), query);
  }
  for (const [index, order] of ['id DESC', '-id'].entries()) {
    await home.sql(`CREATE VIEW steady_${index} AS SELECT r, id FROM dice ORDER BY ${order}`);
    assert.deepEqual(ids(await peer.allRows(`steady_${index}`, { limit: 7 })), range(40).map((i) => 40 - i), order);
  }
});

test('the order follows a replaced view, and a materialized view that was refreshed in place', async () => {
  await home.sql(`CREATE VIEW turning AS SELECT id FROM players ORDER BY id DESC;
    CREATE TABLE scores AS TABLE players; CREATE MATERIALIZED VIEW ranking AS SELECT id, points FROM scores ORDER BY points DESC NULLS LAST;
    CREATE UNIQUE INDEX ON ranking (id); UPDATE scores SET points = 99 WHERE id = 17; REFRESH MATERIALIZED VIEW CONCURRENTLY ranking`);
  assert.deepEqual(await peer.rows('ranking', { limit: 1 }), [{ id: 17, points: 99 }]);
  assert.deepEqual(await peer.rows('turning', { limit: 1 }), [{ id: 40 }]);
  await home.sql('CREATE OR REPLACE VIEW turning AS SELECT id FROM players ORDER BY id');
  assert.deepEqual(await peer.rows('turning', { limit: 1 }), [{ id: 1 }]);
});

test('paging gives all rows where a key or a NOT NULL does not hold for all', async () => {
  await home.sql(`
    CREATE TABLE unproven AS SELECT id, CASE WHEN id > 3 THEN id END AS u FROM generate_series(1, 5) AS id;
    ALTER TABLE unproven ADD CONSTRAINT c NOT NULL u NOT VALID; CREATE UNIQUE INDEX ON unproven (u);
    CREATE TABLE elder (id int, u int, NOT NULL u NO INHERIT); CREATE TABLE younger () INHERITS (elder);
    INSERT INTO younger TABLE unproven;
    CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
    CREATE TABLE cased (id int, u text COLLATE caseless NOT NULL); CREATE UNIQUE INDEX ON cased (u COLLATE "C");
    INSERT INTO cased VALUES (1, 'ab'), (2, 'AB'), (3, 'aB'), (4, 'Ab'), (5, 'c')`);
  for (const table of ['unproven', 'elder', 'cased']) {
    for (const order of [undefined, [{ column: 'u' }], [{ column: 'u', direction: 'desc' }]]) {
      assert.deepEqual(ids(await peer.allRows(table, { limit: 1, order_by: order })).sort(), [1, 2, 3, 4, 5], table);
    }
  }
  assert.equal((await peer.call('list_tables', { search: 'unproven' })).tables[0].columns[1].nullable, true);
});

test('rows of a view that are equal but read differently each come once', async () => {
  await home.sql('CREATE VIEW spellings AS SELECT round(id % 2, id) AS n FROM players');
  const spellings = (await peer.allRows('spellings', { limit: 3 })).map((row) => row.n);
  assert.deepEqual(spellings.map((n) => n.length - 3).sort((a, b) => a - b), range(40));
});
