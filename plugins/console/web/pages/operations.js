// Work that outlasts a call, in every project within reach.
import { ask, makeKey, may } from '../api.js';
import { make } from '../dom.js';
import { formatCount, formatTime, spell } from '../format.js';
import { act, button } from '../forms.js';
import { actionColumn, badge, card, emptiness, follow, heading, progress, table } from '../widgets.js';

/** @param {Operation} operation */
function showProgress({ kind, status, stage, processed_units: done, total_units: total, error, withheld, finished_at: finished }) {
  if (withheld) return make('small', {}, withheld);
  if (status === 'failed') return [error?.message, make('small', {}, error?.hint)];
  if (finished) return status === 'succeeded' && progress(spell(kind), 1, 1);
  return [progress(spell(kind), done, total), make('small', {}, spell(stage), Boolean(total) && `: ${formatCount(done)} of ${formatCount(total ?? 0)}`)];
}

/** @param {Operation} operation */
function listActions({ id, project_id: project, operation_kind: family, status }) {
  const values = { project_id: project, operation_kind: family, operation_id: id };
  return [
    ['queued', 'running'].includes(status) && ['context', 'import', 'sql'].includes(family) && may('cancel_operation')
      && button('Cancel', () => act('cancel_operation', values), 'risky'),
    ['failed', 'cancelled'].includes(status) && family === 'context' && may('retry_operation')
      && button('Retry', () => act('retry_operation', { ...values, idempotency_key: makeKey() })),
  ];
}

/** @type {Page} */
export default {
  name: 'operations',
  title: 'Operations',
  group: 'Server',
  async show(visit) {
    /** @type {Column<Operation>[]} */
    const columns = [
      { title: 'Operation', cell: ({ kind, created_at: time }) => [spell(kind), make('small', {}, formatTime(time))] },
      { title: 'Project', cell: ({ project_id: id }) => visit.projects.find((project) => project.id === id)?.name ?? id },
      { title: 'Status', cell: ({ status, unattended }) => badge(unattended ? 'unattended' : status) },
      { title: 'Progress', cell: showProgress },
      actionColumn(listActions),
    ];
    const listing = await follow(visit, 1, () => ask('operations', {}), (operations) => (operations.length
      ? card(null, table('Operations', columns, operations)) : emptiness('No operations yet', 'Imports, indexing, graph builds and syncs show up here as they run.')));
    return [heading('Operations', 'Long work goes on after a call has returned, and after a restart.'), listing.element];
  },
};
