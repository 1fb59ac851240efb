// A call among 200 projects or 5,000 tables, beside the same call where there is one of each.
// Usage: ./dev bench scale [PROJECTS [TABLES]]
import assert from 'node:assert/strict';
import { range } from '../support/basics.js';
import { sql } from '../support/postgres.js';
import { keepAlive, time } from './client.js';
import { prepareEmptyHome } from './load.js';
import { machine, median, report } from './report.js';

const [projectCount = 200, tableCount = 5000] = process.argv.slice(2).map(Number);
const TOTAL_CONNECTIONS = 250;
const makeTable = (number) => `CREATE TABLE t${number} (id int PRIMARY KEY, name text); INSERT INTO t${number} VALUES (1, 'one')`;

async function makeTables(url, count) {
  for (let first = 0; first < count; first += 250) await sql(url, range(Math.min(250, count - first), first).map(makeTable).join(';'));
  await sql(url, 'ANALYZE');
}

async function open(home) {
  const server = await home.serve();
  const { post } = keepAlive(server.url, home.token);
  return {
    server,
    read: async (project, table) => assert.equal((await post('read_table_rows', { project_id: project, table_name: `t${table}` })).rows.length, 1),
    list: async (project) => assert.equal((await post('list_tables', { project_id: project, limit: 20 })).tables.length, 20),
  };
}

/** Each side gets the number of the call. The first quarter only warms both up. */
async function compare(what, calls, large, small) {
  const samples = [];
  for (const call of range(calls)) samples.push([await time(() => large(call)), await time(() => small(call))]);
  const [ours, base] = [0, 1].map((side) => median(samples.slice(calls / 4).map((sample) => sample[side])));
  report(`${what}: ${(ours / base).toFixed(2)} times as long (at most 1.5), ${ours.toFixed(2)} against ${base.toFixed(2)} ms`, ours / base <= 1.5);
}

const [lonely, crowded] = [prepareEmptyHome(), prepareEmptyHome()];
await makeTables(lonely.url, 20);
await makeTables(crowded.url, tableCount);
const [small, large] = [await open(lonely), await open(crowded)];
const readSmall = () => small.read(lonely.project, 0);
console.log(`${machine}; one call at a time; medians`);
await compare(`a read of one of ${tableCount} tables`, 4000, () => large.read(crowded.project, 0), readSmall);
await compare(`a read of each of ${tableCount} tables in turn`, 4000, (call) => large.read(crowded.project, call % tableCount), readSmall);
await compare(`a page of list_tables among ${tableCount}`, 400, () => large.list(crowded.project), () => small.list(lonely.project));

const projects = [];
while (projects.length < projectCount) {
  projects.push((await large.server.peer().confirmed('create_standard_project', { name: `p${projects.length}` })).project.id);
  await sql(crowded.say('project', 'url', projects.at(-1)), makeTable(0));
}
await compare(`a read in one of ${projectCount} projects`, 4000, () => large.read(projects[0], 0), readSmall);
await compare(`a read in each of ${projectCount} projects in turn`, 8000, (call) => large.read(projects[call % projectCount], 0), readSmall);

let most = 0;
for (let round = 0; round < 3; round++) {
  for (const project of projects) await Promise.all(range(4).map(() => large.read(project, 0)));
  most = Math.max(most, (await crowded.sql("SELECT count(*)::int - 1 AS count FROM pg_stat_activity WHERE usename LIKE 'howdah_p%'"))[0].count);
}
report(`backends, after four calls at once in each project: ${most} (at most ${TOTAL_CONNECTIONS})`, most <= TOTAL_CONNECTIONS);
process.exit();
