// The manual, as the docs plugin serves it to agents.
import { ask, call } from '../api.js';
import { locate, make } from '../dom.js';
import { field, form } from '../forms.js';
import { card, emptiness, heading } from '../widgets.js';

/**
 * @param {Markup | string} node
 * @returns {Child}
 */
function build(node) {
  if (typeof node === 'string') return node;
  const page = node.href?.match(/^([\w-]+)\.md/)?.[1];
  const href = page ? locate('manual', { page }) : node.href?.startsWith('https://') && node.href;
  return make(node.tag, { href, tabindex: node.tag === 'h1' && -1 }, node.children.map(build));
}

/** @param {string} query */
async function showHits(query) {
  const { results } = await call('search_docs', { query });
  if (results.length === 0) return emptiness('Nothing found', 'Try other words.');
  return results.map((/** @type {Json} */ hit) =>
    card(make('a', { href: locate('manual', { page: hit.document_id }) }, hit.title), make('small', {}, hit.section), make('p', {}, hit.excerpt)));
}

/** @type {Page} */
export default {
  name: 'manual',
  title: 'Manual',
  group: 'Server',
  needs: 'get_doc',
  async show({ parameters }) {
    const query = parameters.get('query');
    const finder = form({ submit: 'Search', class: 'inline' }, field('Search the manual', 'query', { type: 'search', placeholder: 'Search the manual', value: query }), (values) => {
      location.hash = locate('manual', values);
    });
    if (query) return [heading('Manual', null, finder), await showHits(query)];
    const page = await ask('manual', { document_id: parameters.get('page') ?? 'contents' });
    return [make('div', { class: 'heading' }, make('a', { href: locate('manual') }, 'Contents'), finder), card(null, page.map(build))];
  },
};
