// Code is named from what an engine writes itself: a jitdump, a perf map, or perf inject's files.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { describe, it } from 'node:test';

import {
  PLAIN,
  Scratch,
  assertAtLeast,
  describeEachNode,
  lineOf,
  measure,
  nodes,
  record,
  shared,
  sum,
  whyNoPerf,
  workload,
} from './lib/harness.mjs';
import { assertCrunchIsHot, assertSameSamples, scriptSamples } from './lib/perf-script.mjs';

const skip = whyNoPerf();
const PROGRAM = workload('busy.js');
const PERF = ['-e', 'cpu-clock', ...PLAIN];
const MONOTONIC = [...PERF, '-k', 'mono'];

function assertRight({ json, scratch }) {
  assertSameSamples(json, scriptSamples(scratch));
  assert.equal(assertCrunchIsHot(json).line, lineOf(PROGRAM, 'function crunch'));
}

function moveInto(scratch, file, folder) {
  fs.mkdirSync(scratch.file(folder), { recursive: true });
  scratch.check(['mv', file, folder]);
}

const dumpOf = (scratch) => fs.readdirSync(scratch.path).find((name) => name.endsWith('.dump'));

describeEachNode("Node's own metadata", (node) => {
  const withDump = (perf) =>
    record([node.path, '--perf-prof', PROGRAM, '200'], { perf, agent: false });
  const dumped = shared(() => withDump(MONOTONIC));

  measure('names functions from a jitdump', { skip }, () => {
    assertRight(dumped());
    assert.match(dumped().json.warnings.join(), /so it has no bytecodes or inlined functions/);
  });

  measure("names functions from a jitdump on another clock than the recording's", { skip }, () => {
    assertRight(withDump(PERF));
  });

  measure('names functions from a perf map', { skip }, (t) => {
    const recording = record([node.path, '--perf-basic-prof', PROGRAM, '200'], {
      perf: PERF,
      agent: false,
    });
    const map = `/tmp/perf-${scriptSamples(recording.scratch)[0].pid}.map`;
    t.after(() => fs.rmSync(map, { force: true }));

    assertRight(recording);
    moveInto(recording.scratch, map, 'copies');
    assertCrunchIsHot(recording.jsonWith('--jit-dir', 'copies'));
  });

  if (node !== nodes[0]) return;

  measure('names functions after perf inject, with few descriptors', { skip }, () => {
    const { scratch } = dumped();
    scratch.check(['perf', 'inject', '--jit', '-i', 'perf.data', '-o', 'injected.data']);

    const report = [scratch.command, 'report', '-i', 'injected.data', '--format', 'json'];
    const json = JSON.parse(scratch.check(['prlimit', '--nofile=10', ...report]).stdout);

    assertSameSamples(json, scriptSamples(scratch, 'injected.data'));
    assertCrunchIsHot(json);
    assert.doesNotMatch(json.warnings.join(), /no symbols/);
  });

  measure('misses a jitdump that was moved, and finds it with --jit-dir', { skip }, () => {
    const recording = withDump(MONOTONIC);
    moveInto(recording.scratch, dumpOf(recording.scratch), 'copies');

    assert.match(recording.json.warnings.join(), /jit-\d+\.dump is missing/);
    assertCrunchIsHot(recording.jsonWith('--jit-dir', 'copies'));
  });
});

describe("another runtime's jitdump", { skip }, () => {
  const recording = shared(() => {
    const scratch = new Scratch();

    scratch.check(['cc', '-O1', '-o', 'tiny-jit', workload('tiny-jit.c')]);
    return (perf, ...args) =>
      record(['./tiny-jit', ...args], { perf: [...perf], agent: false, scratch });
  });
  const samplesOf = (json, name) =>
    sum(
      json.native.filter((row) => row.name === name && row.tier === 'JIT'),
      'self',
    );

  measure('tells two functions at one address apart by time', () => {
    const { json, scratch } = recording()(MONOTONIC);

    assertSameSamples(json, scriptSamples(scratch));
    assertAtLeast(samplesOf(json, 'first'), 0.15, json.samples, 'first');
    assertAtLeast(samplesOf(json, 'second'), 0.55, json.samples, 'second');
  });

  // The second is what a time namespace looks like.
  for (const [title, perf, offset] of [
    ['without -k mono', PERF, '0'],
    ['if its clock is shifted', MONOTONIC, '1000'],
    ['if its clock is behind', MONOTONIC, '-5'],
  ]) {
    it(`names neither ${title}`, () => {
      const { json } = recording()(perf, offset);

      assert.equal(samplesOf(json, 'first') + samplesOf(json, 'second'), 0);
      assert.match(json.warnings.join(), /names some addresses twice/);
    });
  }
});
