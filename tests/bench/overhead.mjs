// The CPU time that profiling adds to a program, beside the engines' own options.
import { createRequire } from 'node:module';

import { workload } from '../e2e/lib/harness.mjs';
import {
  RUNS,
  isInstalled,
  median,
  node,
  paired,
  perfJs,
  printTable,
  removeFiles,
  rounds,
  scratch,
} from './measure.mjs';

const { resolve } = createRequire(import.meta.url);

const LITTER = /^(logs|perf\.data|jit-|isolate-|CPU\.)/;

const percentMore = (profiled, plain) => 100 * (profiled.cpu / plain.cpu - 1);
const millisecondsMore = (profiled, plain) => profiled.cpu - plain.cpu;

// Every way starts through env, as the agent's does.
const ways = (argv) => ({
  plain: ['env', ...argv],
  LD_PRELOAD: scratch.withAgent(argv),
  'perf-js record': ['env', perfJs, 'record', '-q', '--', ...argv],
});

function nodeWays(args) {
  return {
    ...ways([node, ...args]),
    '--perf-prof': ['env', node, '--perf-prof', '--interpreted-frames-native-stack', ...args],
    '--cpu-prof': ['env', node, '--cpu-prof', ...args],
  };
}

function row(title, commands, runs, compare, unit) {
  const { plain, ...profiled } = rounds(commands, runs, () => removeFiles(LITTER));

  return [
    ...[title, `${median(plain, 'cpu').toFixed(0)} ms`],
    ...Object.values(profiled).map((results) => paired(results, plain, compare, unit)),
  ];
}

const heading = (commands) => ['Program', ...Object.keys(commands)];

export function overhead() {
  const compiler = nodeWays([workload('typescript.js')]);
  const collector = `const kept = Array(1e4).fill({});
    for (let i = 0; i < 3e7; i++) kept[i % kept.length] = { i };`;

  printTable('CPU time added', heading(compiler), [
    row('Start-up', nodeWays(['-e', '0']), 3 * RUNS, millisecondsMore, ' ms'),
    row('TypeScript compiler', compiler, RUNS, percentMore, '%'),
    row('Allocation loop', nodeWays(['-e', collector]), RUNS, percentMore, '%'),
  ]);
}

export function engines() {
  const runtimes = {
    deno: ['deno', 'run', '-A', '--unstable-detect-cjs', workload('typescript.js')],
    bun: ['bun', workload('typescript.js')],
    jsc: ['jsc', workload('jsc/typescript.js'), '--', ...['typescript', 'lodash/lodash.js'].map((name) => resolve(name))],
  };
  const rows = Object.entries(runtimes)
    .filter(([name]) => isInstalled(name))
    .map(([name, argv]) => row(name, ways(argv), Math.ceil(RUNS / 3), percentMore, '%'));

  printTable('CPU time added to the TypeScript compiler', heading(ways([])), rows);
}
