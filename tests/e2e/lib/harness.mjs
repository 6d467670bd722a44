// All that an end-to-end test needs. A typical file:
//
//     const skip = whyNoPerf();
//
//     describeEachNode('a subject', (node) => {
//       const recording = shared(() => record([node.path, workload('program.js')]));
//
//       it('has samples', { skip }, () => assert.ok(recording().json.samples > 0));
//     });
export * from './nodes.mjs';
export * from './paths.mjs';
export * from './perf.mjs';
export * from './reports.mjs';
export * from './scratch.mjs';

/** Runs `make` for the first test that asks, and gives later tests the same result or error. */
export function shared(make) {
  let outcome;

  return () => {
    try {
      outcome ??= { value: make() };
    } catch (error) {
      outcome = { error };
    }

    if (outcome.error) throw outcome.error;
    return outcome.value;
  };
}
