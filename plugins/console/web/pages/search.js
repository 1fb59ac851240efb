// Indexing a table, and one question put to the three kinds of search.
import { call, collect, makeKey, may, ServerError } from '../api.js';
import { fill, make } from '../dom.js';
import { formatCount, formatValue, nameTable } from '../format.js';
import { act, button, choice, field, form, inquire, labelled, listOptions } from '../forms.js';
import { badge, card, complaint, emptiness, follow, heading, progress, table } from '../widgets.js';

const SHOWN_HITS = 10;
// The search by words gives only keys. A hybrid search this deep has met all of its best hits.
const HYBRID_DEPTH = 100;

/**
 * The collection follows the embeddings as they come, so nobody need keep this page open.
 * @param {Json} values
 * @param {Json} configuration
 */
async function createCollection(values, configuration) {
  const definition = await call('get_embedding_context_handoff', { ...values, configuration_id: configuration.id });
  await act('create_context_collection', { ...values, ...definition, request_id: undefined, fold_chunks: true, idempotency_key: makeKey() });
}

/** @param {Visit} visit */
async function index(visit) {
  const values = { project_id: visit.project.id };
  const [{ sources }, listing] = await Promise.all([call('discover_embedding_sources', values), call('list_embedding_models', values)]);
  /** @type {Json[]} */
  const models = listing.models.filter((/** @type {Json} */ model) => model.enabled);
  if (sources.length === 0) throw new ServerError({ message: 'no table has both a primary key and a column of text', hint: 'Import a file first.' });
  if (models.length === 0) throw new ServerError({ message: 'no embedding model is ready', hint: 'Run `howdah setup` on the server.' });
  const columns = make('select', { name: 'column' });
  const showColumns = (/** @type {number} */ chosen) => fill(columns, listOptions(sources[chosen].text_columns.map((/** @type {string} */ name) => [name])));
  showColumns(0);
  inquire({ title: 'Index a table', submit: 'Index' }, [
    make('div', { change: ({ target }) => showColumns(Number(target.value)) },
      choice('Table', 'table', sources.map((/** @type {Table} */ source, /** @type {number} */ place) => [String(place), nameTable(source)]))),
    labelled('Column to search', columns),
    choice('Model', 'model', models.map(({ id, name }) => [id, name])),
    field('Name of the collection', 'name', { required: false }, "By default the table's."),
  ], async (chosen) => {
    const source = sources[Number(chosen.table)];
    await createCollection(values, await act('create_embedding_configuration', {
      ...values,
      name: chosen.name ?? source.table_name,
      source_schema: source.schema_name,
      source_table: source.table_name,
      source_text_column: chosen.column,
      source_key_columns: source.key_options[0],
      model_id: chosen.model,
      dimensions: models.find(({ id }) => id === chosen.model)?.default_dimensions,
      idempotency_key: makeKey(),
    }));
  });
}

/**
 * @param {string} title
 * @param {string} measure
 * @param {PromiseSettledResult<Json>} outcome
 * @param {Map<string, Json>} rows The properties of each row that any search has described.
 */
function showLane(title, measure, outcome, rows) {
  if (outcome.status === 'rejected') return card(title, complaint(outcome.reason));
  const hits = outcome.value.results.slice(0, SHOWN_HITS).map((/** @type {Json} */ hit) => {
    const key = hit.source?.id ?? hit.source_key;
    const properties = rows.get(key) ?? {};
    return make('li', {}, make('small', {}, make('bdi', {}, `Row ${key}`), make('span', {}, `${measure} ${hit.score.toFixed(3)}`)),
      make('p', { dir: 'auto' }, properties.content ?? Object.values(properties).map(formatValue).join(' · ')));
  });
  return card(title, hits.length ? make('ol', { class: 'hits', 'aria-label': title }, hits) : make('p', { class: 'quiet' }, 'Nothing matches.'));
}

/**
 * @param {Json} values
 * @param {string} question
 * @param {number} depth
 */
async function compare(values, question, depth) {
  const limit = Math.min(SHOWN_HITS, depth);
  const [dense, lexical, hybrid] = await Promise.allSettled([
    call('context_search', { ...values, text: question, limit }),
    call('search_full_text', { ...values, plan: { kind: 'full_text', text_query: question, limit } }),
    call('context_text_hybrid_search', { ...values, query: question, limit: depth }),
  ]);
  const described = [hybrid, dense].flatMap((outcome) => (outcome.status === 'fulfilled' ? outcome.value.results : []));
  const rows = new Map(described.map((hit) => [hit.source.id, hit.properties]));
  return [showLane('By meaning', 'distance', dense, rows), showLane('By words', 'BM25', lexical, rows), showLane('Hybrid', 'score', hybrid, rows)];
}

/**
 * @param {Json} values
 * @param {{collections: Json[], configurations: Json[]}} state
 */
function showCollections(values, { collections, configurations }) {
  const rows = [
    ...collections.map((collection) => ({ ...collection, embedding: configurations.find(({ id }) => id === collection.configuration_id) })),
    ...configurations.filter(({ id }) => !collections.some((collection) => collection.configuration_id === id))
      .map((embedding) => ({ id: embedding.id, name: embedding.settings.name, embedding })),
  ];
  if (rows.length === 0) return emptiness('Nothing is indexed yet', 'Index a table to search it by meaning and by words. It needs no API key.');
  /** @param {Json} row */
  function showEmbedding({ name, embedding }) {
    const { embedded_rows: done, pending_rows: pending } = embedding.progress;
    return [
      progress(`Embedding of ${name}`, done, done + pending),
      make('small', {}, `${formatCount(done)} of ${formatCount(done + pending)} rows`),
      embedding.issues.map((/** @type {Problem} */ issue) => make('small', {}, issue.message)),
    ];
  }
  return card('Collections', table('Collections', /** @type {Column<Json>[]} */ ([
    { title: 'Name', cell: ({ name }) => name },
    { title: 'Text', cell: (row) => (row.embedding ? `${row.embedding.settings.source_table}.${row.embedding.settings.source_text_column}` : row.table_name) },
    { title: 'Status', cell: ({ status, embedding }) =>
      (status ? badge(status) : may('create_context_collection') && button('Make it searchable', () => createCollection(values, embedding))) },
    { title: 'Embedded', cell: (row) => row.embedding && showEmbedding(row) },
  ]), rows));
}

/** @type {Page} */
export default {
  name: 'search',
  title: 'Search',
  group: 'Project',
  needs: 'context_search',
  async show(visit) {
    const values = { project_id: visit.project.id };
    const chooser = make('select', { name: 'collection' });
    const lanes = make('div', { class: 'lanes', 'aria-live': 'polite' });
    /** @type {Json[]} */
    let ready = [];
    const asking = card(null, form({ submit: 'Search', class: 'inline' }, [labelled('Collection', chooser), field('Question', 'question', { type: 'search' })],
      async ({ collection, question }) => {
        const depth = Math.min(HYBRID_DEPTH, ready.find(({ name }) => name === collection)?.max_search_limit);
        fill(lanes, await compare({ ...values, collection }, question, depth));
      }));
    asking.hidden = true;
    const load = async () => ({
      collections: await collect('list_context_collections', 'collections', values),
      configurations: (await call('list_embedding_configurations', values)).configurations,
    });
    const state = await follow(visit, 2, load, (data) => {
      ready = data.collections.filter(({ status }) => status === 'ready');
      if (chooser.textContent !== ready.map(({ name }) => name).join('')) fill(chooser, listOptions(ready.map(({ name }) => [name]), chooser.value));
      asking.hidden = ready.length === 0;
      return showCollections(values, data);
    });
    return [
      heading('Search', 'Compare what an agent finds by meaning, by words, and by both.',
        may('create_embedding_configuration') && button('Index a table', () => index(visit), 'primary')),
      asking, lanes, state.element,
    ];
  },
};
