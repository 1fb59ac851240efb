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
  for (const name of list('plugins', '/plugin.c').map((file) => file.split('/')[1])) {
    const file = `plugins/${name}/${name}.so`;
    assert.deepEqual(symbols(file, '--defined-only'), ['howdah_plugin_describe']);
    assert.deepEqual(symbols(file, '--undefined-only').filter((symbol) => /PRIVATE|^PQ|^soup_/.test(symbol)), []);
  }
});

test('the template has every message, and each catalogue translates them all', () => {
  const gettext = (...words) => String(execFileSync(words[0], words.slice(1), { cwd: root, stdio: 'pipe' }));
  const marked = ['host', 'plugins', 'sdk'].flatMap((folder) => list(folder, '.c')).filter((file) => /\bN?_ \(/.test(read(file)));
  assert.deepEqual(read('po/POTFILES').trim().split('\n').sort(), marked.sort(), 'run ./dev format');
  const template = gettext('xgettext', '-k_', '-kN_', '--from-code=UTF-8', '--no-location', '--no-wrap', '--omit-header', '-f', 'po/POTFILES', '-o', '-');
  assert.ok(template === read('po/howdah.pot'), 'run ./dev format');
  for (const language of read('po/LINGUAS').trim().split('\n')) {
    gettext('msgcmp', `po/${language}.po`, 'po/howdah.pot');
    gettext('msgfmt', '--check', '-o', '/dev/null', `po/${language}.po`);
  }
});
