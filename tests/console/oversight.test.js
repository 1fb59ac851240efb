// Deciding proposals with a real pointer and keyboard, and the rate limit.
import assert from 'node:assert/strict';
import { after, afterEach, test } from 'node:test';
import { assertHas, range, sleep, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { HOSTILE, launch, Tab } from './support.js';

const POLICY = '[approval]\ndestructive=human\n';
const home = Home.ready({ config: POLICY });
const server = await home.serve(['--also', 'console']);
const browser = await launch();
const tab = await Tab.open(browser, home.say('login'));
const { mouse, keyboard } = tab.page;
after(() => Promise.all([browser.close(), server.stop()]));

const listWaiting = async () => (await tab.ask('run', { command: 'approvals' })).result.approvals.map(({ id }) => id);
afterEach(async () => {
  for (const id of await listWaiting()) await tab.ask('run', { command: 'deny', arguments: [id] });
});

const cardOf = ({ approval }) => tab.page.getByRole('region', { name: approval.id });
const propose = (name) => server.inProject().call('fixture_confirmed', { name });

/** Shows two proposals, with the pointer on the first one's Approve. */
async function aimAtFirst(name) {
  const proposals = [await propose(`${name} 1`), await propose(`${name} 2`)];
  await tab.go('Approvals');
  await cardOf(proposals[0]).getByRole('button', { name: 'Approve' }).hover();
  return proposals;
}

async function click(clickCount = 1) {
  await mouse.down({ clickCount });
  await mouse.up({ clickCount });
}

test('a card begins with the summary, as text', async () => {
  const proposal = await propose(HOSTILE);
  await tab.go('Approvals');
  assert.equal(await cardOf(proposal).locator('> :first-child').textContent(), proposal.summary);
  await tab.picture('summary');
});

test('a double click decides one proposal, however slow it is', async () => {
  for (const clickCount of [2, 1]) {
    const [first, second] = await aimAtFirst(`double ${clickCount}`);
    await click();
    await cardOf(first).waitFor({ state: 'detached' });
    await click(clickCount);
    assert.deepEqual(await listWaiting(), [second.approval.id]);
    await tab.press('Deny', cardOf(second));
    await tab.see('Nothing waits for approval');
  }
});

test('a held key decides one proposal', async () => {
  const [first, second] = await aimAtFirst('held');
  await cardOf(first).getByRole('button', { name: 'Approve' }).focus();
  await keyboard.down('Enter');
  await cardOf(first).waitFor({ state: 'detached' });
  await cardOf(second).getByRole('button', { name: 'Approve' }).focus();
  await keyboard.down('Enter');
  await keyboard.up('Enter');
  assert.deepEqual(await listWaiting(), [second.approval.id]);
});

test('a proposal that is decided elsewhere leaves no other under the pointer', async () => {
  const [first, second] = await aimAtFirst('elsewhere');
  const place = await cardOf(second).boundingBox();
  home.say('deny', first.approval.id);
  await cardOf(first).waitFor({ state: 'detached' });
  await click();
  assert.deepEqual(await listWaiting(), [second.approval.id]);
  assert.deepEqual(await cardOf(second).boundingBox(), place);
  await tab.picture('decided-elsewhere');
});

test('a proposal that has only just appeared takes no press', async () => {
  await tab.go('Approvals');
  const pressed = tab.page.evaluate(() => new Promise((resolve) => {
    new MutationObserver((_, observer) => {
      observer.disconnect();
      resolve(document.querySelector('section .primary').click());
    }).observe(document.querySelector('main'), { childList: true, subtree: true });
  }));
  const proposal = await propose('sudden');
  await pressed;
  assert.deepEqual(await listWaiting(), [proposal.approval.id]);
  await tab.press('Approve', cardOf(proposal));
  await tab.see('Nothing waits for approval');
});

test('a dialog shows the summary of what it confirms, and shows it again if that has changed', async () => {
  const id = home.say('project', 'create', 'doomed');
  const { summary } = home.json('call', 'delete_project', '--project', id);
  await tab.go('Projects');
  // What the dialog is first given is a proposal that the server no longer holds.
  await tab.page.route('**/api/call', async (route) => {
    const proposal = await (await route.fetch()).json();
    const digest = '0'.repeat(64);
    await route.fulfill({ json: { ...proposal, summary: 'Something else.', action_digest: digest, confirmation: { confirmed: true, action_digest: digest } } });
  }, { times: 1 });
  await tab.press('Delete', tab.row('doomed'));
  const shown = tab.page.locator('dialog p').first();
  assert.equal(await shown.textContent(), 'Something else.');
  await tab.fill({ 'Type its name to confirm': 'doomed' });
  await tab.press('Delete');
  await tab.see('The proposal has lapsed or changed');
  assert.equal(await shown.textContent(), summary);
  await tab.picture('confirmation');
  assert.equal(home.json('project', 'list').projects.length, 2);
  await tab.press('Delete');
  await tab.row('doomed').waitFor({ state: 'detached' });
});

async function serveLimited(context, limits) {
  home.configure(`[server]\nfeatures=projects,database,imports,console\n${limits}\n`);
  const limited = await home.serve();
  context.after(() => limited.stop());
  return (name) => Tab.open(browser, home.say('login', name).replace(/:\d+/, `:${limited.port}`));
}

test("rate_limit counts a member's calls in all their browsers, and leaves them their commands", async (context) => {
  const signIn = await serveLimited(context, 'rate_limit=1\nrate_burst=6');
  home.say('member', 'add', 'vi', '--role', 'viewer');
  const tabs = [await signIn('owner'), await signIn('owner')];
  const answers = [];
  for (const n of range(6)) answers.push(await tabs[n % 2].ask('call', { tool: 'list_projects' }));
  // Each tab's first page has made a call too.
  assert.deepEqual(answers.map(({ status }) => status), [200, 200, 200, 200, 429, 429]);
  assertHas(answers[5].error, { code: 'RATE_LIMITED', retryable: true });
  assert.equal((await tabs[0].ask('run', { command: 'token list' })).status, 200);
  assert.equal((await (await signIn('vi')).ask('call', { tool: 'list_projects' })).status, 200);
  assert.ok(home.json('audit').records.some(({ code }) => code === 'RATE_LIMITED'));
});

test('a page that keeps itself current stays within a low rate_limit', async (context) => {
  const signIn = await serveLimited(context, 'rate_limit=30\nrate_burst=4');
  const limited = await signIn('owner');
  const statuses = [];
  limited.page.on('response', (response) => response.url().endsWith('/api/call') && statuses.push(response.status()));
  await sleep(2000);
  await limited.go('Import');
  await until('it has looked again twice', () => statuses.length >= 4);
  assert.deepEqual([...new Set(statuses)], [200]);
  for (const tool of ['list_projects', 'list_projects']) assert.equal((await limited.ask('call', { tool })).status, 200);
});
