// What access checks and idle waiters cost a one-row read: Howdah beside itself without them.
// Usage: ./dev bench overhead [ROUNDS]
import { closeGate, env, FEATURES, named } from '../operations/support.js';
import { range, until } from '../support/basics.js';
import { checkAnswer, measure, prepareHome, startHowdah, workloads } from './load.js';
import { machine, median, report, spread } from './report.js';

const [rounds = 31] = process.argv.slice(2).map(Number);
const WAITERS = 500;
const [workload] = workloads;

// Short rounds in alternating order, since the machine drifts by more than what is sought.
async function compare(what, loaded, bare) {
  for (const side of [loaded, bare]) {
    await checkAnswer(side, workload);
    await measure(side, workload, 1);
  }
  const ratios = [];
  for (const round of range(rounds)) {
    const rates = new Map();
    for (const side of round % 2 ? [loaded, bare] : [bare, loaded]) rates.set(side, await measure(side, workload, 1));
    ratios.push(rates.get(loaded) / rates.get(bare));
  }
  report(`1-row read ${what}: ${median(ratios).toFixed(3)} times the rate without (at least 0.95; rounds ${spread(ratios)})`, median(ratios) >= 0.95);
}

const home = await prepareHome({ config: `${FEATURES}rate_limit=100000000\n`, env });
await home.sql('CREATE TABLE done (operation uuid, step int)');
home.say('member', 'add', 'ada', '--role', 'developer', '--projects', 'default');
console.log(`${machine}; medians of ${rounds} rounds of 1 s`);

const guarded = await startHowdah(home, home.say('token', 'create', '--member', 'ada', '--scopes', 'projects:read,rows:read'));
await compare("with a member's token, scopes and a rate limit", guarded, await startHowdah(home, null));

const [crowded, empty] = [await startHowdah(home), await startHowdah(home)];
const gate = await closeGate(home.url, 'step_0');
const { operation } = await crowded.peer.call('jobs_start', { kind: 'steps' });
const before = crowded.server.descriptors;
const waiters = range(WAITERS).map(async () => {
  while (!(await crowded.peer.call('wait_for_operation', named(operation))).terminal);
});
await until('all wait', () => crowded.server.descriptors >= before + WAITERS - 1);
await compare(`beside ${WAITERS} waiters`, crowded, empty);
await gate.open();
await Promise.all(waiters);
process.exit();
