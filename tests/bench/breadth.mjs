// Each subcommand, input form and API call once, to find what is slow.
import { createRequire } from 'node:module';

import { buildSync } from 'esbuild';

import { packagePath, workload } from '../e2e/lib/harness.mjs';
import { cost, node, perfJs, printTable, removeFiles, run, scratch } from './measure.mjs';

const COMPILER = [node, workload('typescript-for.js'), '3'];

const underPerf = (options) => () =>
  run(['perf', 'record', '-N', '--user-callchains', ...options, '--', ...scratch.withAgent(COMPILER)]);
const underRecord = (argv, frequency = 999) => () =>
  run([perfJs, 'record', '-q', '-F', String(frequency), '--', ...argv]);
const manyFunctions = (count) => [node, '--always-sparkplug', workload('many-functions.js'), String(count)];

/** Two copies of the TypeScript compiler make 20 MB, with a source map of 30 MB. */
function recordLargeBundle() {
  const { resolve } = createRequire(import.meta.url);
  const compilers = [resolve('typescript'), scratch.copy(resolve('typescript'))];
  const contents = `const text = require('fs').readFileSync(${JSON.stringify(resolve('lodash/lodash.js'))}, 'utf8');
    ${compilers.map((path) => `require(${JSON.stringify(path)}).transpile(text);`).join('')}`;

  buildSync({
    stdin: { contents, resolveDir: scratch.path },
    outfile: scratch.file('bundle.js'),
    bundle: true,
    platform: 'node',
    sourcemap: true,
  });
  underRecord([node, 'bundle.js'])();
}

const RECORDINGS = {
  'perf-js record': underRecord(COMPILER),
  'the same at ten times the rate': underRecord(COMPILER, 9990),
  'perf record -g -z': underPerf(['-g', '-z']),
  'perf record --call-graph dwarf': underPerf(['-F', '999', '--call-graph', 'dwarf,65528']),
  'a 20 MB bundle with its map': recordLargeBundle,
  '20,000 functions': underRecord(manyFunctions(20_000)),
  '200,000 functions': underRecord(manyFunctions(200_000)),
  '100 short processes': underRecord(['sh', '-c', 'for i in $(seq 100); do "$1" -e 0; done', 'sh', node]),
};

const COMMANDS = {
  report: [perfJs, 'report'],
  'report -i -': ['sh', '-c', 'cat perf.data | "$1" report -i - --jit-dir perf.data.jit', 'sh', perfJs],
  annotate: [perfJs, 'annotate'],
  script: [perfJs, 'script'],
  diff: [perfJs, 'diff', 'perf.data', 'perf.data'],
};

export function breadth() {
  const rows = Object.entries(RECORDINGS).map(([title, record]) => {
    removeFiles(/^(logs|perf\.data)/);
    record();

    const { samples } = JSON.parse(run([perfJs, 'report', '--format=json']).stdout);
    const costs = Object.values(COMMANDS).map(cost);

    return [title, samples, ...costs.map((c) => `${c.wall.toFixed(0)} ms, ${c.megabytes.toFixed(0)} MB`)];
  });

  printTable('Commands by recording', ['Recording', 'Samples', ...Object.keys(COMMANDS)], rows);
}

export function api() {
  const source = `const start = performance.now();
    const { profile, PerfMeasurement } = require(${JSON.stringify(packagePath)});
    const loaded = performance.now() - start;
    const each = (count, work) => {
      const before = performance.now();
      for (let i = 0; i < count; i++) work();
      return (performance.now() - before) / count;
    };
    const m = new PerfMeasurement(PerfMeasurement.ALL);
    const pair = each(1e5, () => { m.start(); m.stop(); });
    console.log(JSON.stringify([loaded, pair, each(10, () => profile(() => each(1e6, Math.random)))]));`;
  const [loaded, pair, call] = JSON.parse(run([node, '-e', source]).stdout);

  printTable(
    'API',
    ['Call', 'Time'],
    [
      ['Loading the package', `${loaded.toFixed(1)} ms`],
      ['`start()` and `stop()`, with all events that this machine has', `${(1000 * pair).toFixed(2)} µs`],
      ['`profile()` of a short function', `${call.toFixed(0)} ms`],
    ],
  );
}
