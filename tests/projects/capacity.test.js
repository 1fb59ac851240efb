import assert from 'node:assert/strict';
import { randomBytes, randomUUID } from 'node:crypto';
import { after, test } from 'node:test';
import { FEATURES, JobsHome } from '../operations/support.js';
import { assertHas, range, until } from '../support/basics.js';
import { upsertOf } from '../support/peers.js';
import { Postgres, sql } from '../support/postgres.js';

const postgres = await Postgres.create();
const profile = `[postgres]\nprofile=main\n[profile main]\nurl=${postgres.url()}`;
const plans = ({ price = 1600, capacity = 'sample_interval=3600' } = {}) => `
${profile}
[capacity]
${capacity}
[plan free]
storage_mib=12
context_capacity=100000
graph_capacity=100000
[plan paid]
price_cents=${price}
storage_mib=2048
context_capacity=200000
graph_capacity=200000
storage_step_cents=200
context_step_cents=300
graph_step_cents=100
max_storage_mib=131072
`;

const home = await JobsHome.create(plans());
const server = await home.serve();
after(() => server.stop());

async function serveWith(config) {
  home.configure(FEATURES + config);
  const other = await home.serve();
  home.configure(FEATURES + plans());
  return other;
}

async function makeProject(name, credits) {
  const project = await home.addProject(name);
  if (credits) {
    home.say('credits', 'grant', credits);
    home.say('credits', 'allow', credits, '--project', project.id);
  }
  return { ...project, peer: server.inProject(project.id) };
}

const balance = () => BigInt(home.json('credits', 'show').balance_microcredits);
const quoteFor = async (peer, args) => (await peer.confirmed('create_capacity_upgrade_quote', args)).quote;
const order = (quote, more) => ({ quote_id: quote.quote_id, maximum_charge_cents: quote.amount_due_cents, idempotency_key: randomUUID(), ...more });

test('with no plan, projects are unlimited and the tools say so', async () => {
  const plain = await serveWith(profile);
  const peer = plain.inProject();
  const preview = await peer.call('preview_capacity_upgrade');
  assertHas(preview, { unlimited: true, current: { unlimited: true } });
  assert.equal(preview.quote, undefined);
  for (const [tool, args] of [['create_capacity_upgrade_quote'], ['upgrade_project_capacity', order({ quote_id: randomUUID(), amount_due_cents: 1 })]]) {
    assert.match((await peer.refused(tool, args, 'CAPACITY_CONFIGURATION_INVALID')).message, /unlimited/);
  }
  await peer.call('jobs_hold', { holder: 'huge', count: 10 ** 9 });
  await peer.call('jobs_hold', { holder: 'huge', count: 0 });
  await plain.stop();
});

test('a preview prices whole steps, in either spelling', async () => {
  const peer = server.inProject();
  const price = async (args) => (await peer.call('preview_capacity_upgrade', args)).quote;
  assert.deepEqual(await price(), {
    plan: 'paid', monthly_price_cents: 1600, amount_due_cents: 1600, currency: 'USD',
    capacity: { storage_gib: 2, storage_mib: 2048, context_capacity: 200000, graph_capacity: 200000 },
  });
  const nested = await price({ capacity: { storage_gib: 5, context_capacity: 400000, graph_capacity: 200001 } });
  assert.equal(nested.monthly_price_cents, 1600 + 3 * 200 + 2 * 300 + 100);
  assert.equal(nested.capacity.graph_capacity, 300000);
  assert.deepEqual(await price({ configured_storage_gib: 5, configured_context_capacity: 400000, configured_graph_capacity: 300000 }), nested);
  for (const args of [{ configured_storage_gib: 129 }, { plan: 'free' }, { configured_storage_gib: 3, capacity: { storage_gib: 4 } }]) {
    await peer.refused('preview_capacity_upgrade', args, 'CAPACITY_CONFIGURATION_INVALID');
  }
});

test('too little credit, no permission and the limit each refuse, and charge nothing', async () => {
  const { id, peer } = await makeProject('poor');
  const args = order(await quoteFor(peer));
  const cause = async () => (await peer.refused('upgrade_project_capacity', args, 'CAPACITY_PAYMENT_FAILED')).variant;
  home.say('credits', 'grant', '1599.999999');
  assert.equal(await cause(), 'credit_insufficient_balance');
  assert.equal(home.say('credits', 'grant', '0.000001'), '1600');
  assert.equal(await cause(), 'credit_spending_disabled');
  home.say('credits', 'allow', '1599', '--project', id);
  assert.equal(await cause(), 'credit_limit_exceeded');
  assert.equal(balance(), 1600_000000n);
  home.say('credits', 'allow', '1600', '--project', id);
  assert.equal((await peer.confirmed('upgrade_project_capacity', args)).capacity.storage_gib, 2);
  assert.equal(balance(), 0n);
  assert.equal((await peer.call('get_project_status')).status.effective_tier_id, 'paid');
});

test('a quote is charged once, whoever replays it, and the next costs the difference', async () => {
  const { peer } = await makeProject('racing', '10000');
  const before = balance();
  const quote = await quoteFor(peer);
  const orders = range(8).map(() => order(quote));
  const proposals = await Promise.all(orders.map((args) => peer.call('upgrade_project_capacity', args)));
  assert.equal(proposals[0].confirmation_class, 'external_financial');
  const results = await Promise.all(orders.map((args, i) => peer.call('upgrade_project_capacity', { ...args, confirmation: proposals[i].confirmation })));
  assert.equal(results.filter((result) => !result.quote.replayed).length, 1);
  assert.deepEqual(await peer.call('upgrade_project_capacity', orders[0]), results[0]);
  await peer.refused('upgrade_project_capacity', { ...orders[0], maximum_charge_cents: 9999 }, 'BILLING_IDEMPOTENCY_CONFLICT');
  assert.equal(before - balance(), 1600_000000n);
  assertHas(await quoteFor(peer, { configured_storage_gib: 3 }), { monthly_price_cents: 1800, amount_due_cents: 200 });
});

test('a quote is refused if it has expired, changed in price, costs too much or is for another project', async () => {
  const { id, peer } = await makeProject('choosy', '5000');
  const before = balance();
  const quote = await quoteFor(peer);
  const error = await peer.refused('upgrade_project_capacity', order(quote, { maximum_charge_cents: 1599 }), 'PAID_PROJECT_PRICE_CHANGED');
  assert.equal(error.details.amount_due_cents, 1600);
  await server.inProject().refused('upgrade_project_capacity', order(quote), 'CAPACITY_QUOTE_NOT_FOUND');
  const dearer = await serveWith(plans({ price: 1700, capacity: 'quote_lifetime=1' }));
  await dearer.inProject(id).refused('upgrade_project_capacity', order(quote, { maximum_charge_cents: 5000 }), 'PAID_PROJECT_PRICE_CHANGED');
  const brief = await quoteFor(dearer.inProject(id));
  await until('it has expired', () => Date.now() > Date.parse(brief.expires_at));
  await dearer.inProject(id).refused('upgrade_project_capacity', order(brief), 'CAPACITY_QUOTE_EXPIRED');
  await dearer.stop();
  assert.equal(balance(), before);
});

test('writes fill a project, which stays readable until it is upgraded', async () => {
  const { id, url, peer } = await makeProject('filling', '1600');
  await sql(url, 'CREATE TABLE blobs (id int PRIMARY KEY, body text)');
  const write = (row) => upsertOf('blobs', { id: row, body: randomBytes(45000).toString('hex') });
  let rows = 0;
  while (rows < 200 && !(await peer.attempt('upsert_row', write(rows))).isError) rows++;
  assert.equal((await peer.refused('upsert_row', write(rows), 'STORAGE_READ_ONLY')).retryable, true);
  const { storage } = (await peer.call('preview_capacity_upgrade')).current;
  assert.equal(storage.state, 'read_only');
  assert.ok(storage.used - storage.limit < 512 * 1024, `${storage.used} is far beyond the limit`);
  assert.match((await peer.call('get_project_status')).status.read_only_reason, /storage is full/);
  assert.ok(!(await peer.names()).includes('upsert_row'));
  assert.equal((await peer.rows('blobs', { limit: 1 })).length, 1);

  home.say('project', 'pause', id);
  assert.equal(home.json('project', 'restore', id).project.status, 'read_only');
  const { current } = await peer.confirmed('upgrade_project_capacity', order(await quoteFor(peer)));
  assert.equal(current.project_status, 'ready');
  await peer.call('upsert_row', write(rows));
});

test('the sampler follows what is written and freed behind its back', async () => {
  const { id, url } = await makeProject('direct');
  const sampling = await serveWith(plans({ capacity: 'sample_interval=1' }));
  const becomes = (status) => until(`it is ${status}`, async () => (await sampling.inProject(id).call('get_project')).project.status === status);
  await sql(url, 'CREATE TABLE bulk AS SELECT generate_series(1, 300000)');
  await becomes('read_only');
  await sql(url, 'DROP TABLE bulk');
  await becomes('ready');
  await sampling.stop();
});

test('points and graph units pass through the states of the contract', async () => {
  const { peer } = await makeProject('units');
  for (const resource of ['context', 'graph']) {
    const hold = (holder, count, already) => ({ holder, count, already, graph: resource === 'graph' });
    const state = async () => (await peer.call('preview_capacity_upgrade')).current[resource].state;
    for (const [count, expected] of [[79999, 'healthy'], [80000, 'approaching'], [100000, 'grace'], [149999, 'grace']]) {
      await peer.call('jobs_hold', hold('a', count));
      assert.equal(await state(), expected);
    }
    await peer.refused('jobs_hold', hold('b', 1), 'CAPACITY_GRACE_CEILING_EXCEEDED');
    await peer.call('jobs_hold', hold('b', 1, true));
    assert.equal(await state(), 'paused');
    await peer.refused('jobs_hold', hold('b', 2), 'CAPACITY_CAPABILITY_PAUSED');
    await peer.call('jobs_hold', hold('a', 0));
    const raced = await Promise.all(range(6).map((i) => peer.attempt('jobs_hold', hold(`racer ${i}`, 50000))));
    assert.equal(raced.filter(({ isError }) => !isError).length, 2);
  }
});

test('a month that cannot be paid lapses, and one that can is renewed', async () => {
  const { id, peer } = await makeProject('monthly', '1600');
  await peer.confirmed('upgrade_project_capacity', order(await quoteFor(peer)));
  await postgres.sql(`UPDATE howdah.subscriptions SET paid_until = now() WHERE project_id = '${id}'`, 'howdah_store');
  const sampling = await serveWith(plans({ capacity: 'sample_interval=1' }));
  const current = async () => (await peer.call('preview_capacity_upgrade')).current;
  await until('it lapses', async () => (await current()).lapsed_plan === 'paid');
  home.say('credits', 'grant', '1600');
  const before = balance();
  home.say('credits', 'allow', '3200', '--project', id);
  await until('it is renewed', async () => (await current()).plan === 'paid');
  await sampling.stop();
  assert.equal(before - balance(), 1600_000000n);
});

test('creating a project never charges', async () => {
  const peer = server.peer();
  assert.equal((await peer.call('get_project_creation_options')).options.capacity.default_plan, 'free');
  const args = { name: 'big', capacity_selection: { storage_mib: 2048, context_capacity: 100000, graph_capacity: 100000 } };
  const { confirmation } = await peer.call('create_standard_project', args);
  assert.match((await peer.refused('create_standard_project', { ...args, confirmation }, 'CAPACITY_CONFIGURATION_INVALID')).hint, /upgrade/);
});

test('credits are exact, bounded and audited', () => {
  const before = balance();
  home.say('credits', 'grant', '900719925474.099301');
  assert.equal(balance() - before, 900719925474099301n);
  assert.match(home.complaint(['credits', 'grant', '900719925474']), /balance must stay/);
  home.say('credits', 'grant', '900719925474.099301', '--withdraw');
  assert.equal(balance(), before);
  for (const amount of ['1e3', '1,5', '0.0000001', '']) assert.match(home.complaint(['credits', 'grant', amount]), /CREDITS must be/);
  assert.match(home.complaint(['credits', 'allow', '5']), /--project/);
  assert.match(home.say('audit'), /credits withdraw/);
});
