// Every tool against every role, scope, read-only mode, targeting mode, project mode and state.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { readManifests } from '../support/basics.js';
import { Home } from '../support/home.js';
import { Postgres } from '../support/postgres.js';

const ROLES = ['viewer', 'developer', 'admin', 'owner'];
const STATES = ['ready', 'read_only', 'provisioning', 'syncing', 'failed', 'suspended', 'deleting'];
const DENIALS = /^(targeting_mode|feature|read_only|scope|role_permission|project_mode|project_state)_denied$/;

const postgres = await Postgres.create();
const home = new Home({ config: `[postgres]\nprofile=main\n[profile main]\nurl=${postgres.url()}` });
const ready = home.json('setup').project_id;
const projects = [];
for (const mode of ['standard', 'synced']) {
  for (const state of STATES) {
    const id = home.attach(`${mode} ${state}`, await postgres.database(`${mode}_${state}`));
    await postgres.sql(`UPDATE howdah.projects SET mode = '${mode}', status = '${state}' WHERE id = '${id}'`, 'howdah_store');
    projects.push({ id, mode, state });
  }
}
const server = await home.serve();
after(() => server.stop());

const manifests = readManifests();
const tools = manifests.filter(({ kind }) => kind !== 'operator_action');
const scopes = [...new Set(tools.flatMap((tool) => [...(tool.scopes ?? []), ...(tool.anyScopes ?? [])]))];

/** The manual's rules, written a second time. */
function allows(tool, { role, scope, readOnly, fixed, project }) {
  const writes = tool.effect === 'write';
  const states = tool.projectStates ?? (writes ? ['ready'] : ['ready', 'read_only']);
  return ROLES.indexOf(role) >= ROLES.indexOf(tool.role ?? (tool.effect === 'read' && !tool.scopes?.some((needed) => needed.endsWith(':manage')) ? 'viewer' : 'developer'))
    && (!scope || ((tool.scopes ?? []).every((needed) => needed === scope) && (tool.anyScopes ?? [scope]).includes(scope)))
    && !(readOnly && writes)
    && !(fixed && tool.target === 'multi_project')
    && (!project || tool.target !== 'project'
      || ((tool.projectModes ?? [project.mode]).includes(project.mode) && (states.includes('any') || states.includes(project.state))));
}

async function walk(token, setting) {
  const { fixed, readOnly, project } = setting;
  const query = `?read_only=${readOnly}${fixed ? `&project_id=${project.id}` : ''}`;
  const [direct, compact] = [server.peer(query, token), server.peer(`${query}&compact=true`, token)];
  const where = JSON.stringify(setting);
  const listed = tools.filter((tool) => allows(tool, { ...setting, project: fixed && project })).map(({ name }) => name).sort();
  assert.deepEqual(await direct.names(), listed, where);
  assert.deepEqual((await compact.call('find_tools')).tools.map(({ name }) => name).sort(), listed, where);

  await Promise.all(tools.map(async (tool) => {
    // The stray argument stops a call that is let in, right after the last check of access.
    const args = { stray: true, ...(tool.target === 'project' && { project_id: project.id }) };
    const door = tool.effect === 'write' ? 'call_write_tool' : 'call_read_tool';
    for (const result of [await direct.attempt(tool.name, args), await compact.attempt(door, { name: tool.name, arguments: args })]) {
      const { error } = JSON.parse(result.content[0].text);
      if (allows(tool, setting)) assert.match(error.variant, /^argument_(unexpected|required)$/, `${tool.name} ${where}`);
      else assert.match(error.details.reason, DENIALS, `${tool.name} ${where}`);
    }
  }));
}

for (const role of ROLES) {
  test(`${role}: every mode, targeting and state`, async () => {
    const token = home.say('token', 'create', '--role', role);
    for (const project of projects) {
      for (const fixed of [true, false]) for (const readOnly of [true, false]) await walk(token, { role, readOnly, fixed, project });
    }
  });

  test(`${role}: every scope`, async () => {
    const project = { id: ready, mode: 'standard', state: 'ready' };
    for (const scope of scopes) {
      const token = home.say('token', 'create', '--role', role, '--scopes', scope);
      for (const fixed of [true, false]) await walk(token, { role, scope, readOnly: false, fixed, project });
    }
  });
}

test('no operator action is reached through compact mode', async () => {
  const compact = server.peer(`?project_id=${ready}&compact=true`, home.say('token', 'create', '--role', 'owner'));
  for (const { name } of manifests.filter(({ kind }) => kind === 'operator_action')) {
    for (const door of ['describe_tool', 'call_read_tool', 'call_write_tool']) {
      assert.equal((await compact.refused(door, { name }, 'MCP_VALIDATION_ERROR')).details.reason, 'unknown_tool');
    }
  }
});
