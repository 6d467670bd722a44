// Compiles all that it will ever run, prints a line, and keeps working for up to a minute.
// Needs --allow-natives-syntax and --no-sparkplug.
'use strict';

const fs = require('node:fs');

const prepare = new Function('f', '%PrepareFunctionForOptimization(f)');
const optimize = new Function('f', '%OptimizeFunctionOnNextCall(f)');
const neverOptimize = new Function('f', '%NeverOptimizeFunction(f)');

function warmLoop(steps) {
  let hash = 1;
  for (let i = 0; i < steps; i++) hash = (Math.imul(hash, 31) + i) | 0;
  return hash;
}

function serve() {
  const end = Date.now() + 60_000;

  fs.writeSync(1, 'warm\n');
  while (Date.now() < end) warmLoop(1e6);
}

neverOptimize(serve);
prepare(warmLoop);
warmLoop(10);
warmLoop(10);
optimize(warmLoop);
warmLoop(10);
serve();
