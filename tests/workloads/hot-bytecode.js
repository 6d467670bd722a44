// Nearly all of the time goes to two `%` operations: one in a loop, one in a function to inline.
//
//   node hot-bytecode.js float|bigint [MS]
//
// The remainder of a huge float takes hundreds of cycles, in place: in the bytecode handler, in
// Sparkplug's frameless builtin or in the optimised code. That of a BigInt is a call with a frame.
'use strict';

const { repeatFor } = require('./cpu-time.js');

function remainder(value, divisor) {
  const doubled = value + value;
  const rest = doubled % divisor; // hot in remainder
  return rest + rest;
}

function sumByCalls(values, divisor) {
  let sum = divisor;
  for (let i = 0; i < values.length; i++) {
    sum += remainder(values[i], divisor);
  }
  return sum;
}

function sumInLoop(values, divisor) {
  let sum = divisor;
  for (let i = 0; i < values.length; i++) { // start of the loop
    const doubled = values[i] + values[i];
    const rest = doubled % divisor; // hot in sumInLoop
    sum += rest;
  } // end of the loop
  return sum;
}

const [kind, ms = 500] = process.argv.slice(2);
const divisor = kind === 'bigint' ? 7n ** 2000n : 3.3e-300;
const values = Array.from({ length: 100 }, (_, i) =>
  kind === 'bigint' ? 11n ** BigInt(4000 + i) : 1e300 * (i + 1),
);

const sums = [sumByCalls, sumInLoop];

// One call site for both, so that neither is inlined here.
function drive() {
  for (let i = 0; i < 10; i++) sums[i % 2](values, divisor);
}

repeatFor(Number(ms), drive);
