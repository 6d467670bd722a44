// An address means something only at a time: code is replaced, moved, or older than the recording.
import assert from 'node:assert/strict';
import { once } from 'node:events';

import {
  RECOMMENDED,
  Scratch,
  assertAtLeast,
  assertMeasured,
  describeEachNode,
  functionRow,
  lineOf,
  measure,
  record,
  stacksThrough,
  sum,
  whyNoPerf,
  workload,
} from './lib/harness.mjs';
import { codeTurnover } from './lib/v8-oracles.mjs';

const skip = whyNoPerf();

// As in churn.js.
const CALLERS = 7;
const FUNCTIONS = 84;

const CHURN_NEEDS = [
  '--allow-natives-syntax',
  '--expose-gc',
  '--sparkplug',
  '--no-compilation-cache',
];
const CHURN_FLAGS = { replaced: '--no-compact', moved: '--compact-on-every-full-gc' };

function numbersOf(frames, prefix) {
  const pattern = new RegExp(`^${prefix}(\\d+) `);
  return frames.flatMap((frame) => frame.match(pattern)?.[1] ?? []).map(Number);
}

function assertNamedRightly(stacks) {
  const seen = new Set();
  let named = 0;

  for (const { frames, count } of stacks) {
    const [callers, works] = [numbersOf(frames, 'via'), numbersOf(frames, 'work')];
    if (callers.length === 0 || works.length === 0) continue;

    assert.deepEqual(
      works.map((work) => work % CALLERS),
      callers,
      frames.join(';'),
    );
    seen.add(works[0]);
    named += count;
  }

  assertAtLeast(named, 0.98, sum(stacks, 'count'), 'samples with both frames');
  assertAtLeast(seen.size, 0.9, FUNCTIONS, 'functions seen');
}

describeEachNode('the lifetime of code', (node) => {
  for (const [fate, flag] of Object.entries(CHURN_FLAGS)) {
    measure(`never misnames code that is ${fate}`, { skip }, () => {
      const args = [...CHURN_NEEDS, flag, workload('churn.js')];

      const turnover = codeTurnover(
        node,
        ['--interpreted-frames-native-stack', ...args, '100'],
        /^work\d/,
      );
      assertMeasured(
        turnover[fate] >= 10,
        `the workload has too little effect: ${JSON.stringify(turnover)}`,
      );

      assertNamedRightly(stacksThrough(record([node.path, ...args]).folded(), 'spin'));
    });
  }

  measure('names code that was compiled before perf record -p began', { skip }, async (t) => {
    const program = workload('warm.js');
    const scratch = new Scratch();
    const server = scratch.start(
      scratch.withAgent([node.path, '--allow-natives-syntax', '--no-sparkplug', program]),
    );
    t.after(() => server.kill());

    const [greeting] = await Promise.race([once(server.stdout, 'data'), once(server, 'exit')]);
    assert.equal(String(greeting), 'warm\n');

    const perf = [...RECOMMENDED, '-p', String(server.pid)];
    const { json } = record(['sleep', '0.4'], { perf, scratch, agent: false });
    const row = functionRow(json, 'warmLoop');

    assert.deepEqual([row.url, row.line], [program, lineOf(program, 'function warmLoop')]);
    assertAtLeast(row.tiers.TurboFan, 0.9, json.samples, 'warmLoop in TurboFan');
    assertAtLeast(functionRow(json, 'serve').total, 0.9, json.samples, 'serve');
  });
});
