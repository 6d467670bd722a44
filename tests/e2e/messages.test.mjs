// When something is missing or wrong, `perf-js report` names the cause and the way out.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { describe, it } from 'node:test';

import {
  Scratch,
  assertAtLeast,
  describeEachNode,
  functionRow,
  measure,
  nodes,
  record,
  sum,
  whyCannotProfile,
  whyNoPerf,
  workload,
} from './lib/harness.mjs';

const skip = whyNoPerf();

const BUSY = ['-e', 'function busy() { for (let i = 0; i < 1e8; i++); } busy();'];

function sideLog(scratch) {
  return `${scratch.logFolder}/${fs.readdirSync(scratch.logFolder).find((name) => name.endsWith('.log'))}`;
}

/** The report must still count every sample, and have a warning that matches all `patterns`. */
function assertWarns(recording, ...patterns) {
  const { stdout, stderr } = recording.report('--format', 'json');
  const json = JSON.parse(stdout);
  const warning = json.warnings.find((text) => patterns.every((pattern) => pattern.test(text)));

  assert.ok(
    warning,
    `no warning matches ${patterns.join(' and ')}: ${JSON.stringify(json.warnings)}`,
  );
  assert.ok(stderr.includes(`perf-js: ${warning}`), stderr);
  assert.equal(sum(Object.values(json.tiers)), recording.perfSamples().length);
  return json;
}

function assertFails({ status, stdout, stderr }, expectedStatus, ...patterns) {
  assert.equal(status, expectedStatus, stderr);
  assert.equal(stdout, '');
  for (const pattern of [/^perf-js: /, ...patterns]) assert.match(stderr, pattern);
}

describeEachNode('an incomplete recording', (node) => {
  it('says that Node ran without the agent', { skip }, () => {
    assertWarns(record([node.path, ...BUSY], { agent: false }), /LD_PRELOAD/, /libperfjs\.so/);
  });

  it('summarises the newest log when there is no perf.data', () => {
    const scratch = new Scratch();
    const flags = ['--expose-gc', '--allow-natives-syntax'];
    const run = (script) =>
      scratch.check(scratch.withAgent([node.path, ...flags, '-p', `${script}; process.pid`]));

    const older = run('').stdout.trim();
    const newer = run(`function hot() {}
      %PrepareFunctionForOptimization(hot); hot(); %OptimizeFunctionOnNextCall(hot); hot();
      gc()`).stdout.trim();
    const { stdout, stderr } = scratch.check([scratch.command, 'report']);

    assert.match(stdout, new RegExp(`\\b${newer}\\b`));
    assert.doesNotMatch(stdout, new RegExp(`(pid|process) ${older}\\b`, 'i'));
    for (const pattern of [/Ignition +[1-9]/, /TurboFan +[1-9]/, /collection/i])
      assert.match(stdout, pattern);
    assert.match(stdout + stderr, /perf record .*LD_PRELOAD=/);
  });
});

describe('a log that cannot be used', () => {
  const [node] = nodes;

  it('is reported as missing, and found again with --jit-dir', { skip }, () => {
    const recording = record([node.path, ...BUSY]);
    fs.renameSync(recording.scratch.logFolder, recording.scratch.file('elsewhere'));

    const json = assertWarns(recording, /log/, /--jit-dir/);
    assert.ok(!json.functions.some((row) => row.name === 'busy'));
    assert.ok(functionRow(recording.jsonWith('--jit-dir', 'elsewhere'), 'busy').self > 20);
  });

  it('is reported as unreadable', (t) => {
    const scratch = new Scratch({ ordinaryUser: true });
    const reason = whyCannotProfile(scratch, node);
    if (reason) return t.skip(reason);

    const recording = record([node.path, ...BUSY], { scratch });
    fs.chmodSync(sideLog(scratch), 0);

    assertWarns(recording, /perfjs-\w+\.log/, /Permission denied/);
  });

  it('is reported as damaged', { skip }, () => {
    const recording = record([node.path, ...BUSY]);
    fs.writeFileSync(sideLog(recording.scratch), 'something else\n'.repeat(100));

    assertWarns(recording, /perfjs-\w+\.log/);
  });
});

describe('a native program', () => {
  measure('has its symbols until it is rebuilt', { skip }, () => {
    const scratch = new Scratch();
    const build = (name) =>
      scratch.check(['cc', '-Wl,--build-id', `-DSPIN=${name}`, '-o', 'spin', workload('spin.c')]);

    build('as_recorded');
    const recording = record(['./spin'], { scratch });
    const [top] = recording.json.native;

    assert.equal(top.name, 'as_recorded');
    assertAtLeast(top.self, 0.7, recording.json.samples, top.name);
    assert.ok(!fs.existsSync(scratch.logFolder), 'the agent wrote in a process without an engine');

    build('as_rebuilt');
    const { native } = assertWarns(recording, /spin/, /build.id/i);
    assert.ok(!native.some((row) => row.name === 'as_rebuilt'));
  });
});

describe('wrong input', () => {
  it('names a file that is not a perf.data', () => {
    const scratch = new Scratch();
    scratch.write('notes.txt', 'These are not samples.\n'.repeat(20));

    assertFails(
      scratch.perfJs(['report', '-i', 'notes.txt']),
      1,
      /notes\.txt/,
      /not a perf/,
      /perf record/,
    );
  });

  it('names a file that is empty or missing', () => {
    const scratch = new Scratch();
    scratch.write('empty.data', '');

    assertFails(scratch.perfJs(['report', '-i', 'empty.data']), 1, /empty\.data/);
    assertFails(scratch.perfJs(['report', '-i', 'absent.data']), 1, /absent\.data/, /No such file/);
  });

  it('says how to record when there is neither a perf.data nor a log', () => {
    assertFails(new Scratch().perfJs(['report']), 1, /perf\.data/, /perf-js record/);
  });

  it('ends with status 2 on wrong usage', () => {
    const scratch = new Scratch();

    assertFails(scratch.perfJs(['frobnicate']), 2, /frobnicate/);
    assertFails(scratch.perfJs(['report', '--frobnicate']), 2, /frobnicate/);
    assertFails(scratch.perfJs(['report', '--format', 'xml']), 2, /xml/, /json/);
  });
});
