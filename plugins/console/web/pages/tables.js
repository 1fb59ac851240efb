// A project's tables, and their rows.
import { call, may } from '../api.js';
import { fill, locate, make } from '../dom.js';
import { countOf, formatCount, nameTable, spell } from '../format.js';
import { button, field, form } from '../forms.js';
import { card, datum, emptiness, heading, table } from '../widgets.js';

const PAGE_ROWS = 50;

/**
 * Shows a listing one page at a time, with the cursors of the earlier pages kept to go back.
 * @param {string} tool
 * @param {Json} values
 * @param {(page: Json) => Child} show
 */
async function leaf(tool, values, show) {
  const element = make('div', { class: 'stack' });
  /** @param {string[]} cursors */
  async function turn(cursors) {
    const page = await call(tool, { ...values, limit: PAGE_ROWS, cursor: cursors.at(-1) });
    const pressed = element.contains(document.activeElement);
    const turner = (cursors.length > 0 || page.has_more) && make('div', { class: 'actions' },
      make('span', { class: 'quiet' }, `Page ${cursors.length + 1}`),
      cursors.length > 0 && button('Previous', () => turn(cursors.slice(0, -1))),
      page.has_more && button('Next', () => turn([...cursors, page.next_cursor])));
    fill(element, show(page), turner);
    if (pressed) [...element.querySelectorAll('button')].at(-1)?.focus();
  }
  await turn([]);
  return element;
}

/** @param {Visit} visit */
async function showTables({ project, parameters }) {
  const search = parameters.get('search') ?? undefined;
  /** @type {Column<Table>[]} */
  const columns = [
    { title: 'Table', cell: (row) => make('a', { href: locate('tables', { project: project.id, schema: row.schema_name, table: row.table_name }) }, nameTable(row)) },
    { title: 'Kind', cell: ({ kind }) => spell(kind) },
    { title: 'Primary key', cell: (row) => row.primary_key.join(', ') },
    { title: 'Columns', class: 'number', cell: (row) => row.columns.length },
    { title: 'Rows, estimated', class: 'number', cell: ({ estimated_rows: rows }) => (rows === null || rows < 0 ? '' : formatCount(rows)) },
  ];
  const toImport = may('start_import') && make('a', { class: 'button primary', href: locate('import', { project: project.id }) }, 'Import a file');
  const nothing = search ? emptiness('No table matches', 'Try a part of its name.') : emptiness('No tables yet', 'Import a file, or create tables with psql.', toImport);
  const finder = form({ submit: 'Find', class: 'inline' }, field('Table name', 'search', { required: false, type: 'search', placeholder: 'Table name', value: search }), (values) => {
    location.hash = locate('tables', { project: project.id, ...values });
  });
  return [
    heading('Tables', ['What an agent sees in ', make('bdi', {}, project.name), '.'], finder),
    await leaf('list_tables', { project_id: project.id, search }, ({ tables }) => (tables.length ? card(null, table('Tables', columns, tables)) : nothing)),
  ];
}

/**
 * @param {Visit} visit
 * @param {{schema_name: string, table_name: string}} name
 */
async function showRows({ project }, name) {
  const values = { project_id: project.id, ...name };
  const listing = await call('list_tables', { project_id: project.id, schema_name: name.schema_name, search: name.table_name });
  /** @type {Table | undefined} */
  const found = listing.tables.find((/** @type {Table} */ other) => other.table_name === name.table_name);
  /** @returns {Column<Json>} */
  const describe = (/** @type {string} */ column) => ({
    title: [column, make('small', {}, found?.columns.find((other) => other.name === column)?.data_type)],
    cell: (row) => datum(row[column]),
  });
  return [
    heading(nameTable(name), found && `${spell(found.kind)} with ${countOf(found.columns.length, 'column')}`,
      make('a', { class: 'button', href: locate('tables', { project: project.id }) }, 'All tables')),
    await leaf('read_table_rows', values, ({ columns, rows }) =>
      (rows.length ? card(null, table('Rows', columns.map(describe), rows)) : emptiness('No rows', 'The table is empty, or a policy hides its rows.'))),
  ];
}

/** @type {Page} */
export default {
  name: 'tables',
  title: 'Tables',
  group: 'Project',
  needs: 'list_tables',
  async show(visit) {
    const name = visit.parameters.get('table');
    if (visit.project.project_mode === 'synced') {
      const toSync = make('a', { class: 'button', href: locate('sync') }, 'See its tables under Sync');
      return [heading('Tables', null), emptiness('A synced project is not read row by row', 'Its rows are reached through search and the graph.', toSync)];
    }
    return name === null ? showTables(visit) : showRows(visit, { schema_name: visit.parameters.get('schema') ?? 'public', table_name: name });
  },
};
