// The CPU time that profiling adds to a program from start to end, beside the engines' own options.
import { createRequire } from 'node:module';

import { workload } from '../e2e/lib/harness.mjs';
import { RUNS, isInstalled, median, paired, printTable, rounds } from './measure.mjs';
import { heading, nodeWays, ownWays, program, removeOutput } from './ways.mjs';

const { resolve } = createRequire(import.meta.url);

const percentMore = (profiled, plain) => 100 * (profiled.cpu / plain.cpu - 1);
const millisecondsMore = (profiled, plain) => profiled.cpu - plain.cpu;

function row(title, ways, runs, compare = percentMore, unit = '%') {
  const { plain, ...profiled } = rounds(ways, Math.ceil(runs), removeOutput);

  return [
    ...[title, `${median(plain, 'cpu').toFixed(0)} ms`],
    ...Object.values(profiled).map((results) => paired(results, plain, compare, unit)),
  ];
}

export function overhead() {
  printTable('CPU time added', heading(nodeWays([])), [
    row('Start-up', nodeWays(['-e', '0']), 3 * RUNS, millisecondsMore, ' ms'),
    row('TypeScript compiler', nodeWays([program('compiler.js'), '1']), RUNS),
    row('webpack', nodeWays([program('bundler.js')]), RUNS / 3),
    row('Allocation loop', nodeWays([program('allocator.js')]), RUNS / 2),
  ]);
}

export function engines() {
  const sources = ['typescript', 'lodash/lodash.js'].map((name) => resolve(name));
  const runtimes = {
    deno: ['deno', 'run', '-A', '--unstable-detect-cjs', workload('typescript.js')],
    bun: ['bun', workload('typescript.js')],
    jsc: ['jsc', workload('jsc/typescript.js'), '--', ...sources],
  };
  const rows = Object.entries(runtimes)
    .filter(([name]) => isInstalled(name))
    .map(([name, argv]) => row(name, ownWays(argv), RUNS / 2));

  printTable('CPU time added to the TypeScript compiler', heading(ownWays([])), rows);
}
