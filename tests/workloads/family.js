// Works in the main thread, then in a worker, then in a child process, and prints the two pids.
'use strict';

const { spawnSync } = require('node:child_process');
const { Worker, isMainThread } = require('node:worker_threads');
const { repeatFor } = require('./cpu-time.js');

function spin() {
  let hash = 1;
  for (let i = 0; i < 1e5; i++) hash = (Math.imul(hash, 31) + i) | 0;
  return hash;
}

class Circle {
  area() { // of a circle
    repeatFor(150, spin);
  }
}

class Square {
  area() { // of a square
    repeatFor(50, spin);
  }
}

function recurse(depth) {
  if (depth > 0) recurse(depth - 1);
  else repeatFor(50, spin);
}

function inMain() {
  new Circle().area();
  new Square().area();
  recurse(20);
  [50].forEach((ms) => repeatFor(ms, spin)); // has no name
}

function inWorker() {
  repeatFor(100, spin);
}

function inChild() {
  repeatFor(100, spin);
}

if (!isMainThread) {
  inWorker();
} else if (process.argv[2] === 'child') {
  inChild();
} else {
  inMain();
  new Worker(__filename).on('exit', () => {
    const child = spawnSync(process.execPath, [__filename, 'child'], { stdio: 'inherit' });
    console.log(JSON.stringify({ parent: process.pid, child: child.pid }));
  });
}
