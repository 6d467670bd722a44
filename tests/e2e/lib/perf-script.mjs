// perf script as the judge of what a recording holds.
import assert from 'node:assert/strict';

import { BARE_SCRIPT } from './perf.mjs';
import { assertAtLeast, functionRow, sum } from './reports.mjs';

const SAMPLE = /^ *(\d+)\/(\d+) +(?:([\d.]+): +)?(\d+) +(\S+):/;

/**
 * The samples of `input`, as `{pid, tid, time, period, event, depth}`. `time` is perf's text, and
 * `depth` the length of the call chain, which is slow to get and so needs `depths`.
 */
export function scriptSamples(
  scratch,
  input = 'perf.data',
  { hasTimes = true, depths = false } = {},
) {
  const fields = `pid,tid,${hasTimes ? 'time,' : ''}period,event${depths ? ',ip' : ''}`;
  const options = ['--max-stack', '2000', '--ns', '--no-inline', '-F', fields];
  const samples = [];

  for (const line of scratch.check([...BARE_SCRIPT, '-i', input, ...options]).stdout.split('\n')) {
    const [, pid, tid, time, period, event] = line.match(SAMPLE) ?? [];

    if (pid) samples.push({ pid: +pid, tid: +tid, time, period: +period, event, depth: 0 });
    else if (line.startsWith('\t')) samples.at(-1).depth++;
  }
  return samples;
}

/**
 * The samples that perf says perf.data has lost. A ring tells of its losses only when it is next
 * written to, which never happens if the program has left that CPU. The totals that perf 6.1 and
 * later write at the end have those too.
 */
export function lostSamples(scratch) {
  const count = (argv, pattern) =>
    sum([...scratch.check(argv).stdout.matchAll(pattern)].map(([, lost]) => +lost));

  return Math.max(
    count([...BARE_SCRIPT, '--show-lost-events', '-F', 'tid'], /PERF_RECORD_LOST lost (\d+)/g),
    count(['perf', 'report', '--stats'], /LOST_SAMPLES events: +(\d+) *$/gm),
  );
}

/** Asserts that a JSON report has those of `samples` that are of its event, thread by thread. */
export function assertSameSamples(json, samples) {
  const chosen = samples.filter(({ event }) => event === json.event);
  const expected = {};

  for (const { pid, tid } of chosen)
    expected[`${pid}/${tid}`] = (expected[`${pid}/${tid}`] ?? 0) + 1;

  const threads = json.threads.filter((thread) => thread.samples);
  assert.ok(chosen.length > 0, `perf script has no samples of ${json.event}`);
  assert.equal(json.samples, chosen.length);
  assert.equal(json.weight, sum(chosen, 'period'));
  assert.deepEqual(
    Object.fromEntries(threads.map(({ pid, tid, samples }) => [`${pid}/${tid}`, samples])),
    expected,
  );
}

/** Asserts that the report found busy.js's hot function, and returns its row. */
export function assertCrunchIsHot(json) {
  const row = functionRow(json, 'crunch');

  assertAtLeast(row.self, 0.2, json.samples, 'crunch');
  assert.match(row.url, /busy\.js$/);
  return row;
}
