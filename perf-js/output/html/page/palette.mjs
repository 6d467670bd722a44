// The tiers' colours. Slow tiers are warm and fast ones blue, an axis that colour-blind readers
// keep, and neighbours differ in lightness too. All are light enough for dark text, in both themes.
import { data } from './data.mjs';
import { element } from './dom.mjs';
import { percentText } from './figures.mjs';

export const INK = '#11151a';
const OTHER_COLOR = '#dfe3e8';

/** Tiers share a colour if they do the same job in different engines. */
const TIERS_BY_COLOR = {
  '#ec7f3b': ['Ignition', 'LLInt', 'Interpreter'],
  '#f7dc55': ['Sparkplug', 'Baseline'],
  '#a5def7': ['Maglev', 'DFG'],
  '#4c9bea': ['TurboFan', 'FTL', 'Ion'],
  '#abb8ff': ['Wasm'],
  '#2bc685': ['Builtin'],
  '#c8b218': ['RegExp'],
  '#bd7953': ['JIT'],
  '#c0f3c0': ['Host'],
  '#b06db3': ['GC'],
  '#ffe0e4': ['Compiler'],
  '#bcb5bf': ['C/C++'],
  '#7d8486': ['Kernel'],
  '#cde48d': ['Unknown'],
};

const tierColors = data.tiers.map(
  (name) => Object.entries(TIERS_BY_COLOR).find(([, names]) => names.includes(name))?.[0],
);

/** @param {number} tier -1 for a frame that has none. */
export function tierColor(tier) {
  return tierColors[tier] ?? OTHER_COLOR;
}

/** The tier's colour and name, and then `more`. @param {number} tier @param {string} more */
export function tierLabel(tier, more = '') {
  const swatch = element('span', 'swatch');

  swatch.style.background = tierColor(tier);
  return element('span', '', swatch, `${data.tiers[tier]} `, element('span', 'muted', more));
}

/** A label with its share for each tier that has weight. @param {number[]} weights By tier. */
export function tierShares(weights) {
  const whole = weights.reduce((sum, weight) => sum + weight, 0);

  return weights.flatMap((weight, tier) =>
    weight ? [tierLabel(tier, percentText(weight, whole))] : [],
  );
}

/** A bar that is full at `whole`. @param {number[]} weights By tier. @param {number} whole */
export function tierBar(weights, whole) {
  const bar = element('div', 'split');

  bar.role = 'img';
  bar.title = tierShares(weights)
    .map((label) => label.textContent)
    .join(', ');

  weights.forEach((weight, tier) => {
    if (!weight) return;

    const part = bar.appendChild(element('span', ''));
    part.style.width = percentText(weight, whole);
    part.style.background = tierColor(tier);
  });
  return bar;
}
