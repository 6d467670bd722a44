// Numbers as text.
import { data } from './data.mjs';

const countFormat = new Intl.NumberFormat('en-US');

/** @param {number} count */
export function countText(count) {
  return countFormat.format(count);
}

/** @param {number} count @param {string} noun */
export function plural(count, noun) {
  return `${countText(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {number} part @param {number} whole */
export function percentText(part, whole) {
  return `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;
}

/** @param {number} ms */
export function timeText(ms) {
  return ms < 1000 ? `${Number(ms.toPrecision(3))} ms` : `${Number((ms / 1000).toFixed(2))} s`;
}

/** @param {import('./data.mjs').Amount} amount */
export function amountText({ samples, weight }) {
  return plural(samples, 'sample') + (data.weightIsTime ? `, ${timeText(weight / 1e6)}` : '');
}
