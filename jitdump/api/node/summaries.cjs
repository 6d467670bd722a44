// A report in the words of Bun's profile(), so that code which parses those parses ours.
'use strict';

/** @typedef {import('./index').Report} Report */
/** @typedef {import('./index').CpuProfile} CpuProfile */

const TOP_FUNCTIONS = 12;
const TOP_BYTECODES = 40;
const TOP_STACKS = 40;
const ANONYMOUS = '(anonymous)';

/** @param {Report} report @param {number} intervalUs */
function heading(report, intervalUs) {
  const rate = (report.intervalUs ?? intervalUs).toFixed(6);

  return `Sampling rate: ${rate} microseconds. Total samples: ${report.samples}`;
}

/** A name must not break its row's line. @param {number} samples @param {string} name @param {string} rest */
function row(samples, name, rest) {
  const shown = name === ANONYMOUS ? '' : name.replace(/\p{Cc}|[\u2028\u2029]/gu, ' ');

  return `${String(samples).padStart(6)}    '${shown}#<nil>:${rest}'`;
}

/** @param {Report} report @param {number} intervalUs */
function functionsText(report, intervalUs) {
  const urls = [...new Set(report.functions.map(({ url }) => url))];
  const rows = report.functions
    .filter(({ self }) => self > 0)
    .slice(0, TOP_FUNCTIONS)
    .map(({ self, name, url }) => row(self, name, String(urls.indexOf(url) + 1)));

  return [
    heading(report, intervalUs),
    "Top functions as <numSamples  'functionName#hash:sourceID'>",
    ...rows,
    '',
  ].join('\n');
}

/** @param {Report} report @param {number} intervalUs */
function bytecodesText(report, intervalUs) {
  const tiers = Object.entries(report.tiers).map(([tier, samples]) => {
    const share = ((100 * samples) / report.samples).toFixed(6);

    return `${`${tier}:`.padEnd(20)} ${String(samples).padStart(6)}  (${share}%)`;
  });
  const rows = report.bytecodes.slice(0, TOP_BYTECODES).map((bytecode) => {
    const index = bytecode.offset === null ? '<nil>' : `bc#${bytecode.offset}`;

    return row(bytecode.samples, bytecode.function, `${bytecode.tier}:${index}`);
  });

  return [
    heading(report, intervalUs),
    '',
    'Tier breakdown:',
    '-'.repeat(35),
    ...tiers,
    '',
    "Hottest bytecodes as <numSamples   'functionName#hash:JITType:bytecodeIndex'>",
    ...rows,
    '',
  ].join('\n');
}

/** The stacks with the most samples, a frame on each line from the innermost. @param {CpuProfile} profile */
function stackTraces({ nodes }) {
  const parents = new Map(nodes.flatMap((node) => node.children.map((id) => [id, node])));

  return nodes
    .filter(({ hitCount, callFrame }) => hitCount > 0 && callFrame.scriptId !== '0')
    .sort((left, right) => right.hitCount - left.hitCount)
    .slice(0, TOP_STACKS)
    .map((leaf) => {
      const lines = [];

      for (let node = leaf, parent; (parent = parents.get(node.id)); node = parent) {
        const { functionName, url, lineNumber, columnNumber } = node.callFrame;
        const place = url ? ` (${url}:${lineNumber + 1}:${columnNumber + 1})` : '';

        lines.push(`${functionName || ANONYMOUS}${place}`);
      }
      return lines.join('\n');
    });
}

module.exports = { functionsText, bytecodesText, stackTraces };
