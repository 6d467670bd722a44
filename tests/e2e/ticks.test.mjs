// Each sample and each thread by itself: perf-js script, --tree and the sampler's data.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { describe, it } from 'node:test';

import {
  Recording,
  Scratch,
  assertAtLeast,
  assertEnough,
  assertMeasured,
  assertNoneLost,
  describeEachNode,
  functionRow,
  measure,
  nodes,
  record,
  shared,
  sum,
  whyNoPerf,
  workload,
} from './lib/harness.mjs';
import { ownRecord, recordCommand } from './lib/record.mjs';
import { pairByTime } from './lib/v8-oracles.mjs';

const skip = whyNoPerf();
const [firstNode] = nodes;

function writeProgram(scratch, source) {
  return scratch.write(
    'program.js',
    `const { repeatFor } = require(${JSON.stringify(workload('cpu-time.js'))});\n${source}`,
  );
}

function recordSource(node, source, flags = []) {
  const scratch = new Scratch();

  return ownRecord([node.path, ...flags, writeProgram(scratch, source)], { scratch });
}

function script({ scratch }, ...args) {
  return scratch.check([scratch.command, 'script', ...args]).stdout;
}

function ticksOf(recording, ...args) {
  return script(recording, '--format', 'json', ...args)
    .trimEnd()
    .split('\n')
    .map(JSON.parse);
}

const WORKERS = `const { Worker, isMainThread } = require('worker_threads');
  function inner() { let h = 1; for (let i = 0; i < 1e5; i++) h = (Math.imul(h, 31) + i) | 0; return h; }
  function outer() { repeatFor(150, inner); }
  function hash() { require('crypto').pbkdf2Sync('a', 'b', 5000, 32, 'sha256'); }
  outer();
  if (isMainThread) {
    repeatFor(100, hash);
    new Worker(__filename).on('exit', () => new Worker(__filename));
  }`;

describe('a program with two workers', { skip }, () => {
  const recording = shared(() => recordSource(firstNode, WORKERS));

  measure('numbers their isolates in order, and has the timing of the samples', () => {
    const isolates = recording().json.threads.filter((thread) => thread.contextIndex !== null);

    assert.deepEqual(
      isolates.sort((a, b) => a.contextIndex - b.contextIndex).map((row) => row.contextIndex),
      [0, 1, 2],
    );
    assert.equal(isolates[0].tid, isolates[0].pid);
    assertNoneLost(recording().json);

    for (const { samples, missedSamples, sampleBias, sampleDuration } of isolates) {
      assert.equal(missedSamples, 0);
      assert.equal(sampleDuration.count, samples);
      assert.ok(sampleBias.count > 0 && sampleBias.count < samples);

      for (const { count, min, max, average, sum: total } of [sampleBias, sampleDuration]) {
        assert.ok(min <= average && average <= max && max > 0);
        assert.ok(Math.abs(average * count - total) < 1);
      }
    }
  });

  it('prints the samples that perf script prints', () => {
    const ticks = ticksOf(recording());
    const { stdout } = recording().scratch.check(['perf', 'script', '-G', '-F', 'tid,ip']);
    const expected = stdout.trim().split('\n');

    assert.deepEqual(
      ticks.map(({ tid, pc }) => `${tid} ${pc.slice(2)}`).sort(),
      expected.map((line) => line.trim().replace(/ +/, ' ')).sort(),
    );
    assert.ok(ticks.every(({ time }, i) => i === 0 || time >= ticks[i - 1].time));
    assert.ok(ticks.every(({ frames, frameCount }) => frames.length === frameCount));
    assert.equal(script(recording()).match(/^\S.* state=\w+ pc=0x/gm).length, ticks.length);
  });

  measure("gives frames their bytecode, and a binding's samples their callback", () => {
    const ticks = ticksOf(recording());
    const optimized = ticks.filter(
      ({ frames }) => frames[0].function === 'inner' && frames[0].tier === 'TurboFan',
    );
    const hashing = ticks.filter(
      ({ state, frames }) =>
        state === 'external' && frames.some((frame) => frame.function === 'pbkdf2Sync'),
    );
    const located = optimized.filter(({ frames }) => frames[0].opcode && frames[0].line === 3);
    const named = hashing.filter(({ externalCallback }) => /PBKDF2/.test(externalCallback));

    assert.ok(optimized.every((tick) => tick.topFrameType === 'optimized' && tick.state === 'js'));
    assertAtLeast(located.length, 0.9, optimized.length, 'with a bytecode');
    assertAtLeast(named.length, 0.8, hashing.length, 'with their callback');
    assert.ok(named.every((tick) => tick.topFrameType === 'exit' && tick.tos === null));
    assert.ok(ticks.some((tick) => tick.tos !== null));
  });

  measure('prints a call tree for each thread', () => {
    const { stdout } = recording().report('--tree');
    const rows = (name) => [...stdout.matchAll(new RegExp(`^ +(\\d+) +(\\d+) .* ${name}  `, 'gm'))];
    const total = sum(rows('outer').map((row) => Number(row[1])));
    const self = sum(rows('inner').map((row) => Number(row[2])));

    assert.equal(stdout.match(/^Call tree of thread/gm).length, 3);
    assert.equal(total, functionRow(recording().json, 'outer').total);
    assertAtLeast(self, 0.95, functionRow(recording().json, 'inner').self, 'self of inner');
  });
});

it('has no timing where perf measured none', { skip }, () => {
  const [thread] = record([firstNode.path, '-e', '0']).json.threads;

  assert.deepEqual([thread.sampleBias, thread.sampleDuration], [null, null]);
});

measure('counts the samples that a stopped recorder missed', { skip }, () => {
  const scratch = new Scratch();
  const program = writeProgram(
    scratch,
    `const spin = () => Math.max(...Array(500).keys());
     repeatFor(50, spin);
     process.kill(process.ppid, 'SIGSTOP');
     repeatFor(400, spin);
     process.kill(process.ppid, 'SIGCONT');`,
  );

  scratch.check(recordCommand(scratch, ['-q', '-F', '5000'], [firstNode.path, program]));

  const { json } = new Recording(scratch);
  assertEnough(json.quality.lost, 1000, 'lost');
  assert.equal(sum(json.threads, 'missedSamples'), json.quality.lost);

  // The kernel tells of a loss when the recorder goes on, so none is in the first millisecond.
  const early = new Recording(scratch).jsonWith('--time', ',+0.001');
  assert.equal(early.quality.lost + sum(early.threads, 'missedSamples'), 0);
});

// By V8's numbers. It has two states for compiling.
const V8_STATES = ['js', 'gc', 'parser', 'compiler', 'compiler', 'other', 'external'];
const MOST_POINTS_APART = 15;
const NEAR_US = 300;
const FIRST_BLIND_TO_CALLBACKS = 22;

const HEAVY = {
  gc: `const kept = new Array(2e5).fill({});
    repeatFor(700, () => { for (let i = 0; i < kept.length; i++) kept[i] = { i, list: [i] }; });`,
  compiler: `let serial = 0;
    const body = 'if (a & 1) a = a * 3 + 1; else a >>= 1;'.repeat(30);
    repeatFor(700, () => {
      const f = new Function('a', body + 'return a + ' + serial++);
      %PrepareFunctionForOptimization(f); f(27); f(54); %OptimizeFunctionOnNextCall(f); f(27);
    });`,
  external: `repeatFor(700, () => require('crypto').pbkdf2Sync('a', 'b', 20000, 32, 'sha256'));`,
};

/** Pairs of our state and V8's at the same moment. */
function statesAtOurTicks(recording, ticks) {
  const log = fs.readFileSync(recording.scratch.file('v8.log'), 'utf8');
  const lag = Number(recording.output.stdout) - Number(syncTime(log));

  const ours = ticks.map(({ time, state }) => ({ time: time / 1000 - lag, state }));
  const theirs = [...log.matchAll(/^tick,\w+,(\d+),\d,\w+,(\d+)/gm)].map(([, time, state]) => ({
    time: Number(time),
    state: V8_STATES[state],
  }));

  return pairByTime(ours, theirs, NEAR_US).map((pair) => pair.map(({ state }) => state));
}

function syncTime(log) {
  return log.match(/^code-creation,[^,]+,[-\d]+,(\d+),[^,]+,\d+,synchronise /m)[1];
}

describeEachNode('VM states', (node) => {
  for (const [heaviest, source] of Object.entries(HEAVY)) {
    measure(`agree with node --prof where ${heaviest} is heavy`, { skip }, (t) => {
      if (heaviest === 'external' && node.major >= FIRST_BLIND_TO_CALLBACKS)
        return t.skip("this V8's --prof counts callbacks as JavaScript");

      // V8 logs this function's compilation with its own time, just before it tells ours.
      const prelude = `process.hrtime.bigint();
        function synchronise() { return process.hrtime.bigint(); }
        console.log(String(synchronise() / 1000n));`;
      const flags = [
        ...['--prof', '--prof-sampling-interval=400', '--single-threaded'],
        '--allow-natives-syntax',
        ...['--no-logfile-per-isolate', '--logfile=v8.log'],
      ];
      const recording = recordSource(node, `${prelude}\n${source}`, flags);
      const main = recording.json.threads.find((thread) => thread.contextIndex === 0);
      const start = Number(recording.output.stdout) * 1000;
      const ours = ticksOf(recording, '--tid', String(main.tid)).filter(({ time }) => time > start);
      const pairs = statesAtOurTicks(recording, ours);

      assertEnough(pairs.length, 100, 'pairs');
      for (const state of ['js', 'gc', 'parser', 'compiler', 'external']) {
        const [we, they] = [0, 1].map(
          (side) => (100 * pairs.filter((pair) => pair[side] === state).length) / pairs.length,
        );

        t.diagnostic(`${state}: ${we.toFixed(1)}% against ${they.toFixed(1)}%`);
        assertMeasured(
          Math.abs(we - they) <= MOST_POINTS_APART,
          `${state}: ${we}% against ${they}%`,
        );
        if (state === heaviest) assertMeasured(we > 15, `${state} has only ${we}%`);
      }
    });
  }
});
