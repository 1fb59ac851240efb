// Creating, attaching, pausing, restoring and deleting projects.
import { may } from '../api.js';
import { locate, make } from '../dom.js';
import { formatTime } from '../format.js';
import { act, button, field, inquire, propose, tell } from '../forms.js';
import { actionColumn, badge, card, caution, copyable, emptiness, heading, table } from '../widgets.js';

/**
 * @param {Visit} visit
 * @param {Json} result
 */
async function conclude(visit, result) {
  await visit.refresh();
  if (result.warnings?.length) tell('Worth knowing', result.warnings.map(caution));
  if (result.left_on_source) tell('Left on the source', caution(result.left_on_source.message), copyable(result.left_on_source.fix));
}

/** @param {Visit} visit */
function create(visit) {
  inquire({ title: 'Create a project', submit: 'Create' }, field('Name', 'name', { maxlength: 80 }, 'A new database, with a role of its own.'),
    async ({ name }) => conclude(visit, await act('create_standard_project', { name })));
}

/** @param {Visit} visit */
function attach(visit) {
  inquire({ title: 'Attach a database', submit: 'Attach' }, [
    field('Name', 'name', { maxlength: 80 }),
    field('Connection URL', 'url', { type: 'password' }, 'postgresql://USER:PASSWORD@HOST:PORT/DATABASE. It is stored encrypted, and no agent sees it.'),
  ], async ({ name, url }) => conclude(visit, await act('attach_project', { name, url })));
}

/**
 * @param {Visit} visit
 * @param {Project} project
 */
function remove(visit, project) {
  const typed = make('div', {
    input: (/** @type {{target: HTMLInputElement}} */ { target }) => target.setCustomValidity(target.value === project.name ? '' : 'That is not its name.'),
  }, field('Type its name to confirm', 'name'));
  return propose({ title: `Delete ${project.name}?`, submit: 'Delete', fields: typed }, 'delete_project', { project_id: project.id }, (result) => conclude(visit, result));
}

/**
 * @param {Visit} visit
 * @param {Project} project
 */
function listActions(visit, project) {
  const offer = (/** @type {string} */ label, /** @type {string} */ tool) =>
    may(tool) && button(label, async () => conclude(visit, await act(tool, { project_id: project.id })));
  return [
    project.status === 'failed' && offer('Retry', 'retry_project_provisioning'),
    ['ready', 'read_only'].includes(project.status) && offer('Pause', 'pause_project'),
    project.status === 'suspended' && offer('Restore', 'restore_project'),
    may('delete_project') && button('Delete', () => remove(visit, project), 'risky'),
  ];
}

/** @type {Page} */
export default {
  name: 'projects',
  title: 'Projects',
  group: 'Server',
  needs: 'list_projects',
  async show(visit) {
    /** @type {Column<Project>[]} */
    const columns = [
      { title: 'Name', cell: ({ id, name }) => [make('a', { href: locate('tables', { project: id }) }, name), make('small', {}, id)] },
      { title: 'Kind', cell: ({ attached, project_mode: mode }) => (mode === 'synced' ? 'Synced' : attached ? 'Attached' : 'Managed') },
      { title: 'Status', cell: ({ status, status_reason: reason }) => (status === 'suspended' ? badge('paused') : [badge(status), reason && make('small', {}, reason)]) },
      { title: 'Created', cell: (project) => formatTime(project.created_at) },
      actionColumn((project) => listActions(visit, project)),
    ];
    const advice = may('create_standard_project') ? 'Create an empty database, or attach one that you already have.' : 'Ask an owner for access to one.';
    return [
      heading('Projects', 'Each project is one PostgreSQL database that agents can reach.',
        may('attach_project') && button('Attach a database', () => attach(visit)),
        may('create_standard_project') && button('Create a project', () => create(visit), 'primary')),
      visit.projects.length ? card(null, table('Projects', columns, visit.projects)) : emptiness('No projects yet', advice),
    ];
  },
};
