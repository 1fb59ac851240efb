// Each job from end to end, as an owner does it in a browser.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { range, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { connect, sql } from '../support/postgres.js';
import { createSource, PASSWORD, WATCHFUL } from '../sync/support.js';
import { HOSTILE, launch, Tab } from './support.js';

const home = new Home({ config: `${WATCHFUL}[debugging]\nsample_interval=1\n` });
const server = await home.serve();
const [browser, source] = await Promise.all([launch(), createSource()]);
const tab = await Tab.open(browser, home.say('login'));
const { page } = tab;
after(() => Promise.all([browser.close(), server.stop()]));

async function drop(name, text) {
  const transfer = await page.evaluateHandle((file) => {
    const data = new DataTransfer();
    data.items.add(new File([file.text], file.name));
    return data;
  }, { name, text });
  await page.locator('.drop').dispatchEvent('drop', { dataTransfer: transfer });
}

test('a fresh home gets its first project', async () => {
  await tab.see('No projects yet');
  await tab.picture('empty');
  await tab.press('Create a project');
  await tab.fill({ Name: 'shop' });
  await tab.press('Create');
  await tab.see('Ready', tab.row('shop'));
  home.url = home.say('project', 'url', 'shop');
  await tab.press('Create a project');
  await tab.fill({ Name: 'shop' });
  await tab.press('Create');
  await page.getByRole('alert').waitFor();
  await tab.picture('refusal');
  assert.equal(await page.getByLabel('Name').inputValue(), 'shop');
  await page.keyboard.press('Escape');
});

test('a project is attached, paused, restored and deleted', async () => {
  await source.sql('CREATE DATABASE theirs OWNER app');
  await tab.press('Attach a database');
  for (const url of ['postgresql:///theirs?host=/nowhere', `postgresql://app@127.0.0.1:${source.port}/theirs`, `postgresql://app:x@127.0.0.1:${source.port}/theirs?passfile=/nowhere`]) {
    await tab.fill({ Name: HOSTILE, 'Connection URL': url });
    await tab.press('Attach');
    await tab.see("nothing of the server's own");
  }
  await tab.fill({ 'Connection URL': `postgresql://app:${encodeURIComponent(PASSWORD)}@127.0.0.1:${source.port}/theirs` });
  await tab.press('Attach');
  const row = tab.row(HOSTILE);
  await tab.see('Attached', row);
  await page.keyboard.press('Escape');
  await tab.press('Pause', row);
  await tab.see('Paused', row);
  await tab.picture('projects');
  assert.deepEqual(home.json('project', 'list').projects.map(({ status }) => status), ['ready', 'suspended']);
  await tab.press('Restore', row);
  await tab.see('Ready', row);
  await tab.press('Delete', row);
  await tab.fill({ 'Type its name to confirm': 'shop' });
  await tab.press('Delete');
  assert.equal(await page.locator('dialog input:invalid').count(), 1);
  await tab.fill({ 'Type its name to confirm': HOSTILE });
  await tab.press('Delete');
  await row.waitFor({ state: 'detached' });
  assert.equal(home.json('project', 'list').projects.length, 1);
  assert.equal((await source.sql("SELECT FROM pg_database WHERE datname = 'theirs'")).length, 1);
});

test('a dropped file is previewed, adjusted and imported, and its rows are paged', async () => {
  await tab.go('Import');
  await tab.picture('import');
  const note = 'é'.repeat(4000);
  await drop('Sales 2031.csv', `id,,Zip Code,sold,note,junk\n1,,10115,03/04/2031,<b>bold</b>,x\n${range(120, 2).map((id) => `${id},,20095,05/06/2031,${note},y`).join('\n')}`);
  await tab.see('IMPORT_VALUE_AMBIGUOUS');
  await tab.fill({ 'Order of dates': 'dmy' });
  await tab.see('121 rows');
  await tab.fill({ 'Type of Zip Code': 'text', 'Name of Zip Code': 'postcode', 'Import junk': false });
  await tab.picture('preview');
  await tab.press('Start the import');
  await tab.see('Succeeded', tab.row('Sales 2031.csv'));
  assert.deepEqual(await home.sql('SELECT to_jsonb(s) AS row FROM sales_2031 s WHERE id IN (1, 121) ORDER BY id'), [
    { row: { id: 1, postcode: '10115', sold: '2031-04-03', note: '<b>bold</b>' } }, { row: { id: 121, postcode: '20095', sold: '2031-06-05', note } },
  ]);
  await page.getByRole('link', { name: 'sales_2031' }).click();
  await tab.see('<b>bold</b>');
  await tab.picture('rows');
  await tab.press('Next');
  await tab.see('Page 2');
  assert.equal(await page.getByText('<b>bold</b>').count(), 0);
  await tab.press('Previous');
  await tab.see('<b>bold</b>');
});

test('an import that is under way shows among the operations, and is cancelled', async () => {
  const blocker = await connect(home.url);
  await tab.go('Import');
  await page.locator('input[type=file]').setInputFiles({ name: 'more.csv', mimeType: 'text/csv', buffer: Buffer.from('id,postcode\n500,x\n') });
  await tab.see('1 row');
  await tab.fill({ Table: 'sales_2031', Mode: 'append_existing' });
  await page.getByLabel('Type of id').waitFor({ state: 'detached' });
  await blocker.query(`CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(200); RETURN NEW; END';
    CREATE TRIGGER stall BEFORE INSERT ON sales_2031 FOR EACH ROW EXECUTE FUNCTION stall()`);
  await tab.press('Start the import');
  await tab.see('Running', tab.row('more.csv'));
  await tab.go('Operations');
  await tab.row('Running').getByRole('progressbar').waitFor();
  await tab.picture('operations');
  await tab.go('Import');
  await tab.press('Cancel', tab.row('more.csv'));
  await tab.see('Cancelled', tab.row('more.csv'));
  await blocker.query('DROP TABLE sales_2031');
  await blocker.end();
});

test('a table is indexed, and the three searches stand side by side', async () => {
  await home.sql(`CREATE TABLE article (id int PRIMARY KEY, body text);
    INSERT INTO article SELECT ordinality, body FROM unnest($$ {
      "The car will not start on cold mornings, and the lights are dim.", "Replace the battery when its voltage stays below 12 volts.",
      "Returns are free within thirty days of delivery.", "Engine oil should be changed every 15,000 kilometres.",
      "Start a return from your account, then print the label.", "Winter tyres grip better below seven degrees.",
      "Jump leads can get a vehicle with a flat battery going again.", "Gift cards never expire."} $$::text[]) WITH ORDINALITY AS lines (body)`);
  await tab.go('Search');
  await tab.see('Nothing is indexed yet');
  await tab.press('Index a table');
  await tab.fill({ Table: 'article', 'Column to search': 'body' });
  await tab.press('Index');
  await tab.see('8 of 8 rows');
  await tab.fill({ Question: 'my automobile does not start' });
  const hitsOf = (name) => page.getByRole('list', { name }).locator('p').allTextContents();
  await until('every row is searchable', async () => {
    await tab.press('Search');
    await page.locator('button[aria-busy]').waitFor({ state: 'detached' });
    return (await hitsOf('By meaning')).length === 8 && (await hitsOf('By words')).length === 2;
  });
  assert.match((await hitsOf('By meaning'))[0], /^The car will not start/);
  assert.deepEqual((await hitsOf('By words')).map((text) => text.slice(0, 7)).sort(), ['Start a', 'The car']);
  assert.match((await hitsOf('Hybrid'))[0], /^The car will not start/);
  await tab.picture('search');
});

test("a record's neighbourhood grows by mouse and by keyboard", async () => {
  await home.sql(`CREATE TABLE customer (id int PRIMARY KEY, name text); CREATE TABLE product (id int PRIMARY KEY, name text);
    CREATE TABLE purchase (id int PRIMARY KEY, buyer int REFERENCES customer, item int REFERENCES product);
    INSERT INTO customer VALUES (1, 'Ada'), (2, 'Bo'); INSERT INTO product VALUES (1, 'Pen'), (2, 'Ink ${HOSTILE}');
    INSERT INTO purchase SELECT n, 1 + n / 6, 1 + n % 2 FROM generate_series(1, 9) AS n`);
  await tab.go('Graph');
  await tab.see('No graph yet');
  await tab.press('Build the graph');
  await tab.fill({ Table: 'customer' });
  await tab.press('Show');
  const dot = (name) => page.getByRole('button', { name, exact: true });
  await dot('purchase 5').waitFor();
  assert.equal(await page.locator('.dot').count(), 6);
  await dot('purchase 1').locator('circle').click();
  await dot('product 2').focus();
  await page.keyboard.press('Enter');
  await dot('purchase 9').waitFor();
  assert.equal(await page.locator('.dot').count(), 9);
  assert.equal(await page.evaluate(() => document.activeElement.ariaLabel), 'product 2');
  await tab.see(`Ink ${HOSTILE}`, page.getByRole('region', { name: 'The chosen record' }));
  await tab.picture('graph');
  await tab.fill({ Key: '404' });
  await tab.press('Show');
  await page.getByRole('alert').waitFor();
});

test('a source is checked, its tables are chosen, and the lag is watched', async () => {
  await source.sql('CREATE DATABASE live OWNER app');
  const url = `postgresql://app:${encodeURIComponent(PASSWORD)}@127.0.0.1:${source.port}/live`;
  const client = await connect(url);
  await client.query("CREATE TABLE kept (id int PRIMARY KEY, v text); CREATE TABLE left_out (id int PRIMARY KEY); CREATE TABLE keyless (v text); INSERT INTO kept VALUES (1, 'first')");
  await tab.go('Sync');
  await page.getByRole('link', { name: 'Sync a database' }).click();
  await tab.fill({ Host: '127.0.0.1', Port: String(source.port), Database: 'live', User: 'app', Password: 'wrong', TLS: 'prefer' });
  await tab.press('Check the source');
  await tab.see('Failed', page.getByRole('region', { name: 'Checks' }));
  await tab.fill({ Password: PASSWORD });
  await tab.press('Check the source');
  await tab.fill({ kept: true, 'Name of the new project': 'mirror' });
  assert.ok(await page.getByLabel('keyless').isDisabled());
  await tab.picture('preflight');
  for (const box of await page.locator('[type=checkbox][required]').all()) await box.check();
  await tab.press('Start the sync');
  await tab.see('Streaming', page.locator('.figures'));
  await page.getByRole('img', { name: /^Lag/ }).waitFor();
  await tab.picture('sync');
  await client.query("INSERT INTO kept VALUES (2, 'second')");
  await client.end();
  const copy = home.say('project', 'url', 'mirror');
  await until('the row arrives', async () => (await sql(copy, 'SELECT FROM kept')).length === 2);
  await tab.press('Pause');
  await tab.see('Paused', page.locator('.figures'));
  assert.ok(!(await page.content()).includes(PASSWORD) && !server.log.includes(PASSWORD));
});

test('metrics are drawn from the samples, in the dark too', async () => {
  await tab.go('Metrics');
  await tab.fill({ Theme: 'dark' });
  const line = page.getByRole('img', { name: /^Commits a second/ }).locator('polyline');
  assert.ok((await line.getAttribute('points')).split(' ').length > 2);
  await page.reload();
  await line.waitFor({ state: 'attached' });
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), 'rgb(20, 22, 26)');
  await tab.picture('metrics');
  await tab.fill({ Theme: 'system' });
});

test("a client's configuration is copied, and names the project", async () => {
  await tab.go('Connect');
  await tab.fill({ Client: 'vscode', 'Read-only: offer no tool that writes': true });
  await tab.see(/"servers"[^]*read_only=true/);
  await tab.press('Copy');
  await tab.see('Copied');
  const id = home.json('project', 'list').projects[0].id;
  assert.deepEqual(JSON.parse(await page.evaluate(() => navigator.clipboard.readText())),
    { servers: { howdah: { type: 'http', url: `${server.url}?project_id=${id}&read_only=true` } } });
  await tab.picture('connect');
});

test('the manual is read and searched, on a narrow screen too', async () => {
  await tab.go('Manual');
  await page.getByRole('link', { name: 'Importing files' }).click();
  await page.getByRole('cell', { name: 'append_existing' }).waitFor();
  await tab.picture('manual');
  await tab.fill({ 'Search the manual': 'replication slot' });
  await page.keyboard.press('Enter');
  await page.locator('main a[href$="page=sync"]').waitFor();
  await page.setViewportSize({ width: 390, height: 800 });
  await tab.go('Projects');
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  await tab.picture('narrow');
});
