// The host's floors, as host/meson.build lays them out. The linker checks calls, and this checks the rest.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { root } from '../support/basics.js';

const read = (file) => fs.readFileSync(path.join(root, 'host', file), 'utf8');
const plan = new Map([...read('meson.build').matchAll(/^ {2}'(\w+)': \{'sources': .*'on': \[(.*)\]\},$/gm)]
  .map(([, floor, lower]) => [floor, lower.match(/\w+/g) ?? []]));
const listReachable = (floor) => [floor, ...plan.get(floor).flatMap(listReachable)];
const sources = fs.readdirSync(path.join(root, 'host'), { recursive: true }).filter((file) => /\/.*\.[ch]$/.test(file));

test('every source is on a floor, and includes nothing from a floor that it does not stand on', () => {
  assert.deepEqual([...new Set(sources.map((file) => file.split('/')[0]))].sort(), [...plan.keys()].sort());
  for (const file of sources) {
    const reachable = listReachable(file.split('/')[0]);
    for (const [, folder] of read(file).matchAll(/^#include "(?:\.\.\/)*(\w+)\//gm)) {
      assert.ok(folder === 'private' || reachable.includes(folder), `${file} includes from ${folder}`);
    }
  }
});

test('only host/app sees the whole server', () => {
  assert.deepEqual(sources.filter((file) => !file.startsWith('app/') && /HwServer\b|HW_SERVER|howdah-host\.h/.test(read(file))), []);
});
