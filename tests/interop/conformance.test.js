// MCP's official conformance suite, and the Inspector's lint.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { makeFolder, root } from '../support/basics.js';
import { Home } from '../support/home.js';

const home = new Home();
const modules = path.join(root, 'tests/node_modules');
const recent = Number(process.versions.node.split('.')[0]) >= 22 ? {} : { skip: 'it needs Node.js 22' };

function run(program, ...args) {
  const folder = makeFolder();
  const options = { cwd: folder, env: { ...process.env, HOME: folder }, maxBuffer: 1e8 };
  return new Promise((resolve) => {
    execFile(path.join(modules, '.bin', program), args, options, (error, stdout, stderr) => resolve({ failed: Boolean(error), stdout, stderr, folder }));
  });
}

function listScored(revision) {
  const text = fs.readFileSync(path.join(modules, `@modelcontextprotocol/conformance/requirements/${revision}.yaml`), 'utf8');
  return text.match(/^server:\n((?: +- .*\n)+)/m)[1].match(/(?<=- )\S+/g);
}

const server = await home.serve(['--no-auth', '--features', 'conformance']);
after(() => server.stop());

for (const [revision, count] of [['2026-07-28', 37], ['2025-11-25', 30]]) {
  test(`all ${count} scored scenarios of ${revision} pass, with no warning`, recent, async () => {
    const { failed, stdout, folder } = await run('conformance', 'server', '--url', server.url, '--requirements', revision, '-o', 'results');
    const reports = fs.readdirSync(path.join(folder, 'results'));
    const scored = listScored(revision);
    assert.equal(scored.length, count);
    for (const scenario of scored) {
      const report = reports.find((name) => new RegExp(`^server-${scenario}-\\d{4}-`).test(name));
      const checks = JSON.parse(fs.readFileSync(path.join(folder, 'results', report, 'checks.json')));
      assert.deepEqual(checks.filter((check) => ['FAILURE', 'WARNING'].includes(check.status)), [], scenario);
      assert.ok(checks.some((check) => check.status === 'SUCCESS'), scenario);
    }
    assert.ok(!failed, stdout);
  });
}

test("the Inspector's strict lint passes on every real tool, and on compact mode", recent, async () => {
  const real = await home.serve(['--no-auth', '--also', 'sql,sandbox,clusters'], { env: { KUBECONFIG: path.join(home.folder, 'no-cluster') } });
  for (const [query, era] of [['', 'modern'], ['', 'legacy'], ['?compact=true', 'modern']]) {
    const { failed, stdout, stderr } = await run('mcp-inspector', '--cli', real.url + query, '--transport', 'http', '--method', 'tools/list', '--protocol-era', era, '--strict');
    assert.ok(!failed, stderr);
    assert.doesNotMatch(stderr, /warning/i);
    assert.equal(JSON.parse(stdout).tools.length, (await real.peer(query).tools()).length);
  }
  await real.stop();
});
