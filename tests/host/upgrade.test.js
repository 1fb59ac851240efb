// What each release stored opens whole. A folder of `stores` is pg_dump's output after that release
// had made a project and tokens, written a row and given a proposal. Its secrets guard nothing else.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { assertHas } from '../support/basics.js';
import { Home } from '../support/home.js';
import { modern, upsertOf } from '../support/peers.js';
import { Postgres, sql } from '../support/postgres.js';

const stores = path.join(import.meta.dirname, 'stores');

for (const release of fs.readdirSync(stores)) {
  test(`a store of release ${release}`, async () => {
    const read = (file) => fs.readFileSync(path.join(stores, release, file), 'utf8');
    const { project, role, password, tokens, confirmation, ...facts } = JSON.parse(read('facts.json'));
    const postgres = await Postgres.create();
    for (const statement of [`CREATE ROLE ${role} LOGIN PASSWORD '${password}'`, `CREATE DATABASE ${role} OWNER ${role}`, 'CREATE DATABASE howdah_store']) await postgres.sql(statement);
    // What expires is made as young as it was.
    await postgres.sql(`${read('store.sql')} UPDATE howdah.proposals SET expires_at = now() + '10 min'`, 'howdah_store');
    const url = postgres.url(role, `${role}:${password}`);
    await sql(url, `${read('project.sql').replace(/CREATE EXTENSION.*/, '')} UPDATE howdah.row_writes SET expires_at = now() + '1 day'; UPDATE k SET v = 'later'`);

    const home = new Home({ config: `[postgres]\nprofile=main\n[profile main]\nurl=${postgres.url()}` });
    fs.writeFileSync(path.join(home.folder, 'secret.key'), facts.secret_key, { mode: 0o600 });
    assert.equal(home.json('audit').records.length, facts.audit_records);
    const server = await home.serve();
    const [owner, reader, revoked] = [tokens.owner, tokens.reader, tokens.revoked].map((token) => server.peer('', token));
    assert.equal((await revoked.post(modern('tools/list'))).status, 401);
    assertHas(await reader.call('whoami'), { organization: { role: 'viewer' }, connection: { project_id: project, read_only: true, scopes: ['mcp:rows:read'] } });
    await owner.call('upsert_row', { project_id: project, ...upsertOf('k', { id: 1, v: 'one' }), idempotency_key: 'first' });
    assert.deepEqual(await reader.rows('k'), [{ id: 1, v: 'later' }]);
    assert.equal((await owner.call('create_standard_project', { name: 'proposed', confirmation })).project.status, 'ready');
    await server.stop();
  });
}
