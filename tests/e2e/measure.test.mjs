// The harness repeats a measurement that missed, and nothing else.
import assert from 'node:assert/strict';
import { it } from 'node:test';

import { Scratch } from './lib/harness.mjs';

const HARNESS = new URL('./lib/harness.mjs', import.meta.url);

/** Runs a test in which `recording()` counts how often it was made, and gives how that went. */
function outcomeOf(body) {
  const source = `import assert from 'node:assert/strict';
    import { assertMeasured, measure, shared } from ${JSON.stringify(HARNESS)};
    let made = 0;
    const recording = shared(() => ++made);
    process.on('exit', () => console.error(made));
    measure('it', () => { ${body} });`;
  const scratch = new Scratch();
  const { status, stdout, stderr } = scratch.run([
    process.execPath,
    scratch.write('t.mjs', source),
  ]);

  return { status, made: Number(stderr), reported: stdout.split(' missed: ').length - 1 };
}

it('a miss is reported, and measured again on a fresh recording', () => {
  const outcome = outcomeOf("assertMeasured(recording() === 2, 'too early')");

  assert.deepEqual(outcome, { status: 0, made: 2, reported: 1 });
});

it('a figure that always misses fails', () => {
  const outcome = outcomeOf("assertMeasured(recording() === 0, 'never')");

  assert.deepEqual(outcome, { status: 1, made: 4, reported: 3 });
});

it('any other assertion fails at once', () => {
  assert.deepEqual(outcomeOf('assert.equal(recording(), 2)'), { status: 1, made: 1, reported: 0 });
});
