// The people who may sign in.
import { may, run, ServerError, session } from '../api.js';
import { make } from '../dom.js';
import { spell } from '../format.js';
import { button, choice, field, inquire, tell, tickBox } from '../forms.js';
import { actionColumn, card, copyable, emptiness, heading, table } from '../widgets.js';

export const ROLES = [['viewer', 'Viewer: reads'], ['developer', 'Developer: also writes and indexes'], ['admin', 'Admin: also approves and deletes'], ['owner', 'Owner: also manages access']];

/**
 * @param {Project[]} projects
 * @param {string[] | null | undefined} ids Without them, all.
 */
export const nameProjects = (projects, ids) => ids?.map((id) => projects.find((project) => project.id === id)?.name ?? id).join(', ') ?? 'All';

/**
 * @param {Visit} visit
 * @param {Json} [member]
 */
function edit({ projects, refresh }, member) {
  inquire({ title: member ? `Change ${member.name}` : 'Add a member', submit: member ? 'Save' : 'Add' }, [
    !member && field('Name', 'name', { maxlength: 80 }),
    field('Email', 'email', { type: 'email', required: false, value: member?.email }, 'Nothing is sent to it.'),
    choice('Role', 'role', ROLES, member?.role ?? 'developer'),
    make('fieldset', {}, make('legend', {}, 'Projects'), tickBox('All, now and later', 'all', { checked: member?.all_projects ?? true }),
      make('div', { class: 'some' }, projects.map(({ id, name }) => tickBox(name, `project ${id}`, { checked: member?.projects?.includes(id) })))),
  ], async (values) => {
    const ids = projects.map(({ id }) => id).filter((id) => values[`project ${id}`]);
    if (!values.all && ids.length === 0) throw new ServerError({ message: 'no project is chosen', hint: 'Tick at least one, or all.' });
    const reach = values.all ? { 'all-projects': /** @type {true} */ (true) } : { projects: ids.join(',') };
    await run(member ? 'member set' : 'member add', [member?.id ?? values.name], { role: values.role, email: values.email, ...reach });
    await refresh();
  });
}

/** @param {Json} member */
async function invite({ id, name }) {
  const { result } = await run('login', [id]);
  tell(`A link for ${name}`, make('p', {}, 'It signs one browser in, within 15 minutes.'), copyable(result.url));
}

/**
 * @param {Visit} visit
 * @param {Json} member
 */
function remove({ refresh }, { id, name }) {
  inquire({ title: `Remove ${name}?`, submit: 'Remove', danger: true }, make('p', {}, 'Their sessions, tokens and installations end at once. Service tokens that they made go on working.'),
    () => run('member remove', [id]).then(refresh));
}

/** @type {Page} */
export default {
  name: 'members',
  title: 'Members',
  group: 'Server',
  needs: 'member list',
  async show(visit) {
    const { result: { members } } = await run('member list');
    /** @type {Column<Json>[]} */
    const columns = [
      { title: 'Name', cell: ({ name, email }) => [make('bdi', {}, name), make('small', {}, email)] },
      { title: 'Role', cell: ({ role }) => spell(role) },
      { title: 'Projects', cell: (member) => nameProjects(visit.projects, member.projects) },
      actionColumn((member) => may('member set') && [
        button('Sign-in link', () => invite(member)),
        member.id !== session.id && [button('Change', () => edit(visit, member)), button('Remove', () => remove(visit, member), 'risky')],
      ]),
    ];
    return [
      heading('Members', 'People who may sign in here, and let their clients in.', may('member add') && button('Add a member', () => edit(visit), 'primary')),
      members.length ? card(null, table('Members', columns, members)) : emptiness('No members yet', 'Add one, and send them a sign-in link.'),
    ];
  },
};
