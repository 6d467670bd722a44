// Works below a function that was deoptimised inside an inlined call. Needs --allow-natives-syntax.
'use strict';

const { repeatFor } = require('./cpu-time.js');

const prepare = new Function('f', '%PrepareFunctionForOptimization(f)');
const optimize = new Function('f', '%OptimizeFunctionOnNextCall(f)');

function spin() {
  let hash = 1;
  for (let i = 0; i < 1e5; i++) hash = (Math.imul(hash, 31) + i) | 0;
  return hash;
}

function inner(ms) {
  if (ms) repeatFor(ms, spin);
  return ms;
}

function outer(ms) {
  return inner(ms) + 1;
}

prepare(inner);
prepare(outer);
outer(0);
outer(0);
optimize(outer);
outer(0);
outer(100);
