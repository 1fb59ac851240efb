import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { root } from '../support/basics.js';
import { Home } from '../support/home.js';
import { makeReference } from './reference.js';

const home = new Home();
const peer = home.stdio(['--features', 'docs']);
after(() => peer.close());
const folder = path.join(root, 'data/docs');
const pages = Object.fromEntries(fs.readdirSync(folder).map((file) => [path.basename(file, '.md'), fs.readFileSync(path.join(folder, file), 'utf8')]));

test('every page is compiled in, and fits one answer', async () => {
  for (const [id, text] of Object.entries(pages)) {
    const page = await peer.call('get_doc', { document_id: id });
    assert.deepEqual([page.content, page.truncated, `# ${page.title}`], [text, false, text.split('\n')[0]]);
  }
});

test('max_characters cuts a page, and says so', async () => {
  const page = await peer.call('get_doc', { document_id: 'rows', max_characters: 1000 });
  assert.deepEqual([page.content, page.truncated], [pages.rows.slice(0, 1000), true]);
  for (const id of ['nope', '../tools/get_doc.json']) {
    const error = await peer.refused('get_doc', { document_id: id }, 'MCP_VALIDATION_ERROR');
    assert.equal(error.variant, 'unknown_public_document_id');
  }
});

test('the page that answers a question comes first', async () => {
  const questions = {
    'how do I filter rows by a range?': 'rows',
    'why is my bigint a string': 'values',
    'revoking tokens': 'access',
    PgBouncer: 'operating',
    'write a plugin manifest': 'plugins',
    action_digest: 'calls',
    'attach an existing database': 'projects',
    'load an Excel file': 'imports',
    'too many tools for my client': 'clients',
    'have a person approve deletions': 'oversight',
  };
  for (const [query, id] of Object.entries(questions)) {
    const [best] = (await peer.call('search_docs', { query })).results;
    assert.equal(best.document_id, id, query);
    assert.ok(best.excerpt.length > 0 && pages[id].includes(best.excerpt));
  }
  assert.equal((await peer.call('search_docs', { query: 'project', limit: 2 })).results.length, 2);
  assert.deepEqual((await peer.call('search_docs', { query: 'zebra 中文' })).results, []);
});

test('the manual names every tool, action, command and setting, and its links lead somewhere', () => {
  const manual = Object.values(pages).join('\n');
  const plugins = home.json('plugins').plugins;
  const sources = fs.globSync('{host,plugins}/**/*.c', { cwd: root }).map((file) => fs.readFileSync(path.join(root, file)));
  const settings = sources.join().matchAll(/\{ (?:"\w+", )?(?:KEY|AMOUNT|CENTS) \("?(\w+)/g);
  // Billing puts these together from the units that plugins declare, so no source spells them out.
  const planKeys = ['price_cents', 'storage_mib', 'storage_step_cents', 'max_storage_mib',
    ...['context', 'graph'].flatMap((unit) => [`${unit}_capacity`, `${unit}_step_cents`, `max_${unit}_capacity`])];
  const names = [
    ...plugins.flatMap((plugin) => [plugin.tools, plugin.operator_actions].flatMap((some) => some ?? [])),
    ...[...home.say('--help').matchAll(/^ {2}([a-z]+)/gm)].map((match) => `howdah ${match[1]}`),
    ...[...settings].map((match) => `\`${match[1]}\``),
    ...planKeys.map((key) => `\`${key}\``),
  ];
  assert.deepEqual(names.filter((name) => !manual.includes(name)), []);
  for (const [, id] of manual.matchAll(/\]\(([\w-]+)\.md/g)) assert.ok(id in pages, id);
});

test('each link to a section leads to a heading', () => {
  const toAnchor = (heading) => heading.toLowerCase().replace(/[^\w -]/g, '').replaceAll(' ', '-');
  for (const [id, text] of Object.entries(pages)) {
    for (const [link, target = id, anchor] of text.matchAll(/\]\((?:([\w-]+)\.md)?#([^)]+)\)/g)) {
      const anchors = [...pages[target].matchAll(/^#+ (.*)/gm)].map((match) => toAnchor(match[1]));
      assert.ok(anchors.includes(anchor), `${id}: ${link}`);
    }
  }
});

test('the tool reference is what the manifests say, and the contents lead to every other page', () => {
  const reference = makeReference();
  assert.deepEqual(Object.fromEntries(Object.entries(pages).filter(([id]) => id.startsWith('tools'))), reference, 'run ./dev format');
  assert.deepEqual(Object.keys(pages).filter((id) => !(id in reference) && !pages.contents.includes(`(${id}.md)`)), ['contents']);
});

test("the guide's code is the example's", () => {
  const example = ['example.c', 'tools/empty_table.json'].map((file) => fs.readFileSync(path.join(root, 'sdk/example', file))).join().replace(/\s+/g, ' ');
  const lines = [...pages['plugin-guide'].matchAll(/```(?:c|json)\n([^`]*)\n```/g)].flatMap((match) => match[1].split('\n'));
  assert.ok(lines.length > 5);
  assert.deepEqual(lines.filter((line) => !example.includes(line)), []);
});
