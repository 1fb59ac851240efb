// Elements. A string is always text, and never markup.

/**
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  const flat = /** @type {unknown[]} */ (children).flat(Infinity);
  const shown = flat.filter((child) => child !== false && child !== null && child !== undefined);
  element.replaceChildren(...shown.map((child) => (child instanceof Node ? child : String(child))));
}

/**
 * @template {Element} Kind
 * @param {Kind} element
 * @param {Attributes} attributes A function is a listener for the event that its key names.
 * @param {Child[]} children
 */
function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else if (value === true) element.setAttribute(name, '');
    else if (value !== false && value !== null && value !== undefined) element.setAttribute(name, String(value));
  }
  fill(element, children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 */
export function make(tag, attributes = {}, ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...Child} children
 */
export function draw(tag, attributes = {}, ...children) {
  return furnish(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/**
 * Like fill(), and gives the focus to the control that takes the place of the one that had it.
 * @param {Element} element
 * @param {Child} children
 */
export function refill(element, children) {
  const listControls = () => [...element.querySelectorAll('a, button, summary, [tabindex]')];
  const nameOf = (/** @type {Element} */ control) => `${control.closest('[data-key]')?.getAttribute('data-key')} ${control.textContent}`;
  const focused = listControls().find((control) => control === document.activeElement);
  const name = focused && nameOf(focused);
  fill(element, children);
  /** @type {HTMLElement | undefined} */ (listControls().find((control) => nameOf(control) === name))?.focus();
}

/**
 * The address of a page.
 * @param {string} page
 * @param {Record<string, string>} parameters
 */
export function locate(page, parameters = {}) {
  const query = String(new URLSearchParams(parameters));
  return `#/${page}${query && `?${query}`}`;
}
