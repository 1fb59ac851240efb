// What programs get in with: bearer tokens, and installations that members allowed through OAuth.
import { may, run } from '../api.js';
import { make } from '../dom.js';
import { formatTime, spell } from '../format.js';
import { button, choice, field, inquire, tell, tickBox } from '../forms.js';
import { actionColumn, badge, card, copyable, emptiness, heading, table } from '../widgets.js';
import { nameProjects, ROLES } from './members.js';

/** @param {Visit} visit */
function create({ projects, refresh }) {
  inquire({ title: 'Create a token', submit: 'Create' }, [
    field('Name', 'name'),
    choice('Role', 'role', ROLES),
    choice('Project', 'project', [['', 'All'], ...projects.map(({ id, name }) => [id, name])]),
    field('Scopes', 'scopes', { required: false }, 'Such as rows:read,context:read. By default, all that the role allows.'),
    tickBox('Read-only', 'read-only'),
    tickBox('A service token', 'service'),
    make('p', { class: 'quiet' }, 'A token never has more rights than you have, and ends when you are removed. A service token lasts until it is revoked.'),
  ], async (values) => {
    const { result } = await run('token create', [], { ...values, 'read-only': values['read-only'] ? true : undefined, service: values.service ? true : undefined });
    await refresh();
    tell('The new token', make('p', {}, 'Copy it now: it is not shown again.'), copyable(result.token));
  });
}

/**
 * @param {Visit} visit
 * @param {'token' | 'installation'} kind
 * @returns {Column<Json>[]}
 */
function listLastColumns({ refresh }, kind) {
  const revoke = (/** @type {string} */ id) => inquire({ title: `Revoke this ${kind}?`, submit: 'Revoke', danger: true },
    make('p', {}, 'Whatever uses it is locked out at once.'), () => run(`${kind} revoke`, [id]).then(refresh));
  return [
    { title: 'May', cell: (row) => [row.read_only ? 'Read' : row.role ? spell(row.role) : 'Read and write', make('small', {}, row.scopes?.join(', ').replaceAll('mcp:', ''))] },
    { title: 'Created', cell: (row) => formatTime(row.created_at) },
    { title: 'Status', cell: ({ status }) => badge(status) },
    actionColumn(({ id, status }) => status !== 'revoked' && may(`${kind} revoke`) && button('Revoke', () => revoke(id), 'risky')),
  ];
}

/** @type {Page} */
export default {
  name: 'tokens',
  title: 'Tokens',
  group: 'Server',
  needs: 'token list',
  async show(visit) {
    const [{ result: { tokens } }, { result: { installations } }] = await Promise.all([run('token list'), run('installation list')]);
    /** @returns {Column<Json>} */
    const naming = (/** @type {string} */ title, /** @type {string} */ key) => ({ title, cell: (row) => [make('bdi', {}, row[key]), make('small', {}, row.member ?? row.id)] });
    return [
      heading('Tokens and installations', 'What programs get in with.', may('token create') && button('Create a token', () => create(visit), 'primary')),
      card('Tokens', tokens.length === 0 ? emptiness('No tokens', 'A token suits a program that cannot open a browser.') : table('Tokens', [
        naming('Name', 'name'),
        { title: 'Made by', cell: ({ made_by: maker, service }) => [make('bdi', {}, maker ?? 'Not known'), service && make('small', {}, 'Service token')] },
        { title: 'Project', cell: ({ project_id: id }) => nameProjects(visit.projects, id ? [id] : null) },
        ...listLastColumns(visit, 'token'),
      ], tokens)),
      card('Installations', installations.length === 0 ? emptiness('No installations', 'One appears when a member lets a client in through OAuth.') : table('Installations', [
        naming('Client', 'client'),
        { title: 'Projects', cell: ({ projects }) => nameProjects(visit.projects, projects) },
        ...listLastColumns(visit, 'installation'),
      ], installations)),
    ];
  },
};
