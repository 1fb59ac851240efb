// What a server does for its graphs while nobody calls it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { after, test } from 'node:test';
import { assertHas, until } from '../support/basics.js';
import { Home } from '../support/home.js';
import { Graph, SHOP, SHOP_LINKS, SHOP_TABLES } from './support.js';

const home = Home.ready();
const server = await home.serve();
after(() => server.stop());

test('it folds changes into the file, and removes abandoned files and those of deleted projects', async () => {
  const shop = await (await Graph.create(home, server, SHOP)).build(SHOP_TABLES, SHOP_LINKS);
  await shop.peer.confirmed('update_graph_system', { graph_maintenance_interval_minutes: 1, graph_compaction_threshold: 1 });
  await shop.sql('INSERT INTO purchase VALUES (12, 1)');
  const { file } = shop;
  const [abandoned, growing] = [`${file}.partial-old`, `${file}.partial-new`];
  for (const partial of [abandoned, growing]) fs.writeFileSync(partial, '');
  fs.utimesSync(abandoned, 0, 0);

  const { ino } = fs.statSync(file);
  await until('the file is replaced', () => fs.statSync(file).ino !== ino, 150);
  assertHas(await shop.status(), { build_status: 'ready', pending_changes: 0 });
  assert.deepEqual([abandoned, growing].map(fs.existsSync), [false, true]);

  home.say('project', 'delete', shop.project, '--yes');
  await until('the file is gone', () => !fs.existsSync(file));
  assert.doesNotMatch(server.log, /the task "maintenance"/);
});
