// Mixed work through two hosts on one store, and a third on its own, while faults strike; and then the reckoning.
// Usage: ./dev faults [KILLS [SEED]]
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { atExit, makeFolder, range, sleep } from '../support/basics.js';
import { Changes } from './changes.js';
import { Restores } from './restores.js';
import { Stage } from './stage.js';
import { Work } from './work.js';

const [kills = 200, seed = 1] = process.argv.slice(2).map(Number);

// The small disk is mounted in a namespace of its own, which ends with this process.
if (!process.env.HOWDAH_TEST_UNSHARED) {
  const rights = process.getuid() === 0 ? [] : ['--map-current-user', '--keep-caps'];
  const options = { stdio: 'inherit', env: { ...process.env, HOWDAH_TEST_UNSHARED: '1' } };
  process.exit(spawnSync('unshare', [...rights, '--mount', ...process.argv], options).status ?? 1);
}
const disk = makeFolder();
execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=400m,mode=0711', 'small', disk]);
atExit(() => spawnSync('umount', ['--lazy', disk]));
const roomy = makeFolder();
process.env.HOWDAH_TEST_SCRATCH = disk;

let state = seed;
const below = (limit) => (state = (state * 48271) % 2147483647) % limit;

const stage = await Stage.create();
const restores = await Restores.begin(stage, roomy);
const work = await Work.begin(stage, roomy);
const changes = await Changes.begin(work);

const FAULTS = {
  kill: () => stage.replaceHost(below(2)),
  'killed import': () => work.killImport(),
  restart: () => stage.restartPostgres(below(2) ? 'immediate' : 'fast'),
  cut: () => stage.postgres.sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'howdah'").catch(() => {}),
  restore: () => restores.restore(),
  'killed managed server': () => restores.killPostgres(),
  async 'full disk'() {
    spawnSync('dd', ['if=/dev/zero', `of=${disk}/ballast`, 'bs=1M']);
    assert.equal(fs.statfsSync(disk).bavail < 1024, true);
    await sleep(500 + below(1000));
    fs.rmSync(`${disk}/ballast`);
    await stage.revivePostgres();
  },
};

const plan = Object.keys(FAULTS).flatMap((name) => range(name === 'kill' ? kills : Math.ceil(kills / 8)).map(() => [below(1e6), name]));
for (const [, name] of plan.sort(([one], [other]) => one - other)) {
  await sleep(200 + below(800));
  await FAULTS[name]();
}
await stage.revivePostgres();
const tally = Object.assign(...(await Promise.all([work.reckon(), changes.reckon(), restores.reckon()])));
await stage.stop();
console.log(`seed ${seed}: nothing lost after ${kills} kills and ${plan.length - kills} other faults: ${JSON.stringify(tally)}`);
process.exit();
