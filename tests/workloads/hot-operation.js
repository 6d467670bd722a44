// Three functions that each spend their time in one operation: in place or in a frameless builtin,
// in a builtin that they call, and in the maths library.
//
//   node hot-operation.js [MS]
'use strict';

const { repeatFor } = require('./cpu-time.js');

const NUMBERS = Array.from({ length: 10_000 }, (_, i) => i + 0.5);

// The remainder and the sine of these take hundreds of cycles, and NUMBERS does not hold them.
const HUGE = Array.from({ length: 20 }, (_, i) => 1e300 * (i + 1));

function inPlace(value) {
  const rest = value % 3.3e-300; // hot in inPlace
  return rest;
}

function inBuiltin(value) {
  const index = NUMBERS.indexOf(value); // hot in inBuiltin
  return index;
}

function inLibm() {
  const noneIsZero = HUGE.every(Math.sin); // hot in inLibm
  return noneIsZero;
}

const operations = [inPlace, inBuiltin, inLibm];

// One call site for all, so that none is inlined here.
function drive(operation, count) {
  for (let i = 0; i < count; i++) operation(HUGE[i % HUGE.length]);
}

const [ms = 200] = process.argv.slice(2);

for (const operation of operations) drive(operation, 20);
for (const operation of operations) repeatFor(Number(ms), () => drive(operation, 500));
