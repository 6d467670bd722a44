// Questions that tests ask of a report.
import assert from 'node:assert/strict';
import fs from 'node:fs';

import { assertMeasured } from './measure.mjs';

/** Adds up numbers, or one field of some rows. */
export function sum(items, field) {
  return items.reduce((total, item) => total + (field ? item[field] : item), 0);
}

/** The row of the function called `name`, of which the JSON report must have exactly one. */
export function functionRow(json, name) {
  const rows = json.functions.filter((row) => row.name === name);
  const top = json.functions.slice(0, 8).map((row) => row.name);
  const message = `${rows.length} rows for ${name}; the first are ${top.join(', ')}`;

  // A recorder that fell behind may have lost its samples, and perf its mappings too.
  if (json.quality.lost > 0) assertMeasured(rows.length > 0, message);
  assert.equal(rows.length, 1, message);
  return rows[0];
}

/** Asserts that `what` has at least `least` samples. */
export function assertEnough(samples, least, what) {
  assertMeasured(samples >= least, `${what}: ${samples} samples, expected at least ${least}`);
}

/** Asserts that the recorder kept up, which takes a host that lets it run. */
export function assertNoneLost({ quality }) {
  assertMeasured(quality.lost === 0, `${quality.lost} samples were lost`);
}

/** Asserts that `part` is at least the fraction `share` of `whole`, which must not be 0. */
export function assertAtLeast(part, share, whole, what) {
  const message = `${what}: ${part} of ${whole}, expected at least ${share * 100}%`;
  assertMeasured(whole > 0 && part >= share * whole, message);
}

/** Asserts that `part` is at most the fraction `share` of `whole`, which must not be 0. */
export function assertAtMost(part, share, whole, what) {
  const message = `${what}: ${part} of ${whole}, expected at most ${share * 100}%`;
  assertMeasured(whole > 0 && part <= share * whole, message);
}

/** The 1-based number of the first line of a file that holds `text`. */
export function lineOf(file, text) {
  const lines = fs.readFileSync(file, 'utf8').split('\n');
  const index = lines.findIndex((line) => line.includes(text));

  assert.ok(index >= 0, `${file} does not hold ${text}`);
  return index + 1;
}

/** Whether a frame of a folded stack is the JavaScript function called `name`. */
export function isFunction(frame, name) {
  return frame.startsWith(`${name} `) && /:\d+$/.test(frame);
}

/** The folded stacks that hold the JavaScript function called `name`. */
export function stacksThrough(stacks, name) {
  return stacks.filter(({ frames }) => frames.some((frame) => isFunction(frame, name)));
}
