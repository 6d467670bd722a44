// Spends the given milliseconds of CPU in `crunch`. It needs no other file, so it can be copied.
//
//   busy.js MS [wait|clock|worker]
//
// With `wait` it prints a line when it is done, and stays until its input ends. With `clock` it
// mostly reads the time. With `worker` two workers follow the main thread, one after the other.
'use strict';

const { Worker, isMainThread } = require('node:worker_threads');

const [ms, mode] = process.argv.slice(2);

function cpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

function crunch() {
  let hash = 1;
  for (let i = 0; i < 1e5; i++) hash = (Math.imul(hash, 31) + i) | 0;
  return hash;
}

function readClock() {
  for (let i = 0; i < 1e4; i++) Date.now();
}

function drive(step) {
  const end = cpuMs() + Number(ms);

  do globalThis.result = step();
  while (cpuMs() < end);
}

function startWorker() {
  return new Worker(__filename, { argv: [ms] });
}

drive(mode === 'clock' ? readClock : crunch);

if (mode === 'worker' && isMainThread) startWorker().on('exit', startWorker);
if (mode === 'wait') {
  console.log(process.pid);
  process.stdin.resume();
}
