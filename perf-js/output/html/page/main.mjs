// Connects the controls to the views.
import { data, functions, nodes } from './data.mjs';
import { byId, element, find } from './dom.mjs';
import { amountText, percentText, plural } from './figures.mjs';
import { FlameGraph } from './flame.mjs';
import { rootBox } from './graph.mjs';
import { showAnnotation } from './listing.mjs';
import { showFindings, showOverview } from './overview.mjs';
import { tierLabel } from './palette.mjs';
import { Slice } from './selection.mjs';
import { FunctionTable } from './table.mjs';
import { rangeText, Timeline } from './timeline.mjs';

/** @typedef {import('./data.mjs').Func} Func */

const threadChoice = find('#thread', HTMLSelectElement);
const bottomUp = find('#bottom-up', HTMLInputElement);
const hideNative = find('#hide-native', HTMLInputElement);
const search = find('#search', HTMLInputElement);
const prefersDark = matchMedia('(prefers-color-scheme: dark)');

// Most stacks start with a screenful of the runtime's own C++.
hideNative.checked = functions.some((func) => func.kind === 'js');

let slice = new Slice(data.threads, null);

const timeline = new Timeline(changeSlice);
const flame = new FlameGraph(currentGraph(), chooseFunction);
const functionTable = new FunctionTable(slice, chooseFunction);

function chosenThreads() {
  return threadChoice.value ? [data.threads[Number(threadChoice.value)]] : data.threads;
}

function currentGraph() {
  return rootBox(slice, { isBottomUp: bottomUp.checked, hidesNative: hideNative.checked });
}

/** @param {Func} func */
function chooseFunction(func) {
  functionTable.mark(func);
  showAnnotation(func);
}

/** The share of the samples with a match on the stack, each counted once. @param {Set<Func>} matches */
function matchedShare(matches) {
  const isCovered = new Uint8Array(nodes.length);
  let weight = 0;

  for (const { id, parent, func } of nodes) {
    isCovered[id] = Number(matches.has(func) || (parent !== null && isCovered[parent.id] === 1));
    if (isCovered[id]) weight += slice.selfByNode[id].weight;
  }

  // What was folded may hold more of them.
  for (const row of slice.rows) {
    if (matches.has(row.func)) weight = Math.max(weight, row.total.weight);
  }
  return (slice.isFolded && matches.size ? '≥' : '') + percentText(weight, slice.all.weight);
}

function applySearch() {
  const words = search.value.trim().toLowerCase();
  const matches = new Set(
    slice.rows
      .map((row) => row.func)
      .filter((func) => !hideNative.checked || func.kind !== 'native')
      .filter((func) => `${func.name} ${func.place}`.toLowerCase().includes(words)),
  );

  flame.highlight(words ? matches : null);
  functionTable.show(slice, (func) => matches.has(func));
  byId('matches').textContent =
    words && `${plural(matches.size, 'function')}, ${matchedShare(matches)} of the samples`;
}

/** A tier that only callers ran in has no share, but its colour still needs a name. */
function legendItems() {
  const isDrawn = slice.tiers.map((weight) => weight > 0);

  for (const { id, tier } of nodes) {
    if (tier >= 0 && slice.totalByNode[id].samples) isDrawn[tier] = true;
  }
  return slice.tiers
    .map((weight, tier) =>
      element('li', '', tierLabel(tier, percentText(weight, slice.all.weight))),
    )
    .filter((_, tier) => isDrawn[tier]);
}

function showSlice() {
  const when = timeline.range ? `${rangeText(timeline.range)}: ` : '';

  byId('selection').textContent = when + amountText(slice.all);
  byId('legend').replaceChildren(...legendItems());
  byId('folded').hidden = !slice.isFolded;
  flame.show(currentGraph());
  applySearch();
}

function changeSlice() {
  slice = new Slice(chosenThreads(), timeline.range);
  showSlice();
}

function changeGraph() {
  flame.show(currentGraph(), false);
  applySearch();
}

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? 'dark' : 'light';
  byId('theme').textContent = isDark ? 'Light theme' : 'Dark theme';
  timeline.draw();
  flame.draw();
}

threadChoice.addEventListener('change', () => {
  timeline.show(chosenThreads());
  changeSlice();
});
bottomUp.addEventListener('change', changeGraph);
hideNative.addEventListener('change', changeGraph);
search.addEventListener('input', applySearch);
prefersDark.addEventListener('change', () => setTheme(prefersDark.matches));
byId('theme').addEventListener('click', () =>
  setTheme(document.documentElement.dataset.theme !== 'dark'),
);
document.addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.target === search) return;
  event.preventDefault();
  search.focus();
});

setTheme(prefersDark.matches);
showOverview();
showFindings((func) => {
  chooseFunction(func);
  byId('annotation').scrollIntoView({ block: 'nearest' });
});
timeline.show(data.threads);
showSlice();

if (data.annotations.length) chooseFunction(functions[data.annotations[0].function]);
else byId('annotation').append(element('p', 'note', 'No JavaScript was sampled.'));
