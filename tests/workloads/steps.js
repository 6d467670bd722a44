// Takes the steps that its arguments name, so that a test can act between them.
//
//   early, late   work for 200 ms in the function of that name
//   print         print the pid
//   wait          wait for a byte of input
//   thread        start a worker that works for as long as the process lives
//   child         take the remaining steps in a child process
//   forever       work for a minute
//   crash         die of a segmentation fault
'use strict';

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const { Worker, isMainThread, workerData } = require('node:worker_threads');
const { repeatFor } = require('./cpu-time.js');

function spin() {
  let hash = 1;
  for (let i = 0; i < 1e5; i++) hash = (Math.imul(hash, 31) + i) | 0;
  return hash;
}

function inWorker(started) {
  Atomics.store(started, 0, 1);
  Atomics.notify(started, 0);
  repeatFor(60_000, spin);
}

const remaining = process.argv.slice(2);

const steps = {
  early: () => repeatFor(200, spin),
  late: () => repeatFor(200, spin),
  print: () => fs.writeSync(1, `${process.pid}\n`),
  wait: () => fs.readSync(0, Buffer.alloc(1)),
  thread() {
    const started = new Int32Array(new SharedArrayBuffer(4));

    new Worker(__filename, { workerData: started }).unref();
    Atomics.wait(started, 0, 0);
  },
  child: () =>
    spawnSync(process.execPath, [__filename, ...remaining.splice(0)], { stdio: 'inherit' }),
  forever: () => repeatFor(60_000, spin),
  crash: () => process.kill(process.pid, 'SIGSEGV'),
};

if (isMainThread) {
  while (remaining.length) steps[remaining.shift()]();
} else {
  inWorker(workerData);
}
