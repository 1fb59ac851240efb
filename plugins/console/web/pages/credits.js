// The deployment's credit, and what each project may spend of it.
import { may, run } from '../api.js';
import { formatTime, spell } from '../format.js';
import { button, field, inquire } from '../forms.js';
import { actionColumn, card, emptiness, figures, heading, table } from '../widgets.js';

/** @type {Page} */
export default {
  name: 'credits',
  title: 'Credits',
  group: 'Server',
  needs: 'credits show',
  async show({ projects, refresh }) {
    const { result } = await run('credits show');
    const spendingOf = (/** @type {Project} */ { id }) => result.projects.find((/** @type {Json} */ row) => row.project_id === id);
    const grant = () => inquire({ title: 'Grant credit', submit: 'Grant' },
      [field('Credits', 'amount', { inputmode: 'decimal' }, 'A credit pays for one cent.'), field('Note', 'note', { required: false })],
      ({ amount, note }) => run('credits grant', [amount], { note }).then(refresh));
    const allow = (/** @type {Project} */ project) => inquire({ title: `Let ${project.name} spend`, submit: 'Save' },
      field('Credits a month', 'amount', { inputmode: 'decimal', value: spendingOf(project)?.limit }, '0 forbids it.'),
      ({ amount }) => run('credits allow', [amount], { project: project.id }).then(refresh));
    return [
      heading('Credits', 'They pay for capacity and for embeddings, at the prices in howdah.conf.', may('credits grant') && button('Grant credit', grant, 'primary')),
      figures([['Balance', `${result.balance} credits`]]),
      projects.length > 0 && card('Spending permission', table('Spending', [
        { title: 'Project', cell: ({ name }) => name },
        { title: 'Spent this month', class: 'number', cell: (project) => spendingOf(project)?.spent ?? '' },
        { title: 'May spend', class: 'number', cell: (project) => spendingOf(project)?.limit ?? 'Nothing' },
        actionColumn((project) => may('credits allow') && button('Change', () => allow(project))),
      ], projects)),
      result.entries.length === 0 ? emptiness('The ledger is empty', 'With no plan or price configured, nothing costs anything.')
        : card('Latest entries', table('Ledger', /** @type {Column<Json>[]} */ ([
          { title: 'Time', cell: ({ at }) => formatTime(at) },
          { title: 'Kind', cell: ({ kind }) => spell(kind) },
          { title: 'Project', cell: ({ project_id: id }) => projects.find((project) => project.id === id)?.name ?? id },
          { title: 'Note', cell: ({ note }) => note },
          { title: 'Credits', class: 'number', cell: ({ amount }) => amount },
        ]), result.entries)),
    ];
  },
};
