// What programs are written against: tools with their schemas, and commands with their options.
import path from 'node:path';
import { Home } from '../../support/home.js';
import { EVERY_CLUSTER_TOOL, inline, readAllTools } from '../../support/manifests.js';

const ALL = ['--also', 'sql,sandbox,clusters'];
const PROSE = ['description', 'title', 'examples'];

function withoutProse(schema) {
  const mapValues = (object, map) => Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value, key)]));
  const facts = Object.fromEntries(Object.entries(schema).filter(([key]) => !PROSE.includes(key)));
  return mapValues(facts, (value, key) => {
    if (key === 'properties') return mapValues(value, withoutProse);
    if (key === 'anyOf') return value.map(withoutProse);
    return key === 'items' || (key === 'additionalProperties' && typeof value === 'object') ? withoutProse(value) : value;
  });
}

/** The schema that the host holds a result against. The listed one is only its outline. */
function describeResult({ feature, outputSchema, rendering }) {
  const schema = inline(outputSchema, feature);
  return rendering === 'own' ? schema : { ...schema, properties: { ...schema.properties, request_id: { type: 'string' } } };
}

export async function describeSurface() {
  const home = new Home({ env: EVERY_CLUSTER_TOOL });
  home.env.KUBECONFIG = path.join(home.folder, 'no-cluster');
  const peer = home.stdio(ALL);
  const results = Object.fromEntries(readAllTools().map((manifest) => [manifest.name, describeResult(manifest)]));
  const tools = (await peer.tools()).map((tool) => [tool.name, { input: withoutProse(tool.inputSchema), output: withoutProse(results[tool.name]) }]);
  await peer.close();
  const sections = home.say('man', '--also', 'desktop').replaceAll('\\-', '-').split('\n.SS howdah \\&').slice(1);
  const commands = sections.map((text) => [`howdah ${text.match(/^[a-z ]+/)[0].trim()}`, { options: [...text.matchAll(/^\.B \\&(--[a-z-]+)/gm)].map((match) => match[1]) }]);
  return Object.fromEntries([...tools, ...commands]);
}

/** A later schema must take every input that the earlier took, and give every field that it gave. */
function compare(before, now, isInput, place) {
  if (!now) return [`${place} is gone`];
  const [narrow, wide] = isInput ? [before, now] : [now, before];
  const bound = (schema, key, none) => schema[key] ?? none;
  const breaks = [
    wide.type && narrow.type !== wide.type && 'type',
    isInput && wide.enum && !narrow.enum?.every((value) => wide.enum.includes(value)) && 'enum',
    wide.required?.some((name) => !narrow.required?.includes(name)) && 'required',
    isInput && JSON.stringify(before.default ?? now.default) !== JSON.stringify(now.default) && 'default',
    isInput && now.pattern && now.pattern !== before.pattern && 'pattern',
    isInput && now.additionalProperties === false && before.additionalProperties !== false && 'additionalProperties',
    ...['minimum', 'minLength', 'minItems'].map((key) => isInput && bound(now, key, -Infinity) > bound(before, key, -Infinity) && key),
    ...['maximum', 'maxLength', 'maxItems'].map((key) => isInput && bound(now, key, Infinity) < bound(before, key, Infinity) && key),
  ];
  return [
    ...breaks.filter(Boolean).map((key) => `${place}: ${key}`),
    ...Object.entries(before.properties ?? {}).flatMap(([name, schema]) => compare(schema, now.properties?.[name], isInput, `${place}.${name}`)),
    ...(before.anyOf ?? []).flatMap((schema, index) => compare(schema, now.anyOf?.[index], isInput, `${place}|${index}`)),
    ...(before.items ? compare(before.items, now.items, isInput, `${place}[]`) : []),
  ];
}

// Format 1 recorded a confirmed tool's result beside the proposal.
const resultOf = (output) => output.anyOf?.[0] ?? output;

/** Every way in which `now` does more than add to `before`. */
export function listBreaks(before, now) {
  return Object.entries(before).flatMap(([name, { input, output, options }]) => {
    if (!now[name]) return [`${name} is gone`];
    if (options) return options.filter((option) => !now[name].options.includes(option)).map((option) => `${name} ${option} is gone`);
    return [...compare(input, now[name].input, true, `${name} input`), ...compare(resultOf(output), resultOf(now[name].output), false, `${name} output`)];
  });
}
