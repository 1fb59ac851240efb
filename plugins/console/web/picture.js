// A drawing of records and their links, which grows where the person points.
import { draw, fill, make, refill } from './dom.js';
import { formatValue } from './format.js';
import { complaint, datum } from './widgets.js';

const SPACING = 110;
const ROUNDS = 200;
const COLOURS = 6;

/** @typedef {{name: RowName, properties: Json, x: number, y: number, cursor?: string, isWhole?: boolean}} Dot */

/** @param {RowName} name */
const keyOf = ({ schema, table, id }) => JSON.stringify([schema, table, id]);

/** @param {Dot} dot */
function labelOf({ name, properties }) {
  const text = Object.values(properties).find((value) => typeof value === 'string' && /^\p{L}/u.test(value)) ?? name.id;
  const characters = [...formatValue(text)];
  return characters.length > 18 ? `${characters.slice(0, 17).join('')}…` : characters.join('');
}

/**
 * Dots push each other away and links pull, with ever smaller steps.
 * @param {Dot[]} dots
 * @param {{from: Dot, to: Dot}[]} links
 */
function settle(dots, links) {
  for (let round = ROUNDS; round > 0; round--) {
    const move = (/** @type {Dot} */ one, /** @type {Dot} */ other, /** @type {(distance: number) => number} */ force) => {
      const distance = Math.hypot(one.x - other.x, one.y - other.y) || 1;
      const step = (Math.max(-8, Math.min(8, force(distance))) * round) / ROUNDS / distance;
      const [x, y] = [(one.x - other.x) * step, (one.y - other.y) * step];
      [one.x, one.y, other.x, other.y] = [one.x + x, one.y + y, other.x - x, other.y - y];
    };
    dots.forEach((one, place) => dots.slice(0, place).forEach((other) => move(one, other, (distance) => (SPACING / distance) ** 2)));
    for (const { from, to } of links) move(from, to, (distance) => (SPACING - distance) / 12);
  }
}

export class Picture {
  /** @type {Map<string, Dot>} */
  #dots = new Map();
  /** @type {Map<string, {from: Dot, to: Dot, label: string}>} */
  #links = new Map();
  #canvas = make('div', { class: 'card picture' });
  #details = make('section', { class: 'card', 'aria-label': 'The chosen record', 'aria-live': 'polite' });
  #look;
  element = make('div', { class: 'beside' }, this.#canvas, this.#details);

  /** @param {(start: RowName, cursor?: string) => Promise<Json>} look Gives a page of a record's neighbours. */
  constructor(look) {
    this.#look = look;
  }

  /** @param {RowName} name */
  async begin(name) {
    const dot = { name, properties: {}, x: 0, y: 0 };
    this.#dots.set(keyOf(name), dot);
    await this.#expand(dot);
    // A walk describes only what it reaches, so a neighbour is asked about the start.
    const neighbour = [...this.#dots.values()][1];
    const around = neighbour ? (await this.#look(neighbour.name)).results : [];
    dot.properties = around.find((/** @type {Json} */ { node }) => keyOf(node) === keyOf(name))?.properties ?? {};
    this.#paint(dot);
  }

  /** @param {Dot} dot */
  async #expand(dot) {
    if (!dot.isWhole) {
      const page = await this.#look(dot.name, dot.cursor);
      Object.assign(dot, { cursor: page.next_cursor, isWhole: !page.has_more });
      for (const result of page.results) this.#add(dot, result);
      settle([...this.#dots.values()], [...this.#links.values()]);
    }
    this.#paint(dot);
  }

  /**
   * @param {Dot} from
   * @param {Json} result
   */
  #add(from, { node, properties, edge_path: edges }) {
    // The golden angle, so that no two start in one place.
    const angle = this.#dots.size * 2.39996;
    const to = this.#dots.get(keyOf(node)) ?? { name: node, properties, x: from.x + Math.cos(angle) * SPACING, y: from.y + Math.sin(angle) * SPACING };
    to.properties = properties;
    this.#dots.set(keyOf(node), to);
    this.#links.set([keyOf(from.name), keyOf(node)].sort().join(), { from, to, label: edges[0] });
  }

  /**
   * @param {Dot} dot
   * @param {string} kind
   */
  #drawDot(dot, kind) {
    const choose = () => this.#expand(dot).catch((error) => fill(this.#details, complaint(error)));
    const keydown = (/** @type {KeyboardEvent} */ event) => {
      if (event.key !== 'Enter' && event.key !== ' ') return;
      event.preventDefault();
      choose();
    };
    return draw('g', {
      class: `dot ${kind}`, transform: `translate(${dot.x} ${dot.y})`, 'data-key': keyOf(dot.name), tabindex: 0, role: 'button',
      'aria-label': `${dot.name.table} ${dot.name.id}`, 'aria-expanded': String(Boolean(dot.isWhole)), click: choose, keydown,
    }, draw('circle', { r: 15 }), draw('text', { y: 31 }, labelOf(dot)));
  }

  /** @param {Dot} chosen */
  #paint(chosen) {
    const dots = [...this.#dots.values()];
    const tables = [...new Set(dots.map(({ name }) => name.table))];
    const colourOf = (/** @type {string} */ table) => `colour-${tables.indexOf(table) % COLOURS}`;
    /** @param {'x' | 'y'} axis */
    function measure(axis, least = 0) {
      const [low, high] = [Math.min(...dots.map((dot) => dot[axis])), Math.max(...dots.map((dot) => dot[axis]))];
      const length = Math.max(high - low + SPACING * 1.2, least);
      return [(low + high - length) / 2, length];
    }
    const [[left, width], [top, height]] = [measure('x', 640), measure('y', 440)];
    refill(this.#canvas, [
      draw('svg', { viewBox: `${left} ${top} ${width} ${height}`, role: 'group', 'aria-label': 'Records and their links' },
        [...this.#links.values()].map(({ from, to, label }) => draw('line', { x1: from.x, y1: from.y, x2: to.x, y2: to.y }, draw('title', {}, label))),
        dots.map((dot) => this.#drawDot(dot, `${colourOf(dot.name.table)} ${dot === chosen ? 'chosen' : ''}`))),
      make('ul', { class: 'legend' }, tables.map((table) => make('li', { class: colourOf(table) }, table))),
    ]);
    fill(this.#details, make('h2', {}, `${chosen.name.table} ${chosen.name.id}`),
      make('dl', { class: 'properties' }, Object.entries(chosen.properties).map(([name, value]) => [make('dt', {}, name), make('dd', {}, datum(value))])),
      make('p', { class: 'quiet' }, chosen.isWhole ? 'All its neighbours are shown.' : 'It has more neighbours: choose it again.'));
  }
}
