// The console has a control for each way past a refusal that protects data.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { launch, Tab } from '../console/support.js';
import { Home } from '../support/home.js';

const home = new Home();
home.setUp();
const [server, browser] = await Promise.all([home.serve(), launch()]);
after(() => Promise.all([browser.close(), server.stop()]));

test('a person chooses among two tables, and allows rounding', async () => {
  await home.sql('CREATE TABLE fees (name text, kind text, fee numeric(8,2))');
  const tab = await Tab.open(browser, home.say('login'));
  await tab.go('Import');
  const buffer = Buffer.from('item,stock\nbolt,12\n\nname,kind,fee\na,x,0.006\nb,y,2\nc,z,3\n');
  await tab.page.locator('input[type=file]').setInputFiles({ name: 'both.csv', mimeType: 'text/csv', buffer });
  await tab.see('look like data');
  await tab.fill({ Table: 'fees', Mode: 'append_existing', 'Header line': '4', 'Last line': '6', "Allow rounding to each column's precision": true });
  await tab.see('2 rows');
  await tab.press('Start the import');
  await tab.see('Succeeded', tab.row('both.csv'));
  assert.deepEqual(await home.sql('SELECT fee::text FROM fees ORDER BY name'), [{ fee: '0.01' }, { fee: '2.00' }]);
});
