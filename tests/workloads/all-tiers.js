// A short run with a little of everything: each tier, inlining, collections and a block.
'use strict';

function square(value) {
  return value * value;
}

function norm(point) {
  return square(point.x) + square(point.y);
}

function total(count) {
  let sum = 0;
  for (let i = 0; i < count; i++) sum += norm({ x: i, y: sum % 7 });
  return sum;
}

for (let round = 0; round < 3000; round++) total(round);
globalThis.gc?.();
setTimeout(total, 5, 1e6);
