// What each release stored opens whole, and what it offered is still offered. formats/record.js says
// how a format is recorded.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { assertHas, makeFolder, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { modern } from '../support/peers.js';
import { Postgres, sql } from '../support/postgres.js';
import { describeSurface, listBreaks } from './formats/surface.js';

const formats = path.join(import.meta.dirname, 'formats');
const readJson = (format, file) => JSON.parse(fs.readFileSync(path.join(formats, format, file)));

for (const format of fs.readdirSync(formats).filter((name) => /^\d+$/.test(name))) {
  test(`a home of format ${format}`, async () => {
    const facts = readJson(format, 'facts.json');
    const [home, scratch] = [new Home(), makeFolder()];
    execFileSync('tar', ['--extract', '--file', path.join(formats, format, 'home.tar.xz'), '-C', scratch]);
    home.say('restore', path.join(scratch, 'backup'));
    assert.equal(home.json('audit').records.length, facts.audit_records);
    assertHas(home.json('credits', 'show'), { balance: '12.5' });
    assertHas(home.json('member', 'list').members[0], { name: 'ada', role: 'developer', projects: [facts.project] });
    const server = await home.serve();
    const peer = server.peer(`?project_id=${facts.project}`, facts.token);
    assert.equal((await server.peer('', facts.revoked).post(modern('tools/list'))).status, 401);
    assert.deepEqual(await peer.rows('author'), ['Ada', 'Bo'].map((name, index) => ({ id: index + 1, name, email: { $masked: true } })));
    assert.deepEqual((await peer.call('execute_sql', { sql: 'SELECT count(*)::int FROM note' })).rows, [{ count: 3 }]);
    const best = async (query) => (await peer.call('context_text_hybrid_search', { collection: 'note', query })).results[0].source.id;
    assert.equal(await best('driving on snow'), '1');
    await until('the change that was left in the feed is indexed', async () => (await best('gift cards')) === '3', 60);
    assert.deepEqual((await peer.call('expand_graph', { start: { table: 'author', id: '2' } })).results.map(({ node }) => node.id), ['3']);

    const url = home.say('project', 'url', facts.project);
    await sql(url, `REVOKE SELECT ON note FROM ${new URL(url).username}`);
    await peer.refused('read_table_rows', { table_name: 'note' }, 'ROW_READ_PERMISSION_DENIED');
    await peer.refused('execute_sql', { sql: 'TABLE note' }, 'DATABASE_ERROR');
    await server.stop();
    assert.equal(home.json('project', 'delete', facts.project, '--yes').database_dropped, true);
  });

  test(`the tools and commands of format ${format} have only been added to`, async () => {
    assert.deepEqual(listBreaks(readJson(format, 'surface.json'), await describeSurface()), []);
  });
}

test('each kind of break is noticed, and an addition is none', () => {
  const before = readJson('1', 'surface.json');
  for (const [change, count] of [
    [(now) => delete now.whoami, 1],
    [(now) => now['howdah serve'].options.pop(), 1],
    [({ read_table_rows: { input } }) => delete input.properties.filter, 1],
    [({ read_table_rows: { input } }) => input.required.push('limit'), 1],
    [({ read_table_rows: { input } }) => input.properties.limit.maximum--, 1],
    [({ read_table_rows: { input } }) => input.properties.order_by.items.properties.direction.enum.pop(), 1],
    [({ read_table_rows: { output } }) => output.required.pop(), 1],
    [({ read_table_rows: { output } }) => (output.properties.has_more.type = 'string'), 1],
    [({ read_table_rows: { input, output } }) => (input.properties.more = output.properties.more = { type: 'string' }), 0],
  ]) {
    const now = structuredClone(before);
    change(now);
    assert.equal(listBreaks(before, now).length, count, String(change));
  }
});

test('a store of a newer release is refused, and left as it is', async () => {
  const postgres = await Postgres.create();
  const home = new Home({ config: `[postgres]\nprofile=main\n[profile main]\nurl=${postgres.url()}` });
  home.say('project', 'create', 'kept');
  const countWrites = async () => (await postgres.sql('SELECT pg_snapshot_xmax(pg_current_snapshot())::text AS next'))[0].next;
  await postgres.sql('ALTER SYSTEM SET autovacuum = off');
  await postgres.sql('SELECT pg_reload_conf()');
  for (const component of ['plugin context', 'howdah']) {
    await postgres.sql(`INSERT INTO howdah.migrations VALUES ('${component}', 999)`, 'howdah_store');
    const before = await countWrites();
    for (const words of [['project', 'create', 'new'], ['token', 'create', '--role', 'owner'], ['setup']]) {
      assert.match(home.complaint(words), new RegExp(`version 999 of "${component}".*nothing was changed\nRun the newer release`));
    }
    assert.equal(await countWrites(), before);
  }
});
