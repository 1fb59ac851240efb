import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { test } from 'node:test';

test('nothing is lost in a short run of every fault', () => {
  const { status, stdout, stderr } = spawnSync(process.execPath, [path.join(import.meta.dirname, 'harness.js'), '8'], { encoding: 'utf8' });
  assert.equal(status, 0, stderr);
  assert.match(stdout, /nothing lost after 8 kills and 6 other faults.*"changes":[1-9].*"migrations":[1-9].*"restores":1/);
});
