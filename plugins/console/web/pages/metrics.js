// A project's load over time, and what it uses of its limits.
import { call } from '../api.js';
import { chart } from '../chart.js';
import { make } from '../dom.js';
import { formatBytes, formatCount } from '../format.js';
import { card, caution, figures, follow, heading, progress } from '../widgets.js';

const formatPercent = (/** @type {number} */ percent) => `${formatCount(percent)}%`;

const CHARTS = [
  { title: 'Commits a second', key: 'commits', format: formatCount, isCounter: true },
  { title: 'Rows read a second', key: 'rows_read', format: formatCount, isCounter: true },
  { title: 'Rows written a second', key: 'rows_written', format: formatCount, isCounter: true },
  { title: 'Connections', key: 'connections', format: formatCount },
  { title: 'CPU, of one core', key: 'cpu_percent', format: formatPercent },
  { title: 'Memory', key: 'memory_bytes', format: formatBytes },
  { title: 'Cache hits', key: 'cache_hit_ratio', format: (/** @type {number} */ ratio) => formatPercent(ratio * 100) },
  { title: 'Size', key: 'database_bytes', format: formatBytes },
];

/** @param {Json[]} samples Oldest first. */
function showCharts(samples) {
  return make('div', { class: 'charts' }, CHARTS.map(({ title, key, format, isCounter }) => {
    const readings = samples.filter((sample) => typeof sample[key] === 'number').map((sample) => ({ time: Date.parse(sample.sampled_at), value: sample[key] }));
    // A counter that falls has been reset, which is no negative rate.
    const points = !isCounter ? readings : readings.slice(1)
      .map(({ time, value }, before) => ({ time, value: ((value - readings[before].value) * 1000) / (time - readings[before].time) }))
      .filter(({ value }) => value >= 0 && Number.isFinite(value));
    const excuse = samples.at(-1)?.unmeasured?.[key] ?? 'Waiting for a second sample.';
    return card(null, points.length ? chart(title, points, format) : [make('span', { class: 'quiet' }, title), make('small', {}, excuse)]);
  }));
}

/** @param {Json} capacity */
function showCapacity(capacity) {
  /** @returns {[string, Child]} */
  const show = (/** @type {string} */ title, /** @type {Json} */ { used, limit }, /** @type {(value: number) => string} */ format) =>
    [title, [used === null ? 'Not known' : format(used), make('small', {}, limit === null ? 'No limit' : `of ${format(limit)}`), limit !== null && progress(title, used, limit)]];
  return [
    figures([show('Storage', capacity.storage, formatBytes), show('Search points', capacity.context, formatCount), show('Graph units', capacity.graph, formatCount)]),
    capacity.recommended_actions.map((/** @type {Problem} */ { message }) => caution(message)),
  ];
}

/** @type {Page} */
export default {
  name: 'metrics',
  title: 'Metrics',
  group: 'Project',
  needs: 'get_project_metrics',
  async show(visit) {
    const values = { project_id: visit.project.id };
    async function load() {
      const [{ samples }, { metrics }] = await Promise.all([call('get_project_metrics_history', { ...values, limit: 100 }), call('get_project_metrics', values)]);
      return [...samples, metrics].sort((one, other) => Date.parse(one.sampled_at) - Date.parse(other.sampled_at));
    }
    const [capacity, charts] = await Promise.all([follow(visit, 60, () => call('get_project_capacity', values), showCapacity), follow(visit, 10, load, showCharts)]);
    return [heading('Metrics', 'The latest samples, and the load right now.'), capacity.element, charts.element];
  },
};
