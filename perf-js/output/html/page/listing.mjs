// One function's annotated source, bytecode and history.
import { data, functions } from './data.mjs';
import { byId, element } from './dom.mjs';
import { countText, plural, timeText } from './figures.mjs';
import { tierBar, tierLabel } from './palette.mjs';

/**
 * @typedef {import('./data.mjs').CodeRow} CodeRow
 * @typedef {import('./data.mjs').Annotation} Annotation
 */

const HOT_SHARE = 0.1;

/** @param {CodeRow} row */
function selfOf(row) {
  return Object.values(row.self ?? {}).reduce((sum, samples) => sum + samples, 0);
}

/** @param {string} title @param {string[]} headings @param {HTMLElement[]} lines */
function codeTable(title, headings, lines) {
  const cells = ['Self', '', 'Total', ...headings].map((text) => element('th', 'number', text));
  const head = element('thead', '', element('tr', '', ...cells, element('th', '')));
  const table = element('table', title.toLowerCase(), head, element('tbody', ''));

  for (const line of lines) table.lastChild?.appendChild(line);
  return [element('h3', '', title), table];
}

/** @param {CodeRow} row @param {number} whole @param {string[]} labels @param {(Node | string)[]} code */
function codeLine(row, whole, labels, ...code) {
  const self = selfOf(row);
  const byTier = data.tiers.map((name) => row.self?.[name] ?? 0);

  return element(
    'tr',
    self && self >= whole * HOT_SHARE ? 'hot' : '',
    element('td', 'number', self ? countText(self) : ''),
    element('td', '', self ? tierBar(byTier, whole) : ''),
    element('td', 'number muted', row.total ? countText(row.total) : ''),
    ...labels.map((label) => element('td', 'number muted', label)),
    element('td', 'code', ...code),
  );
}

/** @param {number} count @param {string} noun @param {string[]} labels */
function gapLines(count, noun, labels) {
  const text = element('span', 'muted', `⋯ ${plural(count, noun)} without samples`);
  return count > 0 ? [codeLine({}, 0, labels, text)] : [];
}

/** @param {Annotation} annotation @param {number} whole */
function sourcePart({ lines }, whole) {
  const hasText = lines.some((row) => typeof row.text === 'string');
  const why = data.hasSource ? 'is not in the recording' : 'was left out with --no-source';
  const shown = lines.flatMap((row, index) => {
    const gap = hasText ? (row.line ?? 0) - (lines[index - 1]?.line ?? Infinity) - 1 : 0;
    const label = [row.line, row.column].filter(Boolean).join(':');
    const text = row.elsewhere ? element('span', 'muted', `(${row.elsewhere})`) : (row.text ?? '');

    return [...gapLines(gap, 'line', ['']), codeLine(row, whole, [label], text)];
  });

  return [
    ...codeTable('Source', ['Line'], shown),
    hasText ? '' : element('p', 'note', `The source text ${why}.`),
  ];
}

/** @param {Annotation} annotation @param {number} whole */
function bytecodePart({ bytecodes, skippedAtEnd }, whole) {
  if (bytecodes.every((row) => row.offset === undefined)) return [];

  let rangeEnd = -1;
  const shown = bytecodes.flatMap((row) => {
    const { offset = Infinity, endOffset, helpers = [] } = row;
    const offsets = [row.offset, endOffset].filter((value) => value !== undefined).join('..');
    const bracket = offset < rangeEnd ? '│' : offset === rangeEnd ? '└' : ' ';
    const text = endOffset === undefined ? `${bracket} ${row.text}` : '┌ (in this range)';
    const called = helpers.map(([id, samples]) => `  ${countText(samples)} ${functions[id].name}`);

    rangeEnd = Math.max(rangeEnd, endOffset ?? -1);
    return [
      ...gapLines(row.skipped ?? 0, 'bytecode', ['', '']),
      codeLine(
        row,
        whole,
        [`${row.line ?? ''}`, offsets],
        text,
        element('span', 'muted', ...called),
      ),
    ];
  });

  shown.push(...gapLines(skippedAtEnd, 'bytecode', ['', '']));
  return codeTable('Bytecode', ['Line', 'Offset'], shown);
}

/** @param {Annotation} annotation */
function historyPart({ history, milestoneCount }) {
  if (!history.length) return [];

  const unlisted = milestoneCount - history.length;
  const lines = history.map(({ ms, tier, bytes, reason, line }) => {
    const event =
      bytes === undefined
        ? `deoptimised${line ? ` at line ${line}` : ''}: ${reason}`
        : `compiled, ${plural(bytes, 'byte')}`;

    return element(
      'tr',
      '',
      element('td', 'number muted', ms < 0 ? 'earlier' : timeText(ms)),
      element('td', '', tierLabel(data.tiers.indexOf(tier))),
      element('td', 'code', event),
    );
  });

  return [
    element('h3', '', 'History'),
    element('table', 'history', ...lines),
    unlisted ? element('p', 'note', `And ${countText(unlisted)} more.`) : '',
  ];
}

/** @param {import('./data.mjs').Func} func */
function annotationParts(func) {
  const annotation = data.annotations.find((candidate) => candidate.function === func.id);

  if (func.kind !== 'js') return [element('p', 'note', 'Only JavaScript is annotated.')];
  if (!annotation)
    return [element('p', 'note', 'Only the hottest functions are here; perf-js annotate has all.')];

  const whole = annotation.lines.reduce((sum, row) => sum + selfOf(row), 0);

  return [
    ...sourcePart(annotation, whole),
    ...bytecodePart(annotation, whole),
    ...historyPart(annotation),
  ];
}

/** @param {import('./data.mjs').Func} func */
export function showAnnotation(func) {
  const body = element('div', 'scroller', ...annotationParts(func));
  const bar = element(
    'div',
    'bar',
    element('h2', '', func.name),
    element('span', 'muted place', element('bdi', '', func.place)),
    element('span', 'muted end', 'Whole recording'),
  );

  body.tabIndex = 0;
  byId('annotation').replaceChildren(bar, body);
}
