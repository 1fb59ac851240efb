// Synced projects: how far behind each is, and what can be done about it.
import { call, may } from '../api.js';
import { chart } from '../chart.js';
import { locate, make } from '../dom.js';
import { formatBytes, formatCount, nameTable, spell } from '../format.js';
import { act, button, field, inquire, propose, tickBox } from '../forms.js';
import { badge, card, caution, complaint, emptiness, figures, follow, heading, progress, table } from '../widgets.js';
import { RISKS, showSetup } from './sync-setup.js';

const KEPT_POINTS = 150;

/** @type {Column<Json>[]} */
const COLUMNS = [
  { title: 'Table', cell: (row) => nameTable(/** @type {Table} */ (row)) },
  { title: 'State', cell: ({ state }) => badge(state) },
  { title: 'First copy', cell: (row) => progress(`Copy of ${row.table_name}`, row.snapshot_percent ?? 0, 100) },
];

/**
 * @param {Project} project
 * @param {Json} sync
 */
function listActions(project, sync) {
  const values = { project_id: project.id, expected_configuration_generation: sync.configuration_generation };
  const isValid = (/** @type {string} */ action) => sync.valid_actions.includes(action) && may(`${action}_synchronization`);
  const resnapshot = () => propose({ title: 'Copy everything again?', submit: 'Copy again' }, 'resnapshot_synchronization', { ...values, confirm_data_reset: true });
  const reconnect = () => inquire({ title: 'Change the credentials', submit: 'Save' },
    [field('Connection URL', 'url', { type: 'password' }, 'Of the same source database.'), tickBox(RISKS.accept_unlimited_wal, 'unlimited')],
    ({ url, unlimited }) => act('reconnect_synchronization', { project_id: project.id, url, accept_unlimited_wal: Boolean(unlimited) }));
  const retry = () => propose({ title: 'Retry this sync?', submit: 'Retry' }, 'retry_synchronization', values);
  const open = () => propose({ title: 'Show every row?', submit: 'Open the project' }, 'accept_synchronized_row_security', { project_id: project.id });
  return make('div', { class: 'actions' },
    [['pause', 'Pause'], ['resume', 'Resume']].map(([action, label]) => isValid(action) && button(label, () => act(`${action}_synchronization`, values))),
    isValid('retry') && button('Retry', retry),
    sync.failure_stage === 'row_security' && may('accept_synchronized_row_security') && button('Open the project', open, 'risky'),
    may('reconnect_synchronization') && button('Change the credentials', reconnect),
    isValid('resnapshot') && button('Copy again', resnapshot, 'risky'));
}

/**
 * @param {Visit} visit
 * @param {Project} project
 */
async function watch(visit, project) {
  /** @type {{time: number, value: number}[]} */
  let lags = [];
  async function load() {
    const { sync } = await call('get_synchronization_status', { project_id: project.id });
    if (typeof sync.lag_bytes === 'number') lags = [...lags, { time: Date.now(), value: sync.lag_bytes }].slice(-KEPT_POINTS);
    return { sync, lags };
  }
  const known = (/** @type {unknown} */ value, /** @type {(value: number) => string} */ format) => (typeof value === 'number' ? format(value) : 'Not known');
  const status = await follow(visit, 2, load, ({ sync }) => [
    figures([
      ['State', badge(sync.state)],
      ['Behind by', known(sync.lag_seconds, (seconds) => `${formatCount(seconds)} s`)],
      ['WAL kept on the source', known(sync.retained_wal_bytes, formatBytes)],
    ]),
    sync.last_error && complaint(sync.last_error),
    sync.warnings.map((/** @type {Json} */ warning) => caution(warning.message)),
    sync.schema_changes.map((/** @type {Table & Json} */ row) => caution(`${spell(row.change)}: ${nameTable(row)}${row.column ? `.${row.column}` : ''}`)),
    lags.length > 0 && chart('Lag', lags, formatBytes),
    table(`Tables of ${project.name}`, COLUMNS, sync.tables),
    listActions(project, sync),
  ]);
  return card(project.name, status.element);
}

/** @type {Page} */
export default {
  name: 'sync',
  title: 'Sync',
  group: 'Server',
  needs: 'get_synchronization_status',
  async show(visit) {
    if (visit.parameters.has('new') && may('preflight_source')) return showSetup();
    const synced = visit.projects.filter((project) => project.project_mode === 'synced');
    const start = may('preflight_source') && make('a', { class: 'button primary', href: locate('sync', { new: '' }) }, 'Sync a database');
    return [
      heading('Sync', 'Live, read-only copies of other databases, by logical replication.', start),
      synced.length ? await Promise.all(synced.map((project) => watch(visit, project)))
        : emptiness('Nothing is synced yet', 'Agents can search a copy of your production tables, and never reach the original. An admin sets it up.'),
    ];
  },
};
