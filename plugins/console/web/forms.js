// What people fill in and press.
import { call, ServerError } from './api.js';
import { fill, make } from './dom.js';
import { complaint } from './widgets.js';

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {Child} [help]
 */
export function labelled(label, control, help) {
  control.setAttribute('aria-label', label);
  return make('label', { class: 'field' }, make('span', {}, label), control, help && make('small', {}, help));
}

/**
 * @param {string} label
 * @param {string} name
 * @param {Attributes} attributes
 * @param {Child} [help]
 */
export function field(label, name, attributes = {}, help = null) {
  return labelled(label, make('input', { name, required: true, autocomplete: 'off', spellcheck: 'false', ...attributes }), help);
}

/**
 * @param {string[][]} options Each a value and its text.
 * @param {string} [chosen]
 */
export const listOptions = (options, chosen) => options.map(([value, text]) => make('option', { value, selected: value === chosen }, text ?? value));

/**
 * @param {string} label
 * @param {string} name
 * @param {string[][]} options
 * @param {string} [chosen]
 */
export const choice = (label, name, options, chosen) => labelled(label, make('select', { name }, listOptions(options, chosen)));

/**
 * @param {Child} label
 * @param {string} name
 * @param {Attributes} attributes
 */
export const tickBox = (label, name, attributes = {}) => make('label', { class: 'tick' }, make('input', { type: 'checkbox', name, ...attributes }), label);

/** @param {HTMLFormElement} element */
export const readValues = (element) => /** @type {Values} */ (Object.fromEntries([...new FormData(element)].filter(([, value]) => value !== '')));

/**
 * Marks the control busy meanwhile. It is not disabled, since that would take the focus away.
 * @param {HTMLElement} control
 * @param {() => unknown} work
 * @param {(error: unknown) => unknown} fail
 */
async function attempt(control, work, fail) {
  if (control.ariaBusy || control.ariaDisabled) return;
  control.ariaBusy = 'true';
  try {
    await work();
  } catch (error) {
    fail(error);
  }
  control.ariaBusy = null;
}

/**
 * The first click of a double click, or the first stroke of a held key, can bring up another button
 * in the same place. The rest of the gesture must not press that.
 */
export function ignoreRepeatedPresses() {
  addEventListener('click', (event) => {
    if (event.detail < 2 || !(/** @type {Element} */ (event.target).closest('button:is(.primary, .danger, .risky)'))) return;
    event.preventDefault();
    event.stopPropagation();
  }, { capture: true });
  addEventListener('keydown', (event) => event.repeat && event.key === 'Enter' && event.preventDefault(), { capture: true });
}

/**
 * A failure is shown in the form, which keeps what was typed.
 * @param {{submit: string, class?: string, danger?: boolean, cancel?: () => void}} options
 * @param {Child} content
 * @param {(values: Values) => unknown} send
 */
export function form(options, content, send) {
  const trouble = make('div', { class: 'trouble' });
  const submit = make('button', { class: options.danger ? 'danger' : 'primary' }, options.submit);
  const cancel = options.cancel && make('button', { type: 'button', click: options.cancel }, 'Cancel');
  const element = make('form', { class: options.class ?? 'stack' }, content, make('div', { class: 'actions' }, cancel, submit), trouble);
  element.addEventListener('submit', (event) => {
    event.preventDefault();
    fill(trouble);
    attempt(submit, () => send(readValues(element)), (error) => fill(trouble, complaint(error)));
  });
  return element;
}

/**
 * @param {string} title
 * @param {(close: () => void) => Child} show
 */
function openDialog(title, show) {
  const dialog = make('dialog', { 'aria-label': title });
  dialog.addEventListener('close', () => dialog.remove());
  fill(dialog, make('h2', {}, title), show(() => dialog.close()));
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * @param {string} title
 * @param {...Child} content
 */
export function tell(title, ...content) {
  openDialog(title, (close) => make('div', { class: 'stack' }, content, make('div', { class: 'actions' }, make('button', { click: close }, 'Close'))));
}

/**
 * A form in a dialog, which closes once `send` has succeeded.
 * @param {{title: string, submit: string, danger?: boolean}} options
 * @param {Child} content
 * @param {(values: Values) => unknown} send
 */
export function inquire(options, content, send) {
  return openDialog(options.title, (close) => form({ ...options, cancel: close }, content, async (values) => {
    await send(values);
    close();
  }));
}

/**
 * @param {string} label
 * @param {() => unknown} work
 * @param {string} [kind]
 */
export function button(label, work, kind) {
  const element = make('button', { type: 'button', class: kind }, label);
  element.addEventListener('click', () => attempt(element, work, (error) => tell(`${label} did not work`, complaint(error))));
  return element;
}

/** @param {Json} result */
const isProposal = (result) => result.status === 'action_required';

/** @param {Json} proposal */
function describe({ summary, approval }) {
  return [
    make('p', { class: 'summary' }, summary),
    approval && make('p', {}, 'Ask an admin to approve ', make('code', {}, approval.id), ' under Approvals within 15 minutes, and keep this open.'),
  ];
}

/**
 * A dialog that confirms the very proposal that it shows.
 * @param {{title: string, submit: string, danger?: boolean, fields?: Child}} options
 * @param {Json} proposal
 * @param {(confirmation: Json) => Promise<Json>} repeat
 * @param {(result: Json) => unknown} conclude
 */
function present(options, proposal, repeat, conclude) {
  const description = make('div', { class: 'stack' }, describe(proposal));
  let shown = proposal;
  return inquire(options, [description, options.fields], async () => {
    const result = await repeat(shown.confirmation);
    if (!isProposal(result)) return conclude(result);
    if (result.action_digest === shown.action_digest) throw new ServerError({ message: 'it has not been approved yet' });
    shown = result;
    fill(description, describe(shown));
    throw new ServerError({ message: 'the proposal has lapsed or changed, and nothing was done', hint: 'Read it again before you go on.' });
  });
}

/**
 * Shows what a tool would do, and does it if the person then agrees.
 * @param {{title: string, submit: string, fields?: Child}} options
 * @param {string} tool One that needs confirmation.
 * @param {Json} values
 * @param {(result: Json) => unknown} [conclude]
 */
export async function propose(options, tool, values, conclude = () => {}) {
  const repeat = (/** @type {Json} */ confirmation) => call(tool, { ...values, confirmation });
  present({ ...options, danger: true }, await call(tool, values), repeat, conclude);
}

/**
 * Calls a tool that the person has just asked for, so their press is its confirmation.
 * @param {string} tool
 * @param {Json} values
 * @returns {Promise<Json>}
 */
export async function act(tool, values) {
  const repeat = (/** @type {Json} */ confirmation) => call(tool, { ...values, confirmation });
  let result = await call(tool, values);
  if (isProposal(result) && !result.approval) result = await repeat(result.confirmation);
  if (!isProposal(result)) return result;
  return new Promise((resolve, reject) => {
    present({ title: result.approval ? 'This needs approval' : 'Go ahead?', submit: 'Continue' }, result, repeat, resolve)
      .addEventListener('close', () => reject(new ServerError({ message: 'it was not approved, and nothing has changed' })));
  });
}
