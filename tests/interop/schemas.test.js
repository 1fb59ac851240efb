// What is listed, against the contract's catalog, MCP's own schemas and what real clients accept.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import Ajv from 'ajv/dist/2020.js';
import { data, needsData, readManifests } from '../support/basics.js';
import { Home } from '../support/home.js';
import { initialize, legacy, modern } from '../support/peers.js';

const home = new Home();
const project = home.json('setup').project_id;
home.token = home.say('token', 'create', '--role', 'owner');
const server = await home.serve();
after(() => server.stop());
const tools = await server.peer().tools();
const manifests = readManifests();
const KINDS = {
  list_operations: ['context', 'imports'],
  get_operation: ['context', 'imports', 'graph', 'sync'],
  wait_for_operation: ['context', 'imports', 'graph', 'sync'],
  cancel_operation: ['context', 'imports'],
  retry_operation: ['context'],
};

test("the loaded tools are the catalog's, row for row", needsData('../contract/catalog.tsv'), async () => {
  const [header, ...lines] = fs.readFileSync(path.join(data, '../contract/catalog.tsv'), 'utf8').trim().split('\n');
  const rows = lines.map((line) => Object.fromEntries(line.split('\t').map((cell, i) => [header.split('\t')[i], cell])));
  const { features } = await (await fetch(new URL('/compatibility', server.url))).json();
  const expected = rows.filter((row) => features.includes(row.feature));
  const namesOf = (keep) => expected.filter(keep).map((row) => row.tool).sort();

  assert.deepEqual(await server.peer().names(), namesOf(() => true));
  assert.deepEqual(await server.inProject(project).names(), namesOf((row) => row.target !== 'multi_project' && row.project_mode !== 'synced'));
  assert.deepEqual(await server.peer('?read_only=true').names(), namesOf((row) => row.effect !== 'write'));
  for (const feature of features) {
    assert.deepEqual(await server.peer(`?features=${feature}`).names(), namesOf((row) => row.feature === feature));
  }
  const scopesOf = (row) => (KINDS[row.tool] ?? ['']).map((kind) => row.scopes.replace('<kind>', kind));
  for (const scope of new Set(expected.flatMap(scopesOf).filter((cell) => cell !== '-'))) {
    const held = scope.split(' ');
    const token = home.say('token', 'create', '--role', 'owner', '--scopes', held.join());
    const isHeld = (needed) => needed.split(' ').every((each) => held.includes(each));
    assert.deepEqual(await server.peer('', token).names(), namesOf((row) => row.scopes === '-' || scopesOf(row).some(isHeld)));
  }

  for (const row of expected) {
    const { inputSchema, annotations } = tools.find((tool) => tool.name === row.tool);
    assert.equal('project_id' in inputSchema.properties, row.target === 'project', row.tool);
    assert.equal('confirmation' in inputSchema.properties, row.confirmation !== 'none', row.tool);
    assert.equal(annotations.readOnlyHint, row.effect !== 'write', row.tool);
    assert.equal(manifests.find(({ name }) => name === row.tool).confirmation ?? 'none', row.confirmation, row.tool);
  }
});

function assertPortable(schema, where) {
  assert.equal(typeof schema.type, 'string', where);
  for (const keyword of ['$ref', '$schema', 'oneOf', 'anyOf', 'allOf', 'const', 'exclusiveMinimum', 'format']) {
    assert.ok(!(keyword in schema), `${where} has ${keyword}`);
  }
  assert.notEqual(schema.additionalProperties, true, where);
  assert.ok((schema.enum ?? []).every((choice) => typeof choice === 'string'), where);
  if (schema.type === 'array') assertPortable(schema.items, `${where}[]`);
  if (schema.type !== 'object') return;
  for (const [name, property] of Object.entries(schema.properties)) assertPortable(property, `${where}.${name}`);
}

test('every tool is portable, and has an output schema and all four annotations', () => {
  for (const tool of tools) {
    assert.match(tool.name, /^[a-z0-9_]{1,40}$/);
    assert.ok(tool.description.length > 20 && tool.description.length <= 2048);
    assertPortable(tool.inputSchema, tool.name);
    assert.equal(tool.inputSchema.additionalProperties, false);
    assert.equal(tool.outputSchema.type, 'object');
    new Ajv({ strictTypes: false }).compile(tool.outputSchema);
    assert.deepEqual(Object.keys(tool.annotations).sort(), ['destructiveHint', 'idempotentHint', 'openWorldHint', 'readOnlyHint']);
  }
});

test("results conform to each revision's published schema", needsData('mcp-schema'), async () => {
  const peer = server.peer();
  const session = await peer.openSession('2025-11-25');
  const cases = [
    ['2026-07-28', 'DiscoverResult', modern('server/discover')],
    ['2025-11-25', 'InitializeResult', initialize('2025-11-25')],
    ...[['2026-07-28', modern], ['2025-11-25', legacy]].flatMap(([revision, make]) => [
      [revision, 'ListToolsResult', make('tools/list')],
      [revision, 'CallToolResult', make('tools/call', { name: 'whoami' })],
      [revision, 'CallToolResult', make('tools/call', { name: 'get_doc' })],
    ]),
  ];
  const ajv = new Ajv({ strict: false, validateFormats: false });
  for (const revision of ['2026-07-28', '2025-11-25']) {
    ajv.addSchema(JSON.parse(fs.readFileSync(path.join(data, `mcp-schema/schema-${revision}.json`))), revision);
  }
  for (const [revision, type, message] of cases) {
    const { body } = await peer.post(message, session);
    assert.ok(ajv.validate(`${revision}#/$defs/${type}`, body.result), `${type}: ${ajv.errorsText()}`);
  }
});
