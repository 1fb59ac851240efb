// execute_sql beside MCP Toolbox, on one PostgreSQL, in interleaved rounds.
// Usage: ./dev bench sql [ROUNDS [SECONDS [SORTED_ROWS]]]
import assert from 'node:assert/strict';
import { modern } from '../support/peers.js';
import { CONNECTIONS, prepareHome, startHowdah, workloads } from './load.js';
import { machine, noteCost, report } from './report.js';
import { compare, startToolbox } from './toolbox.js';

const [rounds = 5, seconds = 4, sortedRows = 1_000_000] = process.argv.slice(2).map(Number);
const MAX_RESIDENT_MEGABYTES = 50;

const home = await prepareHome({ config: '[server]\nfeatures=projects,database,imports,sync,context,graph,debugging,docs,sql' });
const howdah = await startHowdah(home);
howdah.headers['mcp-name'] = 'execute_sql';
howdah.message = ({ sql }, id) => modern('tools/call', { name: 'execute_sql', arguments: { sql: `SELECT * FROM items ${sql}`, parameters: [id] } });
console.log(`${machine}; ${CONNECTIONS} connections; medians of ${rounds} rounds of ${seconds} s`);
await compare('execute_sql for 100 rows', howdah, await startToolbox(home), workloads[1], { rounds, seconds, target: 3 });

assert.equal((await howdah.peer.call('execute_sql', { sql: `SELECT * FROM items WHERE id <= ${sortedRows} ORDER BY note`, limit: 1000 })).truncated, true);
const resident = howdah.server.memory('VmHWM');
report(`most resident, after that load and ${sortedRows} rows under a limit: ${resident.toFixed(1)} MB (under ${MAX_RESIDENT_MEGABYTES})`, resident < MAX_RESIDENT_MEGABYTES);
noteCost('MB', resident, 'constant');
process.exit();
