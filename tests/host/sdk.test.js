// The SDK's promises, and the rules of the tree.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { root } from '../support/basics.js';

const read = (file) => fs.readFileSync(path.join(root, file), 'utf8');
const list = (folder, ending) =>
  fs.readdirSync(path.join(root, folder), { recursive: true }).filter((file) => file.endsWith(ending)).map((file) => path.join(folder, file));
const symbols = (file, which) =>
  String(execFileSync('nm', ['-D', which, path.join(root, 'build', file)])).trim().split('\n').map((line) => line.split(' ').at(-1));

const headers = list('sdk/include', '.h').map(read).join('\n');
const functions = [...headers.matchAll(/(\/\*\*(?:(?!\*\/)[^])*\*\/\n)?HW_API ([^;(]*?)\b(hw_\w+) \(/g)];

test('the library exports exactly the public functions under its public version', () => {
  const exported = symbols('sdk/libhowdah.so', '--defined-only').filter((name) => name.includes('@@HOWDAH_1.'));
  assert.deepEqual(exported.map((name) => name.split('@')[0]).sort(), functions.map((match) => match[3]).sort());
});

test('every public function says since when, and who owns what it returns', () => {
  assert.ok(functions.length > 100);
  for (const [, comment = '', type, name] of functions) {
    assert.match(comment, /Since: 1\.\d+/, name);
    if (/\*|pointer/.test(type)) assert.match(comment, /Returns: \(transfer (none|full)\)/, name);
  }
});

test('plugins export one symbol, and use only the public SDK', () => {
  assert.doesNotMatch(headers, /libpq-fe|libsoup|sodium\.h/);
  for (const name of ['projects', 'database', 'imports', 'docs']) {
    const file = `plugins/${name}/${name}.so`;
    assert.deepEqual(symbols(file, '--defined-only'), ['howdah_plugin_describe']);
    assert.deepEqual(symbols(file, '--undefined-only').filter((symbol) => /PRIVATE|^PQ|^soup_/.test(symbol)), []);
  }
});

test('every file with a translated message is known to gettext', () => {
  const marked = ['host', 'plugins', 'sdk'].flatMap((folder) => list(folder, '.c')).filter((file) => /\bN?_ ?\(/.test(read(file)));
  assert.deepEqual(read('po/POTFILES').trim().split('\n').sort(), marked.sort());
  const template = execFileSync('xgettext', ['-k_', '-kN_', '--from-code=UTF-8', '-f', 'po/POTFILES', '-o', '-'], { cwd: root });
  assert.match(String(template), /msgid "the managed server is stopped"/);
});
