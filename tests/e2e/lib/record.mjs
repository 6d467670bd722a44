// Recording with `perf-js record`.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import readline from 'node:readline';

import { workload } from './paths.mjs';
import { Recording, whyNoPerf } from './perf.mjs';
import { assertAtLeast, assertAtMost, assertEnough, sum } from './reports.mjs';
import { Scratch } from './scratch.mjs';

/** The ways to record that must be equally accurate. The timer's coarser rate needs longer runs. */
export const WAYS = [
  { title: 'by default', sampler: 'kernel', options: [], stretch: 1 },
  { title: 'as an ordinary user', sampler: 'kernel', options: [], stretch: 1, ordinaryUser: true },
  { title: 'with the timer sampler', sampler: 'timer', options: ['--sampler=timer'], stretch: 2 },
];

/** Why `node` cannot be recorded in that way here, or false: a value for a test's `skip` option. */
export function whyCannotRecord(node, { sampler = 'kernel', ordinaryUser = false } = {}) {
  const scratch = new Scratch({ ordinaryUser });

  if (scratch.run(['env', node.path, '--version']).status !== 0)
    return `this user cannot run ${node.path}`;
  return sampler === 'kernel' && whyNoPerf(scratch);
}

/** The command line of `perf-js record OPTIONS -- ARGV`. */
export function recordCommand(scratch, options, argv) {
  return [scratch.command, 'record', ...options, '--', ...argv];
}

/** Runs `argv` under `perf-js record OPTIONS`, which must succeed. */
export function ownRecord(argv, { options = [], scratch = new Scratch(), env } = {}) {
  return new Recording(scratch, scratch.check(recordCommand(scratch, options, argv), { env }));
}

/** Copies a workload and what it needs to `scratch`, whose user may not reach the checkout. */
export function copyWorkload(scratch, name) {
  scratch.copy(workload('cpu-time.js'));

  if (name === 'typescript.js') {
    for (const [module, copy] of [
      ['typescript', 'typescript/index.js'],
      ['lodash/lodash.js', 'lodash/lodash.js'],
    ]) {
      const target = scratch.file(`node_modules/${copy}`);

      fs.mkdirSync(path.dirname(target), { recursive: true });
      fs.copyFileSync(createRequire(import.meta.url).resolve(module), target);
    }
  }
  return scratch.copy(workload(name));
}

/** Records `node FLAGS NAME ARGS` in one of the WAYS. The result's `program` is its path. */
export function recordWorkload(node, way, name, { flags = [], args = [] } = {}) {
  const scratch = new Scratch(way);
  const program = copyWorkload(scratch, name);
  const recording = ownRecord([node.path, ...flags, program, ...args], { ...way, scratch });

  assert.equal(recording.json.sampler, way.sampler);
  return Object.assign(recording, { program });
}

/**
 * Starts `argv` in a process group of its own. `nextLine()` gives a line of its output, and
 * `ended` its `status`, `signal` and `stderr`.
 */
export function converse(scratch, argv) {
  const child = scratch.start(argv, { detached: true });
  const lines = readline.createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  let stderr = '';

  child.stderr.setEncoding('utf8').on('data', (text) => (stderr += text));

  async function nextLine() {
    const { value, done } = await lines.next();

    assert.ok(!done, `${argv.join(' ')} ended early:\n${stderr}`);
    return value;
  }

  const ended = once(child, 'close').then(([status, signal]) => ({ status, signal, stderr }));
  return { child, nextLine, ended };
}

/**
 * Lets a recorded program go on from its first line of output to its second, which is returned,
 * while the recorder is stopped. The program must wait for input after each.
 */
export async function whileRecorderIsStopped({ child, nextLine }) {
  await nextLine();
  child.kill('SIGSTOP');
  child.stdin.write('\n');

  const line = await nextLine();
  child.kill('SIGCONT');
  child.stdin.end('\n');
  return line;
}

/** The samples of the functions called `name`, with their callees; 0 if there is none. */
export function totalOf(json, name) {
  return sum(
    json.functions.filter((row) => row.name === name),
    'total',
  );
}

/** A fraction as a percentage, for a test's diagnostics. */
export function percent(part, whole) {
  return `${((100 * part) / whole).toFixed(2)}%`;
}

const NAMELESS = ['(interpreted)', '(unknown)', '(unknown inlined function)'];

/** Asserts that nearly all stacks are whole and named, and returns the figures as text. */
export function assertWholeStacks(...recordings) {
  const total = (field) => sum(recordings.map(({ json }) => json.quality[field]));
  const [truncated, callerLost, lost] = ['truncated', 'callerLost', 'lost'].map(total);
  const samples = sum(recordings.map(({ json }) => json.samples));

  const stacks = recordings.flatMap((recording) => recording.folded());
  const countFrames = (test) =>
    sum(stacks.map(({ frames, count }) => count * frames.filter(test).length));

  const named = countFrames((frame) => /:\d+$/.test(frame));
  const all = named + countFrames((frame) => NAMELESS.includes(frame));
  const cuts = stacks
    .filter(({ frames }) => frames[0] === '(truncated)')
    .sort((a, b) => b.count - a.count)
    .map(({ frames, count }) => `${frames[1]} (${count})`);

  assertEnough(samples, 200, 'the recordings');
  assertAtMost(truncated, 0.01, samples, `truncated, as at ${cuts.slice(0, 5)}`);
  assertAtMost(callerLost, 0.005, samples, 'callerLost');
  assertAtLeast(named, 0.995, all, 'named JavaScript frames');

  return (
    `${samples} samples, ${percent(samples - truncated, samples)} whole, ` +
    `${percent(callerLost, samples)} callerLost, ${lost} lost, ` +
    `${percent(named, all)} named`
  );
}

/** The samples of a .cpuprofile that are not idle: `time`, and `frames` from the innermost. */
export function busySamples(file) {
  const { nodes, samples, startTime, timeDeltas } = JSON.parse(fs.readFileSync(file, 'utf8'));
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const parents = new Map(nodes.flatMap((node) => (node.children ?? []).map((id) => [id, node])));

  const stackOf = (id) => {
    const frames = [];
    for (let node = byId.get(id); node; node = parents.get(node.id)) frames.push(node.callFrame);
    return frames;
  };

  let time = startTime;
  return samples
    .map((id, i) => ({ time: (time += timeDeltas[i]), frames: stackOf(id) }))
    .filter(({ frames }) => frames[0].functionName !== '(idle)');
}

/** What identifies the function of a .cpuprofile's call frame, or null if it is not JavaScript. */
export function functionKey({ url, lineNumber, columnNumber }) {
  return url && lineNumber >= 0 ? `${url}:${lineNumber}:${columnNumber}` : null;
}
