// Finds assignments that hide inside a condition, an argument or a return, in the C files given.
// clang-tidy has such a check only from version 15 on, and only for `if`.
import fs from 'node:fs';

const TOKEN = /\/\*[^]*?\*\/|\/\/.*|^#(?:.*\\\n)*.*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|<<=|>>=|[-+*/%&|^=!<>]=|\S/gm;
const ASSIGNMENT = /^(?:<<|>>|[-+*/%&|^])?=$/;
// HW_DEFINE_PLUGIN's arguments are the members of an initializer.
const KINDS = new Map([['for', 'for'], ['HW_DEFINE_PLUGIN', '{']]);

function findHidden(text) {
  const brackets = [{ kind: '{' }];
  const hidden = [];
  let previous = '';

  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    const innermost = brackets.at(-1);

    if ('([{'.includes(token)) {
      brackets.push({ kind: KINDS.get(previous) ?? token, clause: 0 });
    } else if (')]}'.includes(token)) {
      brackets.pop();
    } else if (token === ';') {
      Object.assign(innermost, { clause: innermost.clause + 1, returning: false });
    } else if (token === 'return') {
      innermost.returning = true;
    } else if (ASSIGNMENT.test(token)) {
      const isStatement = innermost.kind === 'for' ? innermost.clause !== 1 : innermost.kind === '{' && !innermost.returning;

      if (!isStatement) hidden.push(text.slice(0, index).split('\n').length);
    }
    previous = token;
  }
  return hidden;
}

for (const file of process.argv.slice(2)) {
  for (const line of findHidden(fs.readFileSync(file, 'utf8'))) {
    console.error(`${file}:${line}: give this assignment a statement of its own`);
    process.exitCode = 1;
  }
}
