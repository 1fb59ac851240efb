// Elements. A string is always text, and never markup.

const SETTLING_MILLISECONDS = 1000;
const STILL_PIXELS = 12;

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

/** @param {Element} control */
const nameOf = (control) => `${control.closest('[data-key]')?.getAttribute('data-key')} ${control.textContent}`;

/**
 * When each button that has been in a region's refill came to where it is.
 * @type {WeakMap<Element, number>}
 */
const arrivals = new WeakMap();

/**
 * @param {Element} element
 * @returns {Map<string, {control: Element, top: number}>} Its buttons, by name.
 */
function locateButtons(element) {
  const origin = element.getBoundingClientRect().top;
  return new Map([...element.querySelectorAll('button')].map((control) => [nameOf(control), { control, top: control.getBoundingClientRect().top - origin }]));
}

/**
 * @param {Element} control
 * @param {number} arrival
 */
function holdUntilSettled(control, arrival) {
  const left = arrival + SETTLING_MILLISECONDS - performance.now();
  if (left <= 0) return;
  arrivals.set(control, arrival);
  control.ariaDisabled = 'true';
  setTimeout(() => arrivals.get(control) === arrival && (control.ariaDisabled = null), left);
}

/**
 * Like fill(), for a region that changes while a person uses it. The focus goes to the control that
 * takes the place of the one that had it. A button that is new or has moved takes no press for a
 * moment, since that would have been meant for what was there before.
 * @param {Element} element
 * @param {Child} children
 */
export function refill(element, children) {
  const listControls = () => [...element.querySelectorAll('a, button, summary, [tabindex]')];
  const focused = listControls().find((control) => control === document.activeElement);
  const name = focused && nameOf(focused);
  const before = locateButtons(element);
  fill(element, children);
  /** @type {HTMLElement | undefined} */ (listControls().find((control) => nameOf(control) === name))?.focus();
  if (!element.isConnected) return;
  for (const [key, { control, top }] of locateButtons(element)) {
    const earlier = before.get(key);
    const stayed = earlier && Math.abs(earlier.top - top) < STILL_PIXELS;
    holdUntilSettled(control, stayed ? arrivals.get(earlier.control) ?? -Infinity : performance.now());
  }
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
