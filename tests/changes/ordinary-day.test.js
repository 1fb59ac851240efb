// A developer's day on an application's own database, through the official client and with no setup.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { assertHas, data, howdah, needsData } from '../support/basics.js';
import { Home } from '../support/home.js';
import { Postgres, sql } from '../support/postgres.js';

async function loadChinook() {
  const postgres = await Postgres.create();
  await postgres.sql("CREATE ROLE shop LOGIN PASSWORD 'secret'");
  await postgres.sql('CREATE DATABASE chinook OWNER shop');
  const url = postgres.url('chinook', 'shop:secret');
  await sql(url, fs.readFileSync(path.join(data, 'chinook/chinook.sql'), 'utf8'));
  return url;
}

test('an agent finds, totals, migrates, fills, deletes and undoes', needsData('chinook'), async (t) => {
  const url = await loadChinook();
  const client = new Client({ name: 'test', version: '1' });
  const home = new Home();
  const args = ['stdio', '--database-url-env', 'URL', '--also', 'changes'];
  const transport = new StdioClientTransport({ command: howdah, args, env: { ...home.env, URL: url }, stderr: 'pipe' });
  let log = '';
  transport.stderr.on('data', (chunk) => (log += chunk));
  await client.connect(transport);
  t.after(() => client.close());
  // With the list, the client holds each result to its tool's output schema.
  await client.listTools();

  async function call(name, values) {
    const { isError, content, structuredContent } = await client.callTool({ name, arguments: values });
    assert.ok(!isError, content[0].text);
    return structuredContent;
  }
  const images = () => Promise.all(['invoice', 'invoice_line', 'customer'].map((table) => sql(url, `SELECT encode(record_send(t), 'base64') FROM ${table} t ORDER BY 1`)));
  async function confirm(name, values) {
    const before = await images();
    const proposal = await call(name, values);
    assert.equal(proposal.status, 'action_required');
    assert.deepEqual(await images(), before);
    return { proposal, result: await call(name, { ...values, confirmation: proposal.confirmation }) };
  }

  const { rows: customers } = await call('read_table_rows', { table_name: 'customer', filter: { must: [{ key: 'last_name', contains: 'KÖHL' }] } });
  assert.deepEqual(customers.map((row) => [row.customer_id, row.first_name, row.last_name]), [[2, 'Leonie', 'Köhler']]);

  const totals = await call('read_table_rows', { table_name: 'invoice', group_by: ['billing_country'], aggregates: [{ function: 'sum', column: 'total' }] });
  const expected = await sql(url, 'SELECT billing_country, sum(total) AS sum_total FROM invoice GROUP BY 1');
  const byCountry = (rows) => Object.fromEntries(rows.map((row) => [row.billing_country, row.sum_total]));
  assert.deepEqual(byCountry(totals.rows), byCountry(expected));
  assert.equal(byCountry(totals.rows).USA, '523.06');

  const migration = await confirm('apply_migration', { name: 'add_invoice_channel', sql: 'ALTER TABLE invoice ADD COLUMN channel text' });
  assert.equal(migration.result.status, 'applied');
  assert.deepEqual((await call('list_migrations', {})).migrations.map(({ name }) => name), ['add_invoice_channel']);
  const filling = await confirm('update_rows', { table: 'invoice', all_rows: true, set: { channel: 'web' }, idempotency_key: randomUUID() });
  assert.deepEqual([filling.proposal.preview.row_count, filling.result.row_count], [412, 412]);
  assert.deepEqual(await sql(url, 'SELECT channel, count(*)::int FROM invoice GROUP BY 1'), [{ channel: 'web', count: 412 }]);

  const hers = await call('read_table_rows', { table_name: 'invoice', count: true, limit: 1, filter: { must: [{ key: 'customer_id', match: 2 }] } });
  assert.equal(Number(hers.total_count), 7);
  const filter = { must: [{ key: 'invoice_id', match: hers.rows[0].invoice_id }] };
  // Chinook's keys do not cascade, so the lines must go first.
  const alone = await call('delete_rows', { table: 'invoice', filter, idempotency_key: randomUUID() });
  assertHas(alone.preview.refused_by[0], { table: 'invoice_line', count: 2 });

  const before = await images();
  const changes = ['invoice_line', 'invoice'].map((table) => ({ action: 'delete', table, filter }));
  const { change_id: id } = (await confirm('apply_changes', { changes, idempotency_key: randomUUID() })).result;
  assert.deepEqual((await images()).map((rows, table) => before[table].length - rows.length), [1, 2, 0]);
  await confirm('undo_change', { change_id: id });
  assert.deepEqual(await images(), before);
  const history = (await call('list_changes', {})).changes.map((change) => [change.change_id, change.status]);
  assert.deepEqual(history, [[id, 'undone'], [filling.result.change_id, 'applied']]);
  await client.close();
  const trail = home.json('audit', '--outcome', 'succeeded').records.map(({ tool }) => tool);
  for (const tool of ['apply_migration', 'update_rows', 'apply_changes', 'undo_change']) assert.ok(trail.includes(tool), tool);
  assert.doesNotMatch(log, /CRITICAL|-WARNING|Sanitizer|runtime error/);
});
