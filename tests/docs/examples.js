// The examples on a page of the manual, and whether a command printed what the page shows.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { root } from '../support/basics.js';

/** The page's code blocks. A text or JSON block directly below a shell block is that block's `output`. */
export function readExamples(id) {
  const page = fs.readFileSync(path.join(root, 'data/docs', `${id}.md`), 'utf8');
  const examples = [];
  let previousEnd = 0;
  for (const { 0: whole, 1: language, 2: text, index } of page.matchAll(/^```(\w+)\n([^]*?)^```$/gm)) {
    const follows = examples.at(-1)?.language === 'sh' && page.slice(previousEnd, index).trim() === '';
    if (follows && ['json', 'text'].includes(language)) examples.at(-1).output = { language, text };
    else examples.push({ language, text });
    previousEnd = index + whole.length;
  }
  return examples;
}

/** Matches `shown`, in which "..." stands for any text and a run of spaces for any other run. */
function toPattern(shown) {
  const escape = (piece) => piece.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/ +/g, ' +');
  return new RegExp(`^${shown.split('...').map(escape).join('.*')}$`);
}

/** The page may leave out fields of an object, but no item of an array. */
function assertJsonShown(actual, shown, place) {
  if (typeof shown === 'string') {
    assert.match(actual, toPattern(shown), `${place} is ${JSON.stringify(actual)}`);
  } else if (typeof shown === 'object' && shown !== null) {
    if (Array.isArray(shown)) assert.equal(actual?.length, shown.length, `the length of ${place}`);
    for (const [key, value] of Object.entries(shown)) assertJsonShown(actual?.[key], value, `${place}.${key}`);
  } else {
    assert.equal(actual, shown, place);
  }
}

/** The page may leave out lines, but shows the others in their order. */
function assertLinesShown(printed, shown) {
  const lines = printed.split('\n');
  for (const line of shown.trimEnd().split('\n')) {
    const found = lines.findIndex((candidate) => toPattern(line).test(candidate));
    assert.notEqual(found, -1, `"${line}" is not in:\n${printed}`);
    lines.splice(0, found + 1);
  }
}

/** Where the page shows JSON, that is the last object which the commands printed. */
export function assertShown(printed, { language, text }) {
  if (language === 'text') assertLinesShown(printed, text);
  else assertJsonShown(JSON.parse(printed.slice(printed.lastIndexOf('\n{\n') + 1)), JSON.parse(text), 'result');
}
