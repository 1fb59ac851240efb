// Building the graph, and choosing the record from which to look around.
import { call, may, ServerError } from '../api.js';
import { fill, make } from '../dom.js';
import { formatCount, formatValue, nameTable } from '../format.js';
import { act, button, choice, field, form } from '../forms.js';
import { Picture } from '../picture.js';
import { badge, card, caution, complaint, emptiness, figures, follow, heading } from '../widgets.js';

/**
 * @param {Json} values
 * @param {boolean} isConfigured
 */
async function build(values, isConfigured) {
  if (!isConfigured) {
    const found = await call('discover_graph_schema', values);
    if (found.node_tables.length === 0) throw new ServerError({ message: 'no table has a key', hint: 'A graph is made of tables with primary and foreign keys.' });
    await act('configure_graph', { ...values, registered_tables: found.node_tables, registered_relationships: found.relationships, filter_columns: found.filter_columns });
  }
  await act('build_graph', { ...values, concurrent: true });
}

/**
 * @param {Json} values
 * @param {Json} registered
 */
async function findFirstId(values, { schema, table, id_columns: columns }) {
  const { rows } = await call('read_table_rows', { ...values, schema_name: schema, table_name: table, columns, limit: 1 });
  if (rows.length === 0) throw new ServerError({ message: 'that table has no rows', hint: 'Choose another.' });
  const parts = columns.map((/** @type {string} */ column) => formatValue(rows[0][column]));
  return parts.length === 1 ? parts[0] : JSON.stringify(parts);
}

/**
 * @param {Json} values
 * @param {Json[]} tables
 * @param {boolean} hasRows Whether a first row can be looked up.
 */
function showExplorer(values, tables, hasRows) {
  const canvas = make('div');
  const names = tables.map(({ schema, table }, place) => [String(place), nameTable({ schema_name: schema, table_name: table })]);
  const fields = [
    choice('Table', 'table', names),
    field('Key', 'id', { required: !hasRows, placeholder: hasRows && 'The first row' }),
    tables.some((table) => table.tenant_column) && field('Tenant', 'tenant', { required: false }),
  ];
  return [card(null, form({ submit: 'Show', class: 'inline' }, fields, async ({ table, id, tenant }) => {
    const chosen = tables[Number(table)];
    const picture = new Picture((start, cursor) => call('get_graph_neighborhood', { ...values, start, tenant, cursor, max_depth: 1, limit: 20 }));
    await picture.begin({ schema: chosen.schema, table: chosen.table, id: id ?? await findFirstId(values, chosen) });
    fill(canvas, picture.element);
  })), canvas];
}

/** @param {Json} graph */
function showStatus(graph) {
  if (graph.build_status === 'not_built') return emptiness('No graph yet', 'Building one turns rows into nodes and foreign keys into edges. It adds triggers to the tables, to stay current.');
  return [
    figures([['Status', badge(graph.build_status)], ['Nodes', formatCount(graph.node_count ?? 0)], ['Edges', formatCount(graph.edge_count ?? 0)]]),
    graph.invalid_reason && caution(graph.invalid_reason),
    graph.last_error && complaint(typeof graph.last_error === 'string' ? { message: graph.last_error } : graph.last_error),
  ];
}

/** @type {Page} */
export default {
  name: 'graph',
  title: 'Graph',
  group: 'Project',
  needs: 'get_graph_neighborhood',
  async show(visit) {
    const values = { project_id: visit.project.id };
    const explorer = make('div', { class: 'stack' });
    const hasRows = may('read_table_rows') && visit.project.project_mode === 'standard';
    const listTables = async () => (await call('get_graph_configuration', values)).configuration?.registered_tables ?? [];
    async function load() {
      const { graph } = await call('get_graph_status', values);
      if (graph.ready && !explorer.hasChildNodes()) fill(explorer, showExplorer(values, await listTables(), hasRows));
      return graph;
    }
    const status = await follow(visit, 2, load, showStatus);
    async function rebuild() {
      await build(values, (await listTables()).length > 0);
      await status.update();
    }
    return [heading('Graph', "A record's neighbours along foreign keys. Choose one to see its own.", may('build_graph') && button('Build the graph', rebuild, 'primary')), status.element, explorer];
  },
};
