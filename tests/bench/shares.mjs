// The time spent in each profiler's own code. Unlike the time of a whole run, it hardly varies.
import { node, paired, perfJs, printTable, rounds, run } from './measure.mjs';
import { heading, nodeWays, program, removeOutput } from './ways.mjs';

const RECORDER_THREAD = /^(perf-js|read-ahead|collector|kallsyms|reader|stacks)\b/;
const PROFILING_FRAME = new RegExp(
  [
    'libperfjs',
    // What V8 does for any listener.
    'Logger|LogFunctionCompilation|LogCode|RecordFunctionCompilation|InterpreterTrampolineCopy',
    'CreateInterpreterDataFor|InitLineEnds|CollectSourcePositions|MigrationObserver|OnMoveEvent',
    // libc has no frame pointers, so a chain does not show who formats and writes a log.
    'libc_write|_IO_|vfprintf',
    // Its sampler, and Node's writing of the profile.
    'CpuProfil|ProfilerListener|EventsProcessor|sampler::|node::profiler|sigreturn|do_signal',
  ].join('|'),
);

const DEFAULT_HZ = 999;
const RAISED_HZ = 20_000;
const RUNS = 5;

/** The samples in or under profiling code, the kernel's included, per hundred of the others. */
function profilingShare(argv, frequency) {
  const fields = ['-F', 'comm,ip,sym,dso', '--no-inline'];

  run(['perf', 'record', '-N', '-g', '-F', String(frequency), '-o', 'outer.data', '--', ...argv]);
  const samples = run(['perf', 'script', '-i', 'outer.data', ...fields]).stdout.split('\n\n');
  const own = samples.filter((text) => RECORDER_THREAD.test(text) || PROFILING_FRAME.test(text));

  removeOutput();
  return { share: (100 * own.length) / (samples.length - own.length) };
}

function row(title, passes, frequency) {
  const ways = nodeWays([program('compiler.js'), String(passes)]);
  const { plain, ...profiled } = rounds(ways, RUNS, removeOutput, (argv) => profilingShare(argv, frequency));
  const more = (result, alone) => result.share - alone.share;

  return [title, ...Object.values(profiled).map((results) => paired(results, plain, more, '%'))];
}

/** No sampler can see another's interrupts, so their cost is read off at a raised rate. */
function interruptShare() {
  const timed = (frequency) => [
    ...[perfJs, 'record', '-q', '-F', String(frequency), '--'],
    ...['time', '-f', '%U %S', '-o', 'inner', node, program('compiler.js'), '1'],
  ];
  const programTime = (argv) => {
    run(argv);
    const [user, system] = run(['cat', 'inner']).stdout.split(' ').map(Number);
    return { seconds: user + system };
  };
  const { usual, raised } = rounds(
    { usual: timed(DEFAULT_HZ), raised: timed(RAISED_HZ) },
    2 * RUNS,
    removeOutput,
    programTime,
  );

  // A sample takes this part of its period from the program.
  const atUsualRate = (fast, slow) =>
    (100 * (1 - slow.seconds / fast.seconds) * DEFAULT_HZ) / (RAISED_HZ - DEFAULT_HZ);

  return paired(raised, usual, atUsualRate, '%');
}

export function shares() {
  const [title, , ...ways] = heading(nodeWays([]));

  printTable(
    'Time in profiling code',
    [title, ...ways],
    [row('TypeScript compiler, one pass', 1, 5000), row('The same, twenty passes', 20, 1000)],
  );
  console.log(`\nThe kernel's interrupts for perf-js record add ${interruptShare()}.`);
}
