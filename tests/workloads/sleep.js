// Works for 100 ms, sleeps for a second and works for 200 ms.
'use strict';

const { repeatFor } = require('./cpu-time.js');

function spin() {
  let hash = 1;
  for (let i = 0; i < 1e5; i++) hash = (Math.imul(hash, 31) + i) | 0; // the hot line
  return hash;
}

function beforeSleep() {
  repeatFor(100, spin);
}

function afterSleep() {
  repeatFor(200, spin);
}

// The compiler's threads would otherwise use up some of the 100 ms.
repeatFor(100, spin);

beforeSleep();
Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);
afterSleep();
