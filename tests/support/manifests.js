// The schemas of the manifests in full, of which tools/list shows only a part.
import fs from 'node:fs';
import path from 'node:path';
import { readManifests, root } from './basics.js';

/** A manifest's schema, with every fragment in place. */
export function inline(schema, feature) {
  if (Array.isArray(schema)) return schema.map((each) => inline(each, feature));
  if (schema?.constructor !== Object) return schema;
  const { $fragment: name, ...own } = schema;
  if (!name) return Object.fromEntries(Object.entries(own).map(([key, value]) => [key, inline(value, feature)]));
  const file = name.startsWith('howdah:') ? `sdk/data/fragments/${name.slice(7)}.json` : `plugins/${feature}/fragments/${name}.json`;
  return inline({ ...JSON.parse(fs.readFileSync(path.join(root, file))), ...own }, feature);
}

/** The manifest of every tool of every bundled feature. */
export const readAllTools = () => readManifests(fs.readdirSync(path.join(root, 'plugins'))).filter(({ kind }) => kind !== 'operator_action');

/** The environment in which the clusters plugin withholds no tool. */
export const EVERY_CLUSTER_TOOL = { PERCONA_MODE: 'admin', PERCONA_ALLOW_RESTORE: 'true', PERCONA_ALLOW_UPGRADE: 'true', PERCONA_ALLOW_DELETE: 'true' };
