// Every parser under libFuzzer: the same few runs each time, or for HOWDAH_FUZZ_SECONDS each.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { describe, test } from 'node:test';
import { promisify } from 'node:util';
import { makeFolder, root } from '../support/basics.js';
import { TARGETS } from './seeds.js';

const { HOWDAH_FUZZ_SECONDS: seconds, HOWDAH_FUZZ_TARGETS: chosen } = process.env;
const programs = path.join(root, 'build/fuzz/tests/fuzz');
const extent = seconds ? [`-max_total_time=${seconds}`] : ['-seed=1', '-runs=3000'];

describe('fuzzing', { concurrency: os.availableParallelism() }, () => {
  for (const [target, [program, seeds]] of Object.entries(TARGETS).filter(([name]) => !chosen || chosen.split(' ').includes(name))) {
    test(target, async (context) => {
      const corpus = path.join(makeFolder(), 'corpus');
      fs.mkdirSync(corpus);
      seeds.forEach((seed, index) => fs.writeFileSync(path.join(corpus, `seed-${index}`), seed));
      const env = { ...process.env, HOWDAH_FUZZ_TARGET: target, G_SLICE: 'always-malloc', G_DEBUG: 'fatal-warnings', UBSAN_OPTIONS: 'halt_on_error=1:print_stacktrace=1' };
      const flags = [...extent, '-max_len=8192', '-timeout=30', `-artifact_prefix=${programs}/${target}-`, corpus];
      const { stderr } = await promisify(execFile)(path.join(programs, program), flags, { cwd: path.dirname(corpus), env, maxBuffer: 1 << 28 })
        .catch((failure) => assert.fail(failure.stderr?.split('\n').filter((line) => !/^#\d+\t/.test(line)).slice(-70).join('\n') || failure.message));
      const [, runs, edges] = stderr.match(/^#(\d+)\tDONE +cov: (\d+)/m);
      // Without instrumentation, it would only be throwing noise.
      assert.ok(edges > 20, stderr);
      context.diagnostic(`${runs} runs, ${edges} edges`);
    });
  }
});
