// Howdah beside MCP Toolbox, on one PostgreSQL, in interleaved rounds.
// Usage: ./dev bench reads [ROUNDS [SECONDS]]
import { sleep } from '../support/basics.js';
import { checkAnswer, CONNECTIONS, prepareHome, startHowdah, workloads } from './load.js';
import { machine, report } from './report.js';
import { compare, startToolbox } from './toolbox.js';

const [rounds = 5, seconds = 4] = process.argv.slice(2).map(Number);
const MAX_IDLE_MEGABYTES = 25;

const home = await prepareHome();
const howdah = await startHowdah(home);
const toolbox = await startToolbox(home);
console.log(`${machine}; ${CONNECTIONS} connections; medians of ${rounds} rounds of ${seconds} s`);

await checkAnswer(howdah, workloads[0]);
await sleep(1000);
const idle = howdah.server.memory('VmRSS');
report(`resident when idle: ${idle.toFixed(1)} MB (at most ${MAX_IDLE_MEGABYTES})`, idle <= MAX_IDLE_MEGABYTES);

for (const workload of workloads) await compare(`${workload.rows}-row read`, howdah, toolbox, workload, { rounds, seconds });
console.log(`       most resident under load: ${howdah.server.memory('VmHWM').toFixed(1)} MB`);
await howdah.server.stop();
process.exit();
