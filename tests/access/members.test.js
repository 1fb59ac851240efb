import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { Home } from '../support/home.js';
import { modern, upsertOf } from '../support/peers.js';

const home = Home.ready();
const hidden = home.say('project', 'create', 'hidden');
await home.sql('CREATE TABLE k (id int PRIMARY KEY)');
const servers = [await home.serve(), await home.serve()];
after(() => Promise.all(servers.map((server) => server.stop())));

function join(name, ...rights) {
  home.say('member', 'add', name, ...rights);
  const token = home.say('token', 'create', '--member', name);
  return servers.map((server) => server.peer('', token));
}

test('a project that a member may not see looks absent', async () => {
  const [peer] = join('ada', '--role', 'admin', '--projects', 'default');
  const absent = `p${'0'.repeat(23)}`;
  const answers = (id) => Promise.all([
    peer.refused('get_project', { project_id: id }, 'PROJECT_NOT_FOUND'),
    servers[0].peer(`?project_id=${id}`, peer.token).post(modern('tools/list')).then(({ status, body }) => [status, body.error]),
    peer.exchange(modern('resources/read', { uri: `howdah://projects/${id}/tables/public/k` })).then(({ error }) => [error.code, error.message]),
  ]);
  assert.deepEqual(await answers(hidden), await answers(absent));
  assert.equal((await peer.call('whoami')).project_count, 1);
  const made = (await peer.confirmed('create_standard_project', { name: 'hers' })).project.id;
  assert.deepEqual((await peer.call('list_projects')).projects.map(({ id }) => id), [home.project, made]);
});

test('a change holds in every process by the time its command returns', async () => {
  const peers = join('bob', '--role', 'developer');
  const read = { project_id: home.project, table_name: 'k' };
  const write = (id) => ({ project_id: home.project, ...upsertOf('k', { id }) });
  for (const peer of peers) await peer.call('upsert_row', write(1));
  home.say('member', 'set', 'bob', '--role', 'viewer');
  for (const peer of peers) {
    assert.equal((await peer.refused('upsert_row', write(2), 'MCP_VALIDATION_ERROR')).details.reason, 'role_permission_denied');
    await peer.call('read_table_rows', read);
  }
  home.say('member', 'set', 'bob', '--projects', 'hidden');
  for (const peer of peers) await peer.refused('read_table_rows', read, 'PROJECT_NOT_FOUND');
  home.say('member', 'remove', 'bob');
  for (const peer of peers) assert.equal((await peer.post(modern('tools/list'))).status, 401);
});

test("a token can be less than its member, and never more", async () => {
  home.say('member', 'add', 'cy', '--role', 'developer');
  for (const [asked, held] of [['viewer', 'viewer'], ['owner', 'developer']]) {
    const token = home.say('token', 'create', '--member', 'cy', '--role', asked);
    assert.equal((await servers[0].peer('', token).call('whoami')).organization.role, held);
  }
});

test('the commands refuse what they do not know', () => {
  assert.match(home.complaint(['member', 'add', 'dee']), /--role must be/);
  assert.match(home.complaint(['member', 'add', 'ada', '--role', 'viewer']), /already|taken|exists/);
  assert.match(home.complaint(['member', 'add', 'dee', '--role', 'viewer', '--projects', 'nope']), /no such project/);
  assert.match(home.complaint(['member', 'set', 'nobody', '--role', 'viewer']), /member/);
  assert.deepEqual(home.json('member', 'list').members.map(({ name }) => name), ['ada', 'cy']);
});
