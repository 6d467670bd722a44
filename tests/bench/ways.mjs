// The ways of profiling a program that the benchmarks compare, each as a command line.
import { fileURLToPath } from 'node:url';

import { node, perfJs, removeFiles, scratch } from './measure.mjs';

export const program = (name) => fileURLToPath(new URL(`programs/${name}`, import.meta.url));

/** Every way starts through env, as the agent's does. */
export const ownWays = (argv) => ({
  plain: ['env', ...argv],
  LD_PRELOAD: scratch.withAgent(argv),
  'perf-js record': ['env', perfJs, 'record', '-q', '--', ...argv],
});

export function nodeWays(args) {
  const { plain, LD_PRELOAD, ...recorded } = ownWays([node, ...args]);

  return {
    plain,
    LD_PRELOAD,
    '--perf-prof': ['env', node, '--perf-prof', '--interpreted-frames-native-stack', ...args],
    ...recorded,
    '--cpu-prof': ['env', node, '--cpu-prof', ...args],
  };
}

export const heading = (ways) => ['Program', ...Object.keys(ways)];

export const removeOutput = () => removeFiles(/^(logs|perf\.data|jit-|isolate-|CPU\.|bundled)/);
