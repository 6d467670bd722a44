// Stacks are whole and named, and agree with V8's own profiler and with the kernel's walk.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { it } from 'node:test';

import {
  Recording,
  Scratch,
  assertAtLeast,
  assertAtMost,
  describeEachNode,
  isFunction,
  record,
  shared,
  stacksThrough,
  sum,
  whyNoPerf,
  workload,
} from './lib/harness.mjs';
import {
  WAYS,
  assertWholeStacks,
  busySamples,
  functionKey,
  ownRecord,
  percent,
  recordWorkload,
  whyCannotRecord,
} from './lib/record.mjs';

const skip = whyNoPerf();
const compiler = workload('typescript.js');

/** With fewer, two unlucky samples would be half a percent. */
const MIN_SAMPLES = 1000;

/** For each function: its `name`, and the shares of the stacks that hold it and that end in it. */
function sharesOf(stacks) {
  const shares = new Map();

  for (const { frames } of stacks) {
    for (const [key, frame] of new Map(frames.map((frame) => [functionKey(frame), frame]))) {
      if (!key) continue;
      if (!shares.has(key)) shares.set(key, { key, name: frame.functionName, total: 0, self: 0 });

      shares.get(key).total += 1 / stacks.length;
      if (key === functionKey(frames[0])) shares.get(key).self += 1 / stacks.length;
    }
  }
  return shares;
}

/**
 * For each of `instants`, the nearest of `samples`. V8 samples by the wall clock, from a thread
 * that competes for the CPU, so on a busy machine its plain counts are not shares of CPU time.
 */
function resample(samples, instants) {
  let index = 0;

  return instants.map(({ time }) => {
    while (samples[index + 1] && samples[index + 1].time - time <= time - samples[index].time)
      index++;
    return samples[index];
  });
}

/** The call frame that a stack is charged to, unless a label stands in its place. */
function chargedFrame({ frames }) {
  const isLabel = ({ functionName }) => /^\((caller lost|interpreted)\)$/.test(functionName);
  const frame = frames.find((frame) => functionKey(frame) || isLabel(frame));

  return frame && functionKey(frame) ? frame : null;
}

describeEachNode('stacks of the TypeScript compiler', (node) => {
  for (const way of WAYS) {
    it(`are whole and named ${way.title}`, { skip: whyCannotRecord(node, way) }, (t) => {
      const recordings = [];

      for (let samples = 0; samples < MIN_SAMPLES; samples += recordings.at(-1).json.samples) {
        recordings.push(recordWorkload(node, way, 'typescript.js'));
        assert.ok(recordings.at(-1).json.samples > 0);
        assert.equal(recordings.at(-1).json.quality.lost, 0);
      }
      t.diagnostic(assertWholeStacks(...recordings));
    });
  }

  it('are whole and named from perf record --call-graph dwarf', { skip }, (t) => {
    const perf = ['-F', '999', '-m', '1024', '--call-graph', 'dwarf,65528'];
    const recording = record([node.path, compiler], { perf, env: { PERFJS_MODE: 'record' } });

    t.diagnostic(assertWholeStacks(recording));
    fs.rmSync(recording.path);
  });

  it('give the totals that --cpu-prof gives in the same process', { skip }, (t) => {
    const recording = ownRecord([node.path, '--cpu-prof', '--cpu-prof-name=v8.json', compiler]);
    const file = (name) => recording.scratch.file(name);

    const theirs = busySamples(file('v8.json')).sort((a, b) => a.time - b.time);
    const seconds = [theirs[0], theirs.at(-1)].map(({ time }) => time / 1e6);
    recording.report('--time', seconds.join(), '-o', 'our.cpuprofile');

    const samples = busySamples(file('our.cpuprofile'));
    const ours = sharesOf(samples);
    const top = [...sharesOf(resample(theirs, samples)).values()]
      .filter(({ total, self }) => self < total / 2)
      .sort((a, b) => b.total - a.total)
      .slice(0, 20)
      .map(({ key, name, total }) => ({ name, v8: total, ours: ours.get(key)?.total ?? 0 }));
    const gap = Math.max(...top.map((row) => Math.abs(row.v8 - row.ours)));

    t.diagnostic(`the largest gap is ${percent(gap, 1)}`);
    assert.equal(top.length, 20);
    assert.ok(gap <= 0.03, JSON.stringify(top));
  });

  it("are charged to the same function from the kernel's chain alone", { skip }, (t) => {
    const scratch = new Scratch();
    scratch.check(['cc', '-O2', '-o', 'twin-recorder', workload('twin-recorder.c')]);
    scratch.check(['./twin-recorder', ...scratch.withAgent([node.path, compiler])]);

    const [unwound, plain] = ['stack', 'chain'].map((name) => {
      new Recording(scratch).report('-i', `${name}.data`, '--native', '-o', `${name}.cpuprofile`);
      fs.rmSync(scratch.file(`${name}.data`));
      return busySamples(scratch.file(`${name}.cpuprofile`)).map(chargedFrame);
    });
    assert.equal(plain.length, unwound.length);

    const charged = plain.map((frame, i) => [frame, unwound[i]]).filter(([frame]) => frame);
    const wrong = charged.filter(([a, b]) => functionKey(a) !== (b && functionKey(b)));
    const examples = wrong.slice(0, 5).map(([a, b]) => `${a.functionName} for ${b?.functionName}`);

    t.diagnostic(
      `${percent(wrong.length, plain.length)} of ${plain.length} samples differ, ` +
        `${percent(charged.length, plain.length)} are charged`,
    );
    assertAtLeast(charged.length, 0.35, plain.length, 'charged to a function');
    assertAtMost(wrong.length, 0.01, plain.length, `charged differently (${examples})`);
  });
});

describeEachNode('a recursion', (node) => {
  const stacks = shared(() => ownRecord([node.path, workload('recursion.js')]).folded());
  const depthOf = (frames) => frames.filter((frame) => isFunction(frame, 'descend')).length;

  function assertAll(name, isRight) {
    const all = stacksThrough(stacks(), name);
    const right = all.filter(({ frames }) => isRight(frames));

    assert.ok(sum(all, 'count') >= 50, `only ${sum(all, 'count')} samples`);
    assertAtLeast(sum(right, 'count'), 0.98, sum(all, 'count'), `stacks through ${name}`);
  }

  it('is whole at 400 frames', { skip }, () => {
    assertAll(
      'atShallowEnd',
      (frames) =>
        frames[0] !== '(truncated)' &&
        frames.some((frame) => isFunction(frame, 'begin')) &&
        depthOf(frames) === 400,
    );
  });

  it('is marked as truncated at 5,000 frames', { skip }, () => {
    assertAll('atDeepEnd', (frames) => frames[0] === '(truncated)' && depthOf(frames) > 400);
    assert.ok(stacksThrough(stacks(), 'atDeepEnd').every((s) => s.frames[0] === '(truncated)'));
  });
});

describeEachNode('a frame that the deoptimiser wrote', (node) => {
  it('is named while its formerly inlined callee runs', { skip }, () => {
    const argv = [node.path, '--allow-natives-syntax', workload('deoptimized.js')];
    const stacks = ownRecord(argv).folded();
    const all = stacksThrough(stacks, 'spin');
    const named = stacksThrough(all, 'outer');
    const resumed = named.filter(({ frames }) => frames.some((frame) => /EnterAt/.test(frame)));

    assertAtLeast(sum(resumed, 'count'), 0.95, sum(all, 'count'), 'under the resumed frame');
  });
});
