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
  if (control.ariaBusy) return;
  control.ariaBusy = 'true';
  try {
    await work();
  } catch (error) {
    fail(error);
  }
  control.ariaBusy = null;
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

/**
 * Calls a tool that the person has just asked for, so their press is its confirmation.
 * @param {string} tool
 * @param {Json} values
 * @returns {Promise<Json>}
 */
export async function act(tool, values) {
  const first = await call(tool, values);
  if (first.status !== 'action_required') return first;
  const confirm = () => call(tool, { ...values, confirmation: first.confirmation });
  if (!first.approval) return confirm();
  const id = first.approval.id;
  return new Promise((resolve, reject) => {
    const advice = make('p', {}, 'Ask an admin to approve ', make('code', {}, id), ' under Approvals within 15 minutes, and keep this open.');
    inquire({ title: 'This needs approval', submit: 'Continue' }, advice, async () => {
      const result = await confirm();
      if (result.status === 'action_required') throw new ServerError({ message: 'it has not been approved yet' });
      resolve(result);
    }).addEventListener('close', () => reject(new ServerError({ message: 'it was not approved, and nothing has changed' })));
  });
}
