// Stacks are whole and named, and agree with V8's own profiler and with the kernel's walk.
import assert from 'node:assert/strict';
import fs from 'node:fs';

import {
  Recording,
  Scratch,
  assertAtLeast,
  assertAtMost,
  assertEnough,
  assertMeasured,
  assertNoneLost,
  describeEachNode,
  isFunction,
  measure,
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
import { pairByTime } from './lib/v8-oracles.mjs';

const skip = whyNoPerf();
const compiler = workload('typescript.js');

/** With fewer, two unlucky samples would be half a percent. */
const MIN_SAMPLES = 1000;

/** Well under the length of a collection, so that both samples of a pair see the same. */
const V8_INTERVAL_US = 300;
const MIN_PAIRS = 300;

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

/** Records the compiler under --cpu-prof, and gives pairs of our sample and V8's. */
function pairsWithCpuProf(node) {
  const flags = ['--cpu-prof', '--cpu-prof-name=v8.json', `--cpu-prof-interval=${V8_INTERVAL_US}`];
  const recording = ownRecord([node.path, ...flags, compiler], { options: ['-F', '2000'] });
  recording.report('-o', 'our.json', '--format', 'cpuprofile');

  const [ours, theirs] = ['our.json', 'v8.json'].map((name) =>
    busySamples(recording.scratch.file(name)).sort((a, b) => a.time - b.time),
  );

  // "(program)" is what V8 says when it gives up on a stack.
  return pairByTime(ours, theirs, V8_INTERVAL_US / 2).filter(
    ([, { frames }]) => frames[0].functionName !== '(program)',
  );
}

/** The call frame that a stack is charged to, unless a label stands in its place. */
function chargedFrame({ frames }) {
  const isLabel = ({ functionName }) => /^\((caller lost|interpreted)\)$/.test(functionName);
  const frame = frames.find((frame) => functionKey(frame) || isLabel(frame));

  return frame && functionKey(frame) ? frame : null;
}

describeEachNode('stacks of the TypeScript compiler', (node) => {
  for (const way of WAYS) {
    measure(`are whole and named ${way.title}`, { skip: whyCannotRecord(node, way) }, (t) => {
      const recordings = [];

      for (let samples = 0; samples < MIN_SAMPLES; samples += recordings.at(-1).json.samples) {
        recordings.push(recordWorkload(node, way, 'typescript.js'));
        assert.ok(recordings.at(-1).json.samples > 0);
        assertNoneLost(recordings.at(-1).json);
      }
      t.diagnostic(assertWholeStacks(...recordings));
    });
  }

  measure('are whole and named from perf record --call-graph dwarf', { skip }, (t) => {
    const perf = ['-F', '999', '-m', '1024', '--call-graph', 'dwarf,65528'];
    const recording = record([node.path, compiler], { perf, env: { PERFJS_MODE: 'record' } });

    t.diagnostic(assertWholeStacks(recording));
    fs.rmSync(recording.path);
  });

  measure('give the totals that --cpu-prof gives in the same process', { skip }, (t) => {
    const pairs = pairsWithCpuProf(node);
    const [ours, theirs] = [0, 1].map((side) => sharesOf(pairs.map((pair) => pair[side])));
    const top = [...theirs.values()]
      .filter(({ total, self }) => self < total / 2)
      .sort((a, b) => b.total - a.total)
      .slice(0, 20)
      .map(({ key, name, total }) => ({ name, v8: total, ours: ours.get(key)?.total ?? 0 }));
    const gap = Math.max(...top.map((row) => Math.abs(row.v8 - row.ours)));

    t.diagnostic(`the largest gap is ${percent(gap, 1)}, over ${pairs.length} pairs`);
    assertEnough(pairs.length, MIN_PAIRS, 'pairs');
    assert.equal(top.length, 20);
    assertMeasured(gap <= 0.03, JSON.stringify(top));
  });

  measure("are charged to the same function from the kernel's chain alone", { skip }, (t) => {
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

    assertEnough(sum(all, 'count'), 50, name);
    assertAtLeast(sum(right, 'count'), 0.98, sum(all, 'count'), `stacks through ${name}`);
  }

  measure('is whole at 400 frames', { skip }, () => {
    assertAll(
      'atShallowEnd',
      (frames) =>
        frames[0] !== '(truncated)' &&
        frames.some((frame) => isFunction(frame, 'begin')) &&
        depthOf(frames) === 400,
    );
  });

  measure('is marked as truncated at 5,000 frames', { skip }, () => {
    assertAll('atDeepEnd', (frames) => frames[0] === '(truncated)' && depthOf(frames) > 400);
    assert.ok(stacksThrough(stacks(), 'atDeepEnd').every((s) => s.frames[0] === '(truncated)'));
  });
});

describeEachNode('a frame that the deoptimiser wrote', (node) => {
  measure('is named while its formerly inlined callee runs', { skip }, () => {
    const argv = [node.path, '--allow-natives-syntax', workload('deoptimized.js')];
    const stacks = ownRecord(argv).folded();
    const all = stacksThrough(stacks, 'spin');
    const named = stacksThrough(all, 'outer');
    const resumed = named.filter(({ frames }) => frames.some((frame) => /EnterAt/.test(frame)));

    // V8 announces no name for that builtin, so only a symbol can tell what its frame is.
    const isStripped = all.some(({ frames }) => frames.includes('Builtin:JSEntry'));
    const marked = all.filter(({ frames }) => frames.includes('(caller lost)'));
    const right = isStripped && !resumed.length ? marked : resumed;

    assertAtLeast(sum(right, 'count'), 0.95, sum(all, 'count'), 'under the resumed frame');
  });
});
