// The manual's tool reference, made from the manifests. `./dev format` runs this to write it.
import fs from 'node:fs';
import path from 'node:path';
import { readManifests, root } from '../support/basics.js';

const FEATURES = ['projects', 'database', 'imports', 'sync', 'context', 'graph', 'debugging', 'docs', 'sql', 'sandbox', 'clusters'];
// get_doc gives 20,000 characters.
const PAGE_CHARACTERS = 15000;

function inline(schema, feature) {
  const { $fragment: name, ...own } = schema;
  if (!name) return schema;
  const file = name.startsWith('howdah:') ? `sdk/data/fragments/${name.slice(7)}.json` : `plugins/${feature}/fragments/${name}.json`;
  return { ...inline(JSON.parse(fs.readFileSync(path.join(root, file))), feature), ...own };
}

const code = (names) => names.map((name) => `\`${name}\``);
const plain = (text) => text.replace(/[*<]/g, '\\$&');

function describeArgument(name, schema, isRequired) {
  const facts = [
    schema.enum ? code(schema.enum).join(' or ') : schema.type,
    isRequired && 'required',
    'default' in schema && `by default \`${JSON.stringify(schema.default)}\``,
  ];
  return `- \`${name}\` (${facts.filter(Boolean).join(', ')})${schema.description ? `: ${plain(schema.description)}` : ''}`;
}

function describeTool(tool) {
  const input = inline(tool.inputSchema, tool.feature);
  const results = Object.keys(inline(tool.outputSchema, tool.feature).properties ?? {});
  const facts = [
    tool.kind === 'operator_action' && 'Operator action.',
    `Effect: ${tool.effect}.`,
    tool.confirmation && `Confirmation: ${tool.confirmation}.`,
    tool.idempotency && `Idempotency key: ${tool.idempotency.key}.`,
    tool.scopes?.length && `Scopes: ${code(tool.scopes).join(', ')}.`,
    results.length && `Returns ${code(results).join(', ')}.`,
  ];
  const members = Object.entries(input.properties ?? {}).map(([name, schema]) => describeArgument(name, inline(schema, tool.feature), input.required?.includes(name)));
  return `${[`## ${tool.name}`, plain(tool.description), facts.filter(Boolean).join(' '), members.join('\n')].filter(Boolean).join('\n\n')}\n`;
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
[Calls](calls.md) explains confirmation and idempotency keys. The MCP request \`tools/list\` returns the
complete schemas.

| Feature | Tools and operator actions |
|---|---|
${rows.join('\n')}
`;
  return pages;
}

if (process.argv[1] === import.meta.filename) {
  for (const [id, text] of Object.entries(makeReference())) fs.writeFileSync(path.join(root, 'data/docs', `${id}.md`), text);
}
