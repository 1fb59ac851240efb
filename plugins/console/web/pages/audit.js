// Who changed, proposed or was refused what.
import { run } from '../api.js';
import { locate, make } from '../dom.js';
import { formatTime, spell } from '../format.js';
import { choice, field, form } from '../forms.js';
import { badge, card, emptiness, heading, table } from '../widgets.js';

const OUTCOMES = ['succeeded', 'failed', 'denied', 'proposed', 'approved', 'replayed', 'started'];

/** @type {Page} */
export default {
  name: 'audit',
  title: 'Audit trail',
  group: 'Server',
  needs: 'audit',
  async show({ projects, parameters }) {
    const [project, outcome, caller] = ['project', 'outcome', 'caller'].map((name) => parameters.get(name) ?? undefined);
    const { result: { records } } = await run('audit', [], { project, outcome, caller, limit: '200' });
    const filters = form({ submit: 'Filter', class: 'inline' }, [
      choice('In project', 'project', [['', 'Any'], ...projects.map(({ id, name }) => [id, name])], project),
      choice('Outcome', 'outcome', [['', 'Any'], ...OUTCOMES.map((name) => [name, spell(name)])], outcome),
      field('Caller', 'caller', { required: false, value: caller }),
    ], (values) => {
      location.hash = locate('audit', values);
    });
    /** @type {Column<Json>[]} */
    const columns = [
      { title: 'Time', cell: (record) => [formatTime(record.at), make('small', {}, record.request_id)] },
      { title: 'Caller', cell: (record) => make('bdi', {}, record.caller_name ?? record.caller) },
      { title: 'Action', cell: ({ tool }) => make('code', {}, tool) },
      { title: 'Project', cell: ({ project_id: id }) => projects.find((other) => other.id === id)?.name ?? id },
      { title: 'Outcome', cell: (record) => [badge(record.outcome), make('small', {}, record.reason ?? record.code)] },
    ];
    return [
      heading('Audit trail', 'The latest 200 changes, proposals and refusals. It holds no arguments and no results.'),
      card(null, filters),
      records.length ? card(null, table('Records', columns, records.reverse())) : emptiness('No records', 'Nothing matches. Ordinary reads leave no record.'),
    ];
  },
};
