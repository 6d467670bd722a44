// What plain `perf record -g` can and cannot tell about callers.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';

import {
  PLAIN,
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

const skip = whyNoPerf();
const program = workload('hot-bytecode.js');

describeEachNode('callers under plain -g', (node) => {
  // The work is in a frameless bytecode handler or builtin, so the kernel skips its caller's frame.
  for (const tier of ['Ignition', 'Sparkplug']) {
    describe(`in ${tier}`, () => {
      const recording = shared(() =>
        record([node.path, ...node.tierFlags[tier], program, 'float'], { perf: PLAIN }),
      );

      it("never charges a frameless callee to its caller's caller", { skip }, () => {
        const { functions, samples } = recording().json;
        const self = (name) =>
          sum(
            functions.filter((row) => row.name === name),
            'self',
          );

        assertAtMost(self('drive'), 0.03, samples, 'drive');
        assertAtMost(self('sumByCalls'), 0.1, samples, 'sumByCalls');
      });

      it('counts such a sample as callerLost, and says how to recover it', { skip }, () => {
        const { quality, samples } = recording().json;

        assertAtLeast(quality.callerLost, 0.4, samples, 'callerLost');
        assert.match(recording().report().stdout, /--call-graph|--user-regs|perf-js record/);
      });

      it('names the callers above it', { skip }, () => {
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
