// All that an end-to-end test needs. A typical file:
//
//     const skip = whyNoPerf();
//
//     describeEachNode('a subject', (node) => {
//       const recording = shared(() => record([node.path, workload('program.js')]));
//
//       it('has no warnings', { skip }, () => assert.deepEqual(recording().json.warnings, []));
//       measure('has samples', { skip }, () => assertEnough(recording().json.samples, 50, 'all'));
//     });
export * from './measure.mjs';
export * from './nodes.mjs';
export * from './paths.mjs';
export * from './perf.mjs';
export * from './reports.mjs';
export * from './scratch.mjs';
