// From a source's credentials, through the preflight and the choice of tables, to a synced project.
import { call, collect } from '../api.js';
import { fill, locate, make } from '../dom.js';
import { formatCount, nameTable, spell } from '../format.js';
import { act, choice, field, form, tickBox } from '../forms.js';
import { badge, card, copyable, emptiness, heading, table } from '../widgets.js';

const CONFIRMATIONS = {
  source_authority: 'I may copy this data, and the source stays the truth.',
  mutation_restrictions: 'The copy takes no writes or imports.',
  fixed_table_selection: 'The choice of tables cannot be changed later.',
  managed_replication_resources: 'The source keeps a replication slot, and WAL for it.',
  no_database_credentials: 'No tool gives out credentials.',
};

export const RISKS = {
  accept_row_security: 'Allow tables with row-level security. Their copies show every row to all who can read the project.',
  accept_unlimited_wal: 'Allow a source without max_slot_wal_keep_size. A stalled sync can fill its disk.',
};

/** @param {Values} values */
function formatUrl({ user, password, host, port, database, sslmode }) {
  const escape = encodeURIComponent;
  return `postgresql://${escape(user)}:${escape(password)}@${host.includes(':') ? `[${host}]` : escape(host)}:${port}/${escape(database)}?sslmode=${sslmode}`;
}

/** @param {Json[]} checks */
function showChecks(checks) {
  return card('Preflight', table('Checks', [
    { title: 'Check', cell: ({ code }) => spell(code) },
    { title: 'Outcome', cell: ({ status }) => badge(status) },
    { title: 'Finding', cell: ({ message, fix }) => [message, fix && copyable(fix)] },
  ], checks));
}

/** @param {string} attempt */
async function showSelection(attempt) {
  /** @type {(Table & Json)[]} */
  const tables = await collect('list_synchronized_source_tables', 'tables', { attempt_id: attempt });
  if (tables.length === 0) return emptiness('The source has no tables', "Check the database's name, and the user's privileges.");
  const listing = table('Source tables', [
    { title: 'Table', cell: (row) => tickBox(nameTable(row), `table ${tables.indexOf(row)}`, { disabled: !row.eligible }) },
    { title: 'Rows, estimated', class: 'number', cell: ({ estimated_rows: rows }) => rows !== null && rows >= 0 && formatCount(rows) },
    { title: 'Key', cell: (row) => (row.eligible ? row.sync_key.columns.join(', ') : [row.ineligible_reason, row.fix && copyable(row.fix)]) },
  ], tables);
  const consents = make('div', {}, Object.entries(CONFIRMATIONS).map(([name, text]) => tickBox(text, name, { required: true })));
  return card('Tables to copy', form({ submit: 'Start the sync' }, [listing, field('Name of the new project', 'name', { maxlength: 80 }), consents], async (values) => {
    const before = await call('get_synchronized_project_preflight', { attempt_id: attempt });
    const { preflight } = await act('select_synchronized_tables', {
      attempt_id: attempt,
      expected_selection_generation: before.preflight.selection_generation,
      tables: tables.filter((_, index) => values[`table ${index}`]).map((row) => ({ schema_name: row.schema_name, table_name: row.table_name })),
    });
    await act('create_synchronized_project', {
      name: values.name,
      preflight_attempt_id: attempt,
      expected_selection_generation: preflight.selection_generation,
      confirmations: Object.fromEntries(Object.keys(CONFIRMATIONS).map((name) => [name, name in values])),
    });
    location.hash = locate('sync');
  }));
}

export function showSetup() {
  const findings = make('div', { class: 'stack' });
  const credentials = make('div', { class: 'columns' },
    field('Host', 'host'), field('Port', 'port', { type: 'number', min: 1, max: 65535, value: 5432 }), field('Database', 'database'),
    field('User', 'user'), field('Password', 'password', { type: 'password' }),
    choice('TLS', 'sslmode', [['require', 'Required'], ['verify-full', 'Required and verified'], ['prefer', 'If the server offers it']]));
  const risks = make('div', {}, Object.entries(RISKS).map(([name, text]) => tickBox(text, name)));
  const source = form({ submit: 'Check the source' }, [credentials, risks], async (values) => {
    fill(findings);
    const { preflight } = await act('preflight_source', { url: formatUrl(values), ...Object.fromEntries(Object.keys(RISKS).map((name) => [name, name in values])) });
    fill(findings, showChecks(preflight.checks), preflight.status === 'source_ready' && await showSelection(preflight.attempt_id));
  });
  return [heading('Sync a database', 'The check changes nothing on the source. No agent ever sees these credentials.'), card('Source', source), findings];
}
