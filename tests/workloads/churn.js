// Compiles functions, drops most of them and collects, so that code moves and addresses are reused.
// Needs --allow-natives-syntax, --expose-gc, --sparkplug and, for code to die, --no-compilation-cache.
//
// `workN` is only ever called by `viaK`, where K is N modulo the number of callers. A stack that
// shows another pair has a wrong name in it.
'use strict';

const vm = require('node:vm');

const CALLERS = 7;
const FUNCTIONS = 84;
const PER_COLLECTION = 6;
const KEEP_EVERY = 4;
const STEPS = Number(process.argv[2] ?? 2e6);

function spin(steps) {
  let hash = 1;
  for (let i = 0; i < steps; i++) hash = (Math.imul(hash, 31) + i) | 0;
  return hash;
}

function compile(name, parameters, body) {
  const source = `return function ${name}(${parameters}) { ${body} }`;
  return vm.compileFunction(source, [], { filename: `${name}.js` })();
}

const prepare = compile('prepare', 'f', '%PrepareFunctionForOptimization(f)');
const optimize = compile('optimize', 'f', '%OptimizeFunctionOnNextCall(f)');
const baseline = compile('baseline', 'f', '%CompileBaseline(f)');

const callers = Array.from({ length: CALLERS }, (_, k) =>
  compile(`via${k}`, 'work, spin, steps', 'return work(spin, steps) + 1'),
);

function run({ index, work }, steps) {
  callers[index % CALLERS](work, spin, steps);
}

// In turn interpreted, compiled by Sparkplug and optimised.
function create(index) {
  const job = { index, work: compile(`work${index}`, 'spin, steps', 'return spin(steps) ^ 1') };

  if (index % 3 === 2) prepare(job.work);
  run(job, 10);
  if (index % 3 === 1) baseline(job.work);
  if (index % 3 === 2) optimize(job.work);
  return job;
}

async function main() {
  const kept = [];

  prepare(spin);
  spin(10);
  spin(10);
  optimize(spin);

  for (let index = 0; index < FUNCTIONS; index++) {
    const job = create(index);
    run(job, STEPS);
    if (index % KEEP_EVERY === 0) kept.push(job);

    if (index % PER_COLLECTION === PER_COLLECTION - 1) {
      // V8 may decline to move code while there is a stack.
      await globalThis.gc({ type: 'major', execution: 'async' });
      for (const old of kept) run(old, STEPS >> 3);
    }
  }
}

// A pending collection alone does not keep Node running.
const keepAlive = setInterval(() => {}, 1000);
main().finally(() => clearInterval(keepAlive));
