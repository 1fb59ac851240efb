// What agents have proposed, and a person must decide.
import { run } from '../api.js';
import { make } from '../dom.js';
import { formatTime } from '../format.js';
import { button } from '../forms.js';
import { badge, emptiness, figures, follow, heading } from '../widgets.js';

/**
 * An agent wrote it, and a person is about to trust it: nothing may hide or reorder the text.
 * @param {unknown} value
 */
const reveal = (value) => JSON.stringify(value, null, 2).replace(/(?!\n)[\p{C}\p{Zl}\p{Zp}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);

/**
 * @param {Json} approval
 * @param {() => unknown} update
 */
function showApproval(approval, update) {
  const decide = (/** @type {string} */ command) => () => run(command, [approval.id]).then(update);
  return make('section', { class: 'card', 'data-key': approval.id, 'aria-label': approval.id },
    make('h2', { class: 'summary' }, approval.summary),
    figures([
      ['Tool', [make('code', {}, approval.tool), make('small', {}, badge(approval.confirmation_class))]],
      ['Proposed by', [make('bdi', {}, approval.caller_name ?? approval.caller), make('small', {}, approval.caller)]],
      ['Project', make('bdi', {}, approval.project_name ?? 'None')],
      ['Expires', [formatTime(approval.expires_at), make('small', {}, approval.id)]],
    ]),
    make('pre', { tabindex: 0 }, reveal(approval.arguments)),
    approval.preview && make('pre', { tabindex: 0 }, reveal(approval.preview)),
    make('div', { class: 'actions' }, button('Deny', decide('deny'), 'risky'), button('Approve', decide('approve'), 'primary')));
}

/**
 * It is as high as the card that it stands for, so that the others stay where they are.
 * @param {HTMLElement} card
 */
function showGap(card) {
  const gap = make('div', { class: 'card settled' }, 'This one has been decided, or has lapsed.');
  gap.style.height = `${card.getBoundingClientRect().height}px`;
  return gap;
}

/**
 * @param {Json[]} approvals Those that wait.
 * @param {Map<string, HTMLElement>} cards What is shown for each that has waited, by its id.
 * @param {() => unknown} update
 */
function showAll(approvals, cards, update) {
  if (approvals.length === 0) {
    cards.clear();
    return emptiness('Nothing waits for approval', ['The group ', make('code', {}, '[approval]'), ' in howdah.conf says which actions need a person.']);
  }
  for (const [id, card] of cards) if (card.dataset.key && !approvals.some((approval) => approval.id === id)) cards.set(id, showGap(card));
  for (const approval of approvals) if (!cards.has(approval.id)) cards.set(approval.id, showApproval(approval, update));
  return [...cards.values()];
}

/** @type {Page} */
export default {
  name: 'approvals',
  title: 'Approvals',
  group: 'Server',
  needs: 'approvals',
  async show(visit) {
    /** @type {Map<string, HTMLElement>} */
    const cards = new Map();
    /** @type {{element: HTMLElement, update: () => Promise<void>}} */
    const listing = await follow(visit, 2, () => run('approvals'), ({ result }) => showAll(result.approvals, cards, () => listing.update()));
    return [heading('Approvals', 'An agent cannot go ahead with these until you decide.'), listing.element];
  },
};
