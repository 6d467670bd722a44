// Deoptimises in known ways, on the main thread or in a worker. Needs --allow-natives-syntax.
const { Worker, isMainThread } = require('node:worker_threads');

const native = (name) => new Function('f', `%${name}(f)`);
const prepare = native('PrepareFunctionForOptimization');
const invalidate = native('DeoptimizeFunction');
const optimize = native(
  process.argv.includes('maglev') ? 'OptimizeMaglevOnNextCall' : 'OptimizeFunctionOnNextCall',
);
const neverOptimize = native('NeverOptimizeFunction');

function warm(f, argument) {
  prepare(f);
  for (let i = 0; i < 20; i++) f(argument);
  optimize(f);
  f(argument);
}

function eager(point) {
  return point.x;
}

function inner(point) {
  return point.y;
}

function outer(point) {
  return inner(point) + 1;
}

function callee(shouldInvalidate) {
  if (shouldInvalidate) invalidate(lazy);
}

function lazy(shouldInvalidate) {
  callee(shouldInvalidate);
  return 1;
}

function looping(point) {
  let total = 0;
  for (let i = 0; i < 3e6; i++) {
    total ^= point.z;
    if (i === 2e6) total ^= point.late;
  }
  return total;
}

function main() {
  for (const key of ['a', 'b', 'c']) {
    warm(eager, { x: 1 });
    eager({ [key]: 0, x: 1 });
  }

  prepare(inner);
  warm(outer, { y: 1 });
  outer({ other: 0, y: 1 });

  neverOptimize(callee);
  warm(lazy, false);
  lazy(true);

  looping({ z: 1, late: 2 });
}

if (isMainThread && process.argv.includes('worker')) new Worker(__filename);
else main();
