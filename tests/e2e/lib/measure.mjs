// Recordings that tests share, and tests whose outcome is a matter of sampling.
import assert from 'node:assert/strict';
import { it } from 'node:test';

/** A figure that misses once in a hundred recordings then fails once in a hundred million runs. */
const ATTEMPTS = 4;

const outcomes = new Map();

/** Runs `make` for the first test that asks, and gives later tests the same result or error. */
export function shared(make) {
  const get = () => {
    try {
      if (!outcomes.has(get)) outcomes.set(get, { value: make() });
    } catch (error) {
      outcomes.set(get, { error });
    }

    const { value, error } = outcomes.get(get);
    if (error) throw error;
    return value;
  };

  return get;
}

class Miss extends assert.AssertionError {}

/**
 * Asserts what a correct profiler can miss by chance: a share or a least number of samples, or
 * something that depends on when the engine compiles or on the host giving the recorder a CPU.
 * Crashes, hangs, harm to the program and exact counts are for `assert`.
 */
export function assertMeasured(condition, message) {
  if (!condition) throw new Miss({ message, stackStartFn: assertMeasured });
}

/**
 * Like `it`, but a miss of `assertMeasured` is reported as a diagnostic, and `body` runs again with
 * all that is `shared` made anew. The last attempt's miss fails the test, as any other error does
 * at once.
 */
export function measure(title, ...optionsAndBody) {
  const body = optionsAndBody.pop();

  it(title, ...optionsAndBody, async (t) => {
    for (let attempt = 1; ; attempt++) {
      try {
        return await body(t);
      } catch (error) {
        if (!(error instanceof Miss) || attempt === ATTEMPTS) throw error;

        t.diagnostic(`attempt ${attempt} missed: ${error.message}`);
        outcomes.clear();
      }
    }
  });
}
