// A figure over time.
import { draw, make } from './dom.js';

const WIDTH = 300;
const HEIGHT = 80;

/**
 * @param {string} title
 * @param {{time: number, value: number}[]} points Oldest first, and at least one.
 * @param {(value: number) => string} format
 */
export function chart(title, points, format) {
  const first = points[0];
  const last = points[points.length - 1];
  const peak = Math.max(...points.map(({ value }) => value));
  const heightOf = (/** @type {number} */ value) => HEIGHT - 1 - (value / (peak || 1)) * (HEIGHT - 8);
  const line = points.length === 1
    ? `0,${heightOf(first.value)} ${WIDTH},${heightOf(first.value)}`
    : points.map(({ time, value }) => `${((time - first.time) / (last.time - first.time)) * WIDTH},${heightOf(value)}`).join(' ');
  const clock = (/** @type {number} */ time) => new Date(time).toLocaleTimeString(undefined, { timeStyle: 'short' });
  return make('figure', { class: 'chart' },
    make('figcaption', {}, make('span', { class: 'quiet' }, title), make('strong', {}, format(last.value))),
    draw('svg', { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: 'none', role: 'img', 'aria-label': `${title}: at most ${format(peak)}` },
      draw('polygon', { points: `0,${HEIGHT} ${line} ${WIDTH},${HEIGHT}` }),
      draw('polyline', { points: line })),
    make('small', {}, make('span', {}, clock(first.time)), make('span', {}, `Peak ${format(peak)}`), make('span', {}, clock(last.time))));
}
