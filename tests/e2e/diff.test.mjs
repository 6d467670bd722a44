// perf-js diff, on programs whose functions each spend a fixed CPU time, however busy the machine.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { isDeepStrictEqual } from 'node:util';

import {
  Scratch,
  assertMeasured,
  measure,
  nodes,
  shared,
  whyNoPerf,
  workload,
} from './lib/harness.mjs';
import { ownRecord } from './lib/record.mjs';

const skip = whyNoPerf();
const [node] = nodes;

/** Records a program, in a folder of its own, with one function for each `[name, ms]`. */
function recordProgram(functions, { options = ['-F', '2000'], gap = '', file = 'app.js' } = {}) {
  const scratch = new Scratch();
  const calls = functions.map(
    ([name, ms]) => `${gap}repeatFor(${ms}, function ${name}() {
      for (let i = 1; i < 2e3; i++) sink += (1e300 * i) % 3.3e-300;
    });`,
  );
  const head = `const { repeatFor } = require('./cpu-time.js');\nlet sink = 0;\n`;

  scratch.copy(workload('cpu-time.js'));
  const program = scratch.write(file, head + calls.join('\n'));
  return ownRecord([node.path, ...node.tierFlags.Ignition, program], { scratch, options });
}

function run(before, after, ...args) {
  return before.scratch.run([before.scratch.command, 'diff', before.path, after.path, ...args]);
}

function diff(before, after) {
  const { status, stdout, stderr } = run(before, after, '--format', 'json');

  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

/** The marks of the program's own functions. Node's start-up takes no fixed time. */
function marksOf(json) {
  return json.functions
    .filter((row) => row.mark && !(row.after ?? row.before).url.startsWith('node:'))
    .map((row) => `${row.name} ${row.mark}`);
}

/** Time that the host takes from a virtual CPU is in the samples, but not in the program's clock. */
function assertMarks(json, expected) {
  const marks = marksOf(json);
  assertMeasured(isDeepStrictEqual(marks, expected), `marked [${marks}], expected [${expected}]`);
}

const steps = (parse, firstTwin, secondTwin) => [
  ['parse', parse],
  ['twin', firstTwin],
  ['twin', secondTwin],
];

describe('diff', { skip }, () => {
  const base = shared(() => recordProgram(steps(600, 600, 300)));

  measure('marks nothing between two runs at different rates', () => {
    const json = diff(base(), recordProgram(steps(600, 600, 300), { options: ['-F', '1200'] }));

    assertMarks(json, []);
    assertMeasured(json.total.mark === null, JSON.stringify(json.total));
  });

  measure('compares the two samplers in CPU time', () => {
    const timed = recordProgram(steps(600, 600, 300), { options: ['--sampler=timer'] });
    const json = diff(base(), timed);
    const { before, after } = json.functions.find((row) => row.name === 'parse');

    assertMarks(json, []);
    assertMeasured(
      Math.abs(after.weight / before.weight - 1) < 0.2,
      JSON.stringify([before, after]),
    );
  });

  measure('finds a regression of 20% in one namesake, after an edit that moved it', () => {
    const edited = recordProgram(steps(600, 720, 300), { gap: '\n\n\n' });
    const json = diff(base(), edited);
    const [{ before, after }] = json.functions;

    assertMarks(json, ['twin slower']);
    assert.deepEqual([before.line, after.line], [6, 12]);
    assert.notEqual(before.url, after.url);
    assertMarks(diff(edited, base()), ['twin faster']);
    assert.match(run(base(), edited).stdout, /\+\d+\.\d% +slower .* twin /);
  });

  measure('takes a change of all functions alike for the machine', () => {
    const slowed = recordProgram(steps(750, 750, 375));
    const { stdout } = run(base(), slowed);

    assertMarks(diff(base(), slowed), []);
    assertMeasured(stdout.includes('Most hot functions changed alike'), stdout);
  });

  measure('marks a lone hot function, also in a renamed file', () => {
    const before = recordProgram([['only', 700]]);
    const after = recordProgram([['only', 840]], { file: 'renamed.js' });

    assertMarks(diff(before, after), ['only slower']);
  });

  it('shows new and removed functions', () => {
    const after = recordProgram([['fresh', 200]]);
    const { stdout } = run(base(), after);

    assert.match(stdout, / new +slower .* fresh /);
    assert.match(stdout, / removed +faster .* parse /);
    assert.equal(diff(base(), after).functions.find((row) => row.name === 'fresh').before, null);
  });

  it('refuses unlike events', () => {
    const faults = ownRecord([node.path, '-e', '0'], { options: ['-e', 'page-faults'] });
    const { status, stderr } = run(base(), faults);

    assert.equal(status, 1);
    assert.match(stderr, /cannot compare .* with page-faults/);
  });

  it('wants two recordings', () => {
    const scratch = new Scratch();

    assert.equal(scratch.run([scratch.command, 'diff', 'one.data']).status, 2);
  });
});
