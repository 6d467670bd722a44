// profile(), as in Bun's bun:jsc.
'use strict';

const { Recording } = require('./recording.cjs');
const { bytecodesText, functionsText, stackTraces } = require('./summaries.cjs');

/** @typedef {import('./index').CpuProfile} CpuProfile */
/** @typedef {import('./index').Report} Report */
/** @typedef {import('./index').SamplingProfile} SamplingProfile */

const MICROSECONDS_PER_SECOND = 1e6;
const SHORTEST_INTERVAL_US = 10;

/** @returns {CpuProfile} */
function emptyCpuProfile() {
  const callFrame = {
    functionName: '(root)',
    scriptId: '0',
    url: '',
    lineNumber: -1,
    columnNumber: -1,
  };
  const nodes = [{ id: 1, callFrame, hitCount: 0, children: [] }];

  return { nodes, startTime: 0, endTime: 0, samples: [], timeDeltas: [] };
}

/**
 * @param {Recording} recording
 * @param {number} intervalUs
 * @returns {SamplingProfile}
 */
function conclude(recording, intervalUs) {
  recording.stop();

  const report = /** @type {Report} */ (recording.read('json'));
  const cpuprofile = report.samples
    ? /** @type {CpuProfile} */ (recording.read('cpuprofile'))
    : emptyCpuProfile();

  return {
    functions: functionsText(report, intervalUs),
    bytecodes: bytecodesText(report, intervalUs),
    stackTraces: stackTraces(cpuprofile),
    report,
    cpuprofile,
  };
}

/**
 * @param {(...args: unknown[]) => unknown} fn
 * @param {number} [sampleIntervalUs]
 * @param {...unknown} args
 * @returns {SamplingProfile | Promise<SamplingProfile>}
 */
function profile(fn, sampleIntervalUs = 1000, ...args) {
  if (typeof fn !== 'function') throw new TypeError('profile() takes a function first');
  if (typeof sampleIntervalUs !== 'number')
    throw new TypeError('sampleIntervalUs is a number of microseconds');
  if (!(sampleIntervalUs >= SHORTEST_INTERVAL_US && sampleIntervalUs <= MICROSECONDS_PER_SECOND))
    throw new RangeError(
      `sampleIntervalUs is from ${SHORTEST_INTERVAL_US} to ${MICROSECONDS_PER_SECOND}`,
    );

  const recording = new Recording();
  let isPending = false;

  try {
    recording.start(Math.round(MICROSECONDS_PER_SECOND / sampleIntervalUs));

    const result = /** @type {{ then?: unknown } | undefined} */ (fn(...args));
    if (typeof result?.then !== 'function') return conclude(recording, sampleIntervalUs);

    isPending = true;
    return Promise.resolve(result)
      .then(() => conclude(recording, sampleIntervalUs))
      .finally(() => recording.close());
  } finally {
    if (!isPending) recording.close();
  }
}

module.exports = { profile };
