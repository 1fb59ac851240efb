// The manual's tool reference, made from the manifests. `./dev format` runs this to write it.
import fs from 'node:fs';
import path from 'node:path';
import { readManifests, root } from '../support/basics.js';
import { inline } from '../support/manifests.js';

const FEATURES = ['projects', 'database', 'imports', 'sync', 'context', 'graph', 'debugging', 'docs', 'sql', 'changes', 'sandbox', 'clusters'];
// get_doc gives 20,000 characters.
const PAGE_CHARACTERS = 15000;

const code = (names) => names.map((name) => `\`${name}\``);
const plain = (text) => text.replace(/[*<]/g, '\\$&');

/** The members of an object, or of the objects in an array. */
function membersOf(schema) {
  const inner = schema.items ?? schema.anyOf?.find((each) => each.properties);
  if (inner) return membersOf(inner);
  return Object.entries(schema.properties ?? {}).map(([name, member]) => ({ name, member, isRequired: schema.required?.includes(name) }));
}

function describeRange(least, most, unit = '') {
  if (most === undefined) return least > 0 && (least > 1 || !unit) && `at least ${least}${unit}`;
  return least === undefined ? `up to ${most}${unit}` : `${least} to ${most}${unit}`;
}

function describeArgument({ name, member, isRequired }, indent = '') {
  const facts = [
    member.enum ? code(member.enum).join(' or ') : member.type,
    isRequired && 'required',
    describeRange(member.minimum, member.maximum),
    describeRange(member.minLength, member.maxLength, ' characters'),
    describeRange(member.minItems, member.maxItems, ' items'),
    'default' in member && `by default \`${JSON.stringify(member.default)}\``,
  ];
  const line = `${indent}- \`${name}\` (${facts.filter(Boolean).join(', ')})${member.description ? `: ${plain(member.description)}` : ''}`;
  return [line, ...membersOf(member).map((inner) => describeArgument(inner, `${indent}  `))].join('\n');
}

/** A sentence for each field of a result that has a description, choices or fields of its own. */
function describeFields(schema, prefix = '') {
  return membersOf(schema).flatMap(({ name, member }) => {
    const inner = membersOf(member).map((each) => each.name);
    const facts = [
      member.description && plain(member.description),
      member.enum && `It is ${code(member.enum).join(' or ')}.`,
      inner.length && `${member.items ? 'Each' : 'It'} has ${code(inner).join(', ')}.`,
    ].filter(Boolean);
    return [...(facts.length ? [`- \`${prefix}${name}\`: ${facts.join(' ')}`] : []), ...describeFields(member, `${prefix}${name}.`)];
  });
}

function describeTool(tool) {
  const [input, output] = [tool.inputSchema, tool.outputSchema].map((schema) => inline(schema, tool.feature));
  const results = membersOf(output).map(({ name }) => name);
  const facts = [
    tool.kind === 'operator_action' && 'Operator action.',
    `Effect: ${tool.effect}.`,
    tool.confirmation && `Confirmation: ${tool.confirmation}.`,
    tool.idempotency && `Idempotency key: ${tool.idempotency.key}.`,
    tool.scopes?.length && `Scopes: ${code(tool.scopes).join(', ')}.`,
  ];
  const paragraphs = [
    `## ${tool.name}`,
    plain(tool.description),
    facts.filter(Boolean).join(' '),
    membersOf(input).map((member) => describeArgument(member)).join('\n'),
    results.length && `Returns ${code(results).join(', ')}.`,
    describeFields(output).join('\n'),
  ];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}

/** The text of each page, by its id. */
export function makeReference() {
  const pages = {};
  const rows = [];
  for (const feature of FEATURES) {
    const parts = [{ names: [], text: '' }];
    for (const tool of readManifests([feature]).sort((one, other) => (one.name < other.name ? -1 : 1))) {
      const text = `\n${describeTool(tool)}`;
      if (parts.at(-1).text.length + text.length > PAGE_CHARACTERS) parts.push({ names: [], text: '' });
      parts.at(-1).names.push(tool.name);
      parts.at(-1).text += text;
    }
    for (const [index, { names, text }] of parts.entries()) {
      const [id, title] = index ? [`tools-${feature}-${index + 1}`, `${feature}, part ${index + 1}`] : [`tools-${feature}`, feature];
      pages[id] = `# Tools: ${title}\n${text}`;
      rows.push(`| [${title}](${id}.md) | ${code(names).join(', ')} |`);
    }
  }
  pages.tools = `# Tool reference

Use these pages to look up what a tool does, which arguments it takes and which fields it returns. They
are generated from the tools' manifests by \`./dev format\`.

A tool that works in a project also takes \`project_id\`, unless the connection is fixed to one project.
[Calls](calls.md) explains confirmation, idempotency keys and paging. The MCP request \`tools/list\`
returns each tool's complete input schema, and an outline of its result.

| Feature | Tools and operator actions |
|---|---|
${rows.join('\n')}
`;
  return pages;
}

if (process.argv[1] === import.meta.filename) {
  for (const page of fs.globSync(path.join(root, 'data/docs/tools-*.md'))) fs.rmSync(page);
  for (const [id, text] of Object.entries(makeReference())) fs.writeFileSync(path.join(root, 'data/docs', `${id}.md`), text);
}
