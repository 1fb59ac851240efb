// What pages show.
import { poll, ServerError } from './api.js';
import { make, refill } from './dom.js';
import { capitalize, formatValue, spell } from './format.js';

const TONES = {
  good: /^(ready|succeeded|active|passed|streaming|current|approved|source_ready)$/,
  busy: /^(queued|running|started|provisioning|initializing|snapshotting|copying|catching_up|resyncing|processing|building)$/,
  bad: /^(failed|denied|destructive|connection_failed|needs_attention|quota_exhausted)$/,
  wary: /^(warning|paused|pending|stale|read_only|proposed|cancel_requested|unattended)$/,
};

/** @param {string} status */
export function badge(status) {
  const tone = Object.entries(TONES).find(([, pattern]) => pattern.test(status))?.[0] ?? '';
  return make('span', { class: `badge ${tone}` }, spell(status));
}

/**
 * @param {string} title
 * @param {Child} summary
 * @param {...Child} actions
 */
export function heading(title, summary, ...actions) {
  return make('header', { class: 'heading' },
    make('div', {}, make('h1', { tabindex: -1 }, title), make('p', { class: 'quiet' }, summary)),
    make('div', { class: 'actions' }, actions));
}

/**
 * @param {Child} title
 * @param {...Child} content
 */
export const card = (title, ...content) => make('section', { class: 'card' }, title && make('h2', {}, title), content);

/**
 * @param {string} title
 * @param {Child} advice
 * @param {...Child} actions
 */
export function emptiness(title, advice, ...actions) {
  return make('div', { class: 'empty' }, make('strong', {}, title), make('p', { class: 'quiet' }, advice), make('div', { class: 'actions' }, actions));
}

/** @param {string} text With `code` between backquotes. */
const prose = (text) => text.split('`').map((part, index) => (index % 2 ? make('code', {}, part) : part));

/** @param {unknown} error An Error or a Problem. */
export function complaint(error) {
  if (error instanceof Error && !(error instanceof ServerError)) reportError(error);
  const { message, hint, code } = /** @type {Problem} */ (error);
  return make('div', { class: 'notice bad', role: 'alert' },
    make('strong', {}, capitalize(message)), hint && make('p', {}, prose(hint)), code && make('small', {}, code));
}

/** @param {Child} text */
export const caution = (text) => make('div', { class: 'notice wary' }, text);

/**
 * @template Row
 * @param {string} label
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 */
export function table(label, columns, rows) {
  return make('div', { class: 'scroller', role: 'region', 'aria-label': label, tabindex: 0 },
    make('table', {},
      make('thead', {}, make('tr', {}, columns.map((column) => make('th', { scope: 'col', class: column.class }, column.title)))),
      make('tbody', {}, rows.map((row) => make('tr', { 'data-key': /** @type {Json} */ (row)?.id },
        columns.map((column) => make('td', { class: column.class }, column.cell(row))))))));
}

/**
 * @template Row
 * @param {(row: Row) => Child} cell
 * @returns {Column<Row>}
 */
export const actionColumn = (cell) => ({ title: make('span', { class: 'unseen' }, 'Actions'), class: 'row-actions', cell });

/** @param {unknown} value */
export function datum(value) {
  if (value === null || value === undefined) return make('span', { class: 'null' }, 'NULL');
  return make('bdi', { class: 'datum', title: formatValue(value) }, formatValue(value));
}

/**
 * @param {string} label
 * @param {number} done
 * @param {number | null} [total] Without it, the bar only shows that work goes on.
 */
export const progress = (label, done, total) => make('progress', { 'aria-label': label, value: total ? done : null, max: total || null });

/** @param {[string, Child][]} pairs */
export const figures = (pairs) => make('dl', { class: 'figures' }, pairs.map(([name, value]) => make('div', {}, make('dt', {}, name), make('dd', {}, value))));

/** @param {string} text */
export function copyable(text) {
  const block = make('pre', { tabindex: 0 }, text);
  const copy = make('button', { type: 'button', 'aria-live': 'polite' }, 'Copy');
  copy.addEventListener('click', async () => {
    getSelection()?.selectAllChildren(block);
    try {
      await navigator.clipboard.writeText(text);
      copy.textContent = 'Copied';
    } catch {
      copy.textContent = 'Press Ctrl+C';
    }
  });
  return make('div', { class: 'copyable' }, block, copy);
}

/**
 * A region that follows the server until the person leaves the page. It survives a failed look.
 * @template Data
 * @param {Visit} visit
 * @param {number} seconds
 * @param {() => Promise<Data>} load
 * @param {(data: Data) => Child} show
 */
export async function follow({ signal }, seconds, load, show) {
  const element = make('div', { class: 'stack' });
  let shown = '';
  let looks = 0;
  async function update() {
    const look = ++looks;
    try {
      const data = await load();
      const text = JSON.stringify(data, (key, value) => (key === 'request_id' ? undefined : value));
      if (look < looks || text === shown) return;
      refill(element, show(data));
      shown = text;
    } catch (error) {
      if (shown !== String(error)) refill(element, complaint(error));
      shown = String(error);
    }
  }
  async function tick() {
    if (signal.aborted) return;
    await poll(async () => !signal.aborted && !document.hidden && update());
    setTimeout(tick, seconds * 1000);
  }
  await update();
  setTimeout(tick, seconds * 1000);
  return { element, update };
}
