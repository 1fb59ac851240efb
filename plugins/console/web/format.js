// Figures and names, as people read them.

/** @param {number | string} count */
export const formatCount = (count) => Number(count).toLocaleString(undefined, { maximumFractionDigits: 2 });

/**
 * @param {number} count
 * @param {string} noun
 */
export const countOf = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

/** @param {number} bytes */
export function formatBytes(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}

/** @param {string | number} time */
export const formatTime = (time) => new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

/** @param {string} text */
export const capitalize = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} code Such as catching_up. */
export const spell = (code) => capitalize(code.toLowerCase().replaceAll('_', ' '));

/** @param {{schema_name: string, table_name: string}} table */
export const nameTable = ({ schema_name: schema, table_name: name }) => (schema === 'public' ? name : `${schema}.${name}`);

/** @param {unknown} value */
export const formatValue = (value) => (typeof value === 'string' ? value : JSON.stringify(value));
