// What plain `perf record -g` can and cannot tell about callers.
import assert from 'node:assert/strict';
import { describe } from 'node:test';

import {
  PLAIN,
  assertAtLeast,
  assertAtMost,
  assertEnough,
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

const skip = whyNoPerf();
const program = workload('hot-bytecode.js');

describeEachNode('callers under plain -g', (node) => {
  // The work is in a bytecode handler or a builtin. If that has no frame, perf skips its caller.
  for (const tier of ['Ignition', 'Sparkplug']) {
    describe(`in ${tier}`, () => {
      const recording = shared(() =>
        record([node.path, ...node.tierFlags[tier], program, 'float'], { perf: PLAIN }),
      );

      measure("never charges a frameless callee to its caller's caller", { skip }, () => {
        const { functions, samples } = recording().json;
        const self = (name) =>
          sum(
            functions.filter((row) => row.name === name),
            'self',
          );

        assertAtMost(self('drive'), 0.03, samples, 'drive');
        assertAtMost(self('sumByCalls'), 0.1, samples, 'sumByCalls');
      });

      if (tier === 'Sparkplug') {
        measure('counts such a sample as callerLost, and says how to recover it', { skip }, () => {
          const { quality, samples } = recording().json;

          assertAtLeast(quality.callerLost, 0.4, samples, 'callerLost');
          assert.match(recording().report().stdout, /--call-graph|--user-regs|perf-js record/);
        });
      } else {
        measure('finds the bytecode by its handler, which here has a frame', { skip }, () => {
          const { bytecodes, samples } = recording().json;
          const hot = bytecodes.filter((row) => row.opcode === 'Mod' && row.url === program);

          assert.deepEqual(hot.map((row) => row.function).sort(), ['remainder', 'sumInLoop']);
          assertAtLeast(sum(hot, 'samples'), 0.4, samples, 'Mod');
        });
      }

      measure('names the callers above it', { skip }, () => {
        const stacks = stacksThrough(recording().folded(), 'repeatFor');
        const named = stacksThrough(stacks, 'drive').filter(({ frames }) => {
          const below = frames.slice(frames.findIndex((frame) => isFunction(frame, 'repeatFor')));
          return !below.includes('(interpreted)') && !below.includes('(unknown)');
        });

        assertAtLeast(sum(stacks, 'count'), 0.6, recording().json.samples, 'under repeatFor');
        assertAtLeast(sum(named, 'count'), 0.9, sum(stacks, 'count'), 'named from there down');
      });
    });
  }
});

const CALL_CHAIN = ['repeatFor', 'first', 'second', 'third'];

/** Whether the stack follows the chain of calls.js, with a label for each frame that it leaves out. */
function followsCallChain({ frames }) {
  const start = frames.findIndex((frame) => isFunction(frame, CALL_CHAIN[0]));
  let depth = 0;

  for (const frame of frames.slice(start)) {
    const index = CALL_CHAIN.findIndex((name) => isFunction(frame, name));

    if (index >= 0 && index !== depth) return false;
    if (index >= 0 || frame === '(caller lost)' || frame === '(interpreted)') depth++;
  }
  return true;
}

describeEachNode('a program that does nothing but call', (node) => {
  for (const [tier, flags] of Object.entries(node.tierFlags)) {
    describe(`in ${tier}`, () => {
      const noInlining = tier === 'Maglev' ? '--no-maglev-inlining' : '--no-turbo-inlining';
      const stacks = shared(() =>
        stacksThrough(
          record([node.path, ...flags, noInlining, workload('calls.js')]).folded(),
          'repeatFor',
        ),
      );

      measure('has no frame repeated, or skipped without a label', { skip }, () => {
        const wrong = stacks().filter((stack) => !followsCallChain(stack));
        const example = wrong[0]?.frames.slice(-5).join(';');

        assertEnough(sum(stacksThrough(stacks(), 'third'), 'count'), 1, 'third');
        assertAtMost(sum(wrong, 'count'), 0.01, sum(stacks(), 'count'), `stacks like ${example}`);
      });

      if (tier !== 'Sparkplug') return;

      // `second` jumps to this builtin to return, so no return address names it.
      measure("does not charge a function's return to its caller", { skip }, () => {
        const returns = stacks().filter(({ frames }) =>
          frames.at(-1).endsWith('BaselineLeaveFrame'),
        );
        const wrong = returns.filter(({ frames }) => isFunction(frames.at(-2), 'first'));

        assertAtMost(sum(wrong, 'count'), 0.1, sum(returns, 'count'), 'returns charged to first');
      });
    });
  }
});
