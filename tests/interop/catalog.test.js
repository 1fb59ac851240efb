// The size of the catalog, and what it must still say at that size.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import Ajv from 'ajv/dist/2020.js';
import { root } from '../support/basics.js';
import { Home } from '../support/home.js';
import { EVERY_CLUSTER_TOOL, inline, readAllTools } from '../support/manifests.js';

const manifests = readAllTools();
const EVERYTHING = [...new Set(manifests.map(({ feature }) => feature))].join();
const DEFAULTS = 'projects,database,imports,sync,context,graph,debugging,docs';
const home = new Home({ env: EVERY_CLUSTER_TOOL });
home.env.KUBECONFIG = path.join(home.folder, 'no-cluster');
home.setUp();

// Over stdio, since some tools are only for a local caller.
async function list(...args) {
  const peer = home.stdio(['--features', ...args]);
  const listed = await peer.tools();
  await peer.close();
  return listed;
}

const everything = await list(EVERYTHING);
const tools = Object.fromEntries(everything.map((tool) => [tool.name, tool]));
const released = JSON.parse(fs.readFileSync(path.join(root, 'tests/host/formats/1/surface.json')));

test('each listing is at most two thirds of what release 1.1 listed', async (context) => {
  assert.deepEqual(Object.keys(tools).sort(), manifests.map(({ name }) => name).sort());
  for (const [listed, bytesBefore] of [
    [await list(DEFAULTS), 261804],
    [await list(DEFAULTS, '--project', home.project), 219481],
    [everything, 329772],
    [await list(EVERYTHING, '--project', home.project), 286662],
  ]) {
    const bytes = Buffer.byteLength(JSON.stringify(listed));
    context.diagnostic(`${listed.length} tools in ${bytes} bytes, ${Math.round((100 * bytes) / bytesBefore)}% of release 1.1's`);
    assert.ok(bytes <= (bytesBefore * 2) / 3, `${listed.length} tools take ${bytes} bytes`);
  }
});

// host/upgrade.test.js proves that none of them has become stricter.
function assertStillListed(before, now, place) {
  assert.ok(now, `${place} is gone`);
  assert.deepEqual(Object.keys(before).filter((keyword) => keyword !== 'required' && !(keyword in now)), [], place);
  assert.deepEqual((before.enum ?? []).filter((choice) => !now.enum.includes(choice)), [], place);
  for (const [name, schema] of Object.entries(before.properties ?? {})) assertStillListed(schema, now.properties[name], `${place}.${name}`);
  if (before.items) assertStillListed(before.items, now.items, `${place}[]`);
}

test('every argument of release 1.1 is listed, with its choices, limits and default', () => {
  const inputs = Object.entries(released).filter(([, { input }]) => input);
  assert.equal(inputs.length, 156);
  for (const [name, { input }] of inputs) assertStillListed(input, tools[name].inputSchema, name);
});

test('an argument that recurs within a tool is described once', () => {
  const filters = Object.values(tools.hybrid_search.inputSchema.properties).flatMap(({ properties }) => properties?.filter ?? []);
  assert.deepEqual(filters.map(({ description }) => description), [tools.context_search.inputSchema.properties.filter.description, undefined, undefined, undefined]);
});

test("an output schema has each of the result's own fields, with its type", () => {
  const typesOf = ({ properties = {} }) => Object.entries(properties).map(([field, { type, anyOf }]) => [field, type ?? anyOf.map((each) => each.type)]);
  for (const { name, feature, outputSchema } of manifests) {
    const listed = tools[name].outputSchema;
    assert.deepEqual(typesOf(listed.anyOf?.[0] ?? listed), typesOf(inline(outputSchema, feature)), name);
  }
});

test('a proposal fits the listed output schema, and that of release 1.1', async () => {
  const peer = home.stdio(['--features', 'projects']);
  const proposal = await peer.call('create_standard_project', { name: 'proposed' });
  await peer.close();
  for (const schema of [tools.create_standard_project.outputSchema, released.create_standard_project.output]) {
    assert.ok(new Ajv({ strictTypes: false }).validate(schema, proposal));
  }
});
